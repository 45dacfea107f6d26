/* Which system calls a run can make: a list of the harmless ones, and guards on a few more.
 *
 * Installing a filter costs more than starting a small program, so the launcher installs it
 * once, on itself, and programs inherit it. The launcher gets through by a pass: 64 random bits
 * in an argument that the call ignores. The pass lives only in the launcher's memory and in the
 * filter, and a program can read neither.
 *
 * Calls that a filter cannot decide alone wait for the launcher's answer. That is how processes
 * are limited for root, whom RLIMIT_NPROC exempts.
 */
#include "launcher.h"
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/socket.h>

uint64_t filter_pass;

#if defined(__x86_64__) || (defined(__aarch64__) && !defined(__AARCH64EB__))
#include "syscalls.h"

#define DENY(error) (SECCOMP_RET_ERRNO | (error))
#define PRETEND DENY(0)
#define ALLOW SECCOMP_RET_ALLOW
#define ARGUMENT(index) (offsetof(struct seccomp_data, args) + 8 * (index))

enum { MAX_SOCKET_PAIRS = 256 };

struct program { struct sock_filter code[1024]; unsigned short length, guard_start; };

static void emit(struct program *p, int operation, uint32_t value, int if_true, int if_false) {
    p->code[p->length++] = (struct sock_filter){operation, if_true, if_false, value};
}
static void load(struct program *p, uint32_t offset) { emit(p, BPF_LD | BPF_W | BPF_ABS, offset, 0, 0); }
static void mask(struct program *p, uint32_t bits) { emit(p, BPF_ALU | BPF_AND | BPF_K, bits, 0, 0); }
static void decide(struct program *p, uint32_t action) { emit(p, BPF_RET | BPF_K, action, 0, 0); }

static void if_equal(struct program *p, uint32_t value, uint32_t action) {
    emit(p, BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1);
    decide(p, action);
}

static void if_any_of(struct program *p, const uint32_t *values, size_t count, uint32_t action) {
    for (size_t i = 0; i < count; i++) if_equal(p, values[i], action);
}

static void allow_pass(struct program *p, int argument) {
    load(p, ARGUMENT(argument));
    emit(p, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)filter_pass, 0, 3);
    load(p, ARGUMENT(argument) + 4);
    if_equal(p, filter_pass >> 32, ALLOW);
}

/* What lies between guard and otherwise applies to one call, and looks at one argument. */
static void guard(struct program *p, uint32_t call, int argument) {
    p->guard_start = p->length;
    emit(p, BPF_JMP | BPF_JEQ | BPF_K, call, 0, 0);
    load(p, ARGUMENT(argument));
}
static void otherwise(struct program *p, uint32_t action) {
    decide(p, action);
    p->code[p->guard_start].jf = p->length - p->guard_start - 1;
}

static void guard_open(struct program *p, uint32_t call, int flags_argument) {
    /* Before ABI 3, Landlock lets a file be truncated while it is opened without writing. */
    guard(p, call, flags_argument);
    mask(p, O_ACCMODE | O_TRUNC);
    if_equal(p, O_RDONLY | O_TRUNC, DENY(EACCES));
    if_equal(p, O_ACCMODE | O_TRUNC, DENY(EACCES));
    if_equal(p, O_ACCMODE, DENY(EACCES));
    otherwise(p, ALLOW);
}

static void write_program(struct program *p, int abi, bool can_ask) {
    uint32_t ask_or_allow = can_ask ? SECCOMP_RET_USER_NOTIF : ALLOW;
    uint32_t ask_or_deny = can_ask ? SECCOMP_RET_USER_NOTIF : DENY(EPERM);
    p->length = 0;
    load(p, offsetof(struct seccomp_data, arch));
    emit(p, BPF_JMP | BPF_JEQ | BPF_K, NATIVE_ARCH, 1, 0);
    decide(p, DENY(ENOSYS));
    /* These come before any look at arguments, so the kernel can skip the filter for them. */
    load(p, offsetof(struct seccomp_data, nr));
    if_any_of(p, HARMLESS, LENGTH(HARMLESS), ALLOW);
    if (abi >= 3) if_equal(p, SYS_truncate, ALLOW);
    if (abi >= 6) if_any_of(p, SIGNALLING, LENGTH(SIGNALLING), ALLOW);
    allow_pass(p, 5);
    load(p, offsetof(struct seccomp_data, nr));

    guard_open(p, SYS_openat, 2);
#ifdef SYS_open
    guard_open(p, SYS_open, 1);
    if_equal(p, SYS_fork, ask_or_allow);
    if_equal(p, SYS_vfork, ask_or_allow);
#endif
    /* Shared memory stays allocated when it is not resident, so it has a budget. */
    guard(p, SYS_mmap, 3);
    mask(p, MAP_SHARED | MAP_ANONYMOUS);
    if_equal(p, MAP_SHARED | MAP_ANONYMOUS, ask_or_allow);
    otherwise(p, ALLOW);

    guard(p, SYS_clone, 0);
    emit(p, BPF_JMP | BPF_JSET | BPF_K, CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
         CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET, 0, 1);
    decide(p, DENY(EPERM));
    allow_pass(p, 2);
    otherwise(p, ask_or_allow);

    /* A datagram socket could send to any address, connected or not. */
    guard(p, SYS_socketpair, 1);
    mask(p, 0xf);
    if_equal(p, SOCK_STREAM, ask_or_allow);
    if_equal(p, SOCK_SEQPACKET, ask_or_allow);
    otherwise(p, DENY(EACCES));

    static const uint32_t queries[] = {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX};
    guard(p, SYS_ioctl, 1);
    if_any_of(p, queries, LENGTH(queries), ALLOW);
    otherwise(p, DENY(ENOTTY));

    /* These aim signals at other processes, or hold up their access to a file. */
    static const uint32_t meddling[] = {F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY};
    guard(p, SYS_fcntl, 1);
    if_any_of(p, meddling, LENGTH(meddling), DENY(EPERM));
    otherwise(p, ALLOW);

    /* An undumpable process would hide its memory and files from the launcher. */
    guard(p, SYS_prctl, 0);
    if_equal(p, PR_SET_DUMPABLE, PRETEND);
    otherwise(p, ALLOW);

    guard(p, SYS_prlimit64, 0);
    if_equal(p, 0, ALLOW);
    otherwise(p, DENY(EPERM));

    if_any_of(p, SIGNALLING, LENGTH(SIGNALLING), ask_or_deny);
    if_any_of(p, CHANGING_METADATA, LENGTH(CHANGING_METADATA), ask_or_deny);
    if_any_of(p, FORBIDDEN, LENGTH(FORBIDDEN), DENY(EPERM));
    if_any_of(p, IGNORED, LENGTH(IGNORED), PRETEND);
    /* On an older kernel the process group is what tells a run's processes from others. */
    if_any_of(p, LEAVING_GROUP, LENGTH(LEAVING_GROUP), abi >= 6 && can_ask ? ALLOW : PRETEND);
    if_equal(p, SYS_fallocate, DENY(EOPNOTSUPP));
    /* Libraries fall back to an older call when a newer one, such as clone3, is missing. */
    decide(p, DENY(ENOSYS));
}

