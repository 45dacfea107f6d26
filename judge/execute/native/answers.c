/* The launcher's answers to the system calls that the filter cannot decide alone. */
#include "launcher.h"
#include <limits.h>

#if HAS_FILTER
#include "syscalls.h"

enum { MAX_SOCKET_PAIRS = 256, DONE = -1 };

static bool is_one_of(uint32_t call, const uint32_t *calls, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (calls[i] == call) return true;
    return false;
}

static int open_memory(pid_t pid, int flags) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    return open(path, flags | O_CLOEXEC);
}

/* Each of the functions below gives the call's error, 0 to go ahead, or DONE for a success. */

static int check_signal(pid_t target, const struct allowance *allowance) {
    /* In a warm run the group holds the waiting interpreter too, and is named after it. */
    if (target == 0 || target == -allowance->group) return allowance->warm ? EPERM : 0;
    if (target == allowance->group && allowance->warm) return EPERM;
    return target > 0 && getpgid(target) == allowance->group ? 0 : EPERM;
}

static int check_new_task(struct allowance *allowance, struct tree *tree) {
    if (allowance->new_tasks && tree->task_count + allowance->new_tasks >= MAX_TASKS) {
        tree_scan(tree);
        allowance->new_tasks = 0;
    }
    if (tree->task_count + allowance->new_tasks >= MAX_TASKS) return EAGAIN;
    allowance->new_tasks++;
    return 0;
}

static int check_socket_pair(struct allowance *allowance, struct tree *tree) {
    if (allowance->socket_pairs >= MAX_SOCKET_PAIRS) {
        tree_scan(tree);
        allowance->socket_pairs = held_sockets(tree);
    }
    return ++allowance->socket_pairs > MAX_SOCKET_PAIRS ? EMFILE : 0;
}

static int check_shared_memory(uint64_t bytes, struct allowance *allowance, struct tree *tree) {
    struct holdings *shared = allowance->shared;
    if (shared->count || shared->unseen_bytes) tree_scan(tree);
    int64_t held_bytes = shared->count || shared->unseen_bytes ? held_shared_bytes(shared, tree) : 0;
    if (held_bytes > allowance->memory_bytes || bytes > (uint64_t)(allowance->memory_bytes - held_bytes))
        return ENOMEM;
    shared->unseen_bytes = bytes;
    return 0;
}

/* The kernel throws away the CPU time of a child whose parent ignores SIGCHLD, so the default
 * action takes the place of that. A handler gets SA_RESTART, or a child's death could interrupt
 * a fork that waits for its answer here, which no shell expects. */
static int amend_child_action(const struct question *question) {
    struct signal_action action;
    int memory = open_memory(question->pid, O_RDWR);
    if (pread(memory, &action, sizeof action, question->call.args[1]) == sizeof action) {
        if (action.handler == (uintptr_t)SIG_IGN) action.handler = (uintptr_t)SIG_DFL;
        action.flags = (action.flags & ~(uint64_t)SA_NOCLDWAIT) | SA_RESTART;
        if (pwrite(memory, &action, sizeof action, question->call.args[1]) < 0) {}
    }
    if (memory >= 0) close(memory);
    return 0;
}

/* Opens the file that a call names by a descriptor, a path or both, without access to it. */
static int open_target(pid_t pid, int base, uint64_t address) {
    char name[PATH_MAX] = "", path[PATH_MAX + 64];
    int memory = address ? open_memory(pid, O_RDONLY) : -1;
    bool readable = !address || pread(memory, name, sizeof name - 1, address) > 0;
    if (memory >= 0) close(memory);
    if (!readable) return errno = EPERM, -1;
    if (*name == '/') snprintf(path, sizeof path, "%s", name);
    else if (base == AT_FDCWD) snprintf(path, sizeof path, "/proc/%d/cwd/%s", pid, name);
    else snprintf(path, sizeof path, "/proc/%d/fd/%d%s%s", pid, base, *name ? "/" : "", name);
    return open(path, O_PATH | O_CLOEXEC);
}

static bool lies_within(int file, int folder) {
    char paths[2][PATH_MAX], link[64];
    ssize_t lengths[2];
    for (int i = 0; i < 2; i++) {
        snprintf(link, sizeof link, "/proc/self/fd/%d", i ? folder : file);
        if ((lengths[i] = readlink(link, paths[i], PATH_MAX)) <= 0) return false;
    }
    return lengths[0] > lengths[1] && paths[0][lengths[1]] == '/' &&
           !memcmp(paths[0], paths[1], lengths[1]);
}

/* Landlock does not cover these calls, so they never go ahead. Within the working folder they
 * succeed: the launcher sets a mode itself, on the very file that it checked, and leaves owners
 * and times as they are. A compiler is told that they succeeded anywhere. */
static int change_metadata(const struct question *question, const struct allowance *allowance) {
    const uint64_t *args = question->call.args;
    uint32_t call = question->call.number;
    bool by_descriptor = call == SYS_fchmod || call == SYS_fchown;
    bool by_both = is_one_of(call, FROM_A_FOLDER, LENGTH(FROM_A_FOLDER));
    int file = by_descriptor || by_both ? open_target(question->pid, args[0], by_both ? args[1] : 0)
                                        : open_target(question->pid, AT_FDCWD, args[0]);
    int error = file < 0 && errno == ENOENT ? ENOENT : EPERM;
    if (file >= 0 && lies_within(file, allowance->folder)) {
        char path[64];
        struct stat facts;
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        /* The owner keeps the rights that it takes to measure and empty the folder. */
        if (is_one_of(call, CHANGING_MODE, LENGTH(CHANGING_MODE)) && !fstat(file, &facts))
            PRIVILEGED(fchmodat, AT_FDCWD, path,
                       (args[by_both ? 2 : 1] & 0777) | (S_ISDIR(facts.st_mode) ? 0700 : 0600));
        error = DONE;
    }
    if (file >= 0) close(file);
    return allowance->building ? DONE : error;
}

static int decide(const struct question *question, struct allowance *allowance, struct tree *tree) {
    const struct call *call = &question->call;
    if (is_one_of(call->number, SIGNALLING, LENGTH(SIGNALLING))) return check_signal(call->args[0], allowance);
    if (is_one_of(call->number, CHANGING_METADATA, LENGTH(CHANGING_METADATA)))
        return change_metadata(question, allowance);
    if (call->number == SYS_rt_sigaction) return amend_child_action(question);
    if (call->number == SYS_socketpair) return check_socket_pair(allowance, tree);
    if (call->number == SYS_mmap) return check_shared_memory(call->args[1], allowance, tree);
    return check_new_task(allowance, tree);
}

void answer_question(int listener, struct allowance *allowance, struct tree *tree) {
    struct question question = {0};
    if (PRIVILEGED(ioctl, listener, RECEIVE_QUESTION, &question)) return;
    int error = decide(&question, allowance, tree);
    struct answer answer = {question.id, 0, error > 0 ? -error : 0, error ? 0 : ANSWER_CONTINUE};
    PRIVILEGED(ioctl, listener, SEND_ANSWER, &answer);
}

#else
void answer_question(int listener, struct allowance *allowance, struct tree *tree) {
    (void)listener, (void)allowance, (void)tree;
}
#endif