/* Root keeps only its way through file modes, which Landlock overrules anyway. With
 * no_new_privs, exec cannot bring the rest back. */
static bool drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    if (syscall(SYS_capget, &header, sets)) return false;
    uint32_t kept = sets[0].permitted & (1 << CAP_DAC_OVERRIDE | 1 << CAP_DAC_READ_SEARCH);
    memset(sets, 0, sizeof sets);
    sets[0].effective = sets[0].permitted = kept;
    return !syscall(SYS_capset, &header, sets);
}

bool filter_install(int abi, int *listener) {
    struct program program;
    if (getrandom(&filter_pass, sizeof filter_pass, 0) != sizeof filter_pass ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || !drop_capabilities())
        return false;
    /* A process can have one listener, and some container runtimes have taken it. */
    for (int can_ask = 1; can_ask >= 0; can_ask--) {
        write_program(&program, abi, can_ask);
        struct sock_fprog filter = {program.length, program.code};
        /* Without SPEC_ALLOW, older kernels slow every program down against speculation. */
        int flags = SECCOMP_FILTER_FLAG_SPEC_ALLOW | (can_ask ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0);
        int result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
        if (result >= 0) {
            *listener = can_ask ? result : -1;
            return true;
        }
    }
    return false;
}

static bool is_one_of(uint32_t call, const uint32_t *calls, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (calls[i] == call) return true;
    return false;
}

/* The error that the call gets, 0 to go ahead. Only registers are read, which cannot change. */
static int objection(const struct seccomp_data *call, struct allowance *allowance, struct tree *tree) {
    if (is_one_of(call->nr, SIGNALLING, LENGTH(SIGNALLING))) {
        pid_t target = call->args[0];
        if (target == 0 || target == -allowance->group) return 0;
        return target > 0 && getpgid(target) == allowance->group ? 0 : EPERM;
    }
    if (call->nr == SYS_socketpair) return ++allowance->socket_pairs > MAX_SOCKET_PAIRS ? EMFILE : 0;
    if (call->nr == SYS_mmap) {
        if (call->args[1] > (uint64_t)allowance->shared_bytes) return ENOMEM;
        allowance->shared_bytes -= call->args[1];
        return 0;
    }
    if (allowance->new_tasks && tree->task_count + allowance->new_tasks >= MAX_TASKS) {
        tree_scan(tree);
        allowance->new_tasks = 0;
    }
    if (tree->task_count + allowance->new_tasks >= MAX_TASKS) return EAGAIN;
    allowance->new_tasks++;
    return 0;
}

void filter_answer(int listener, struct allowance *allowance, struct tree *tree) {
    struct seccomp_notif question = {0};
    if (PRIVILEGED(ioctl, listener, SECCOMP_IOCTL_NOTIF_RECV, &question)) return;
    struct seccomp_notif_resp answer = {.id = question.id};
    if (is_one_of(question.data.nr, CHANGING_METADATA, LENGTH(CHANGING_METADATA))) {
        /* Landlock does not cover these, so they never happen. A compiler is told that they did,
         * and the judge makes what it built executable. */
        answer.error = allowance->building ? 0 : -EPERM;
    } else {
        answer.error = -objection(&question.data, allowance, tree);
        answer.flags = answer.error ? 0 : 1; /* SECCOMP_USER_NOTIF_FLAG_CONTINUE */
    }
    PRIVILEGED(ioctl, listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

#else /* No list of system calls for this architecture, so no sandbox. */
bool filter_install(int abi, int *listener) { return (void)abi, (void)listener, false; }
void filter_answer(int listener, struct allowance *allowance, struct tree *tree) {
    (void)listener, (void)allowance, (void)tree;
}
#endif
