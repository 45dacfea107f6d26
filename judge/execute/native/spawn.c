/* Starting one program, confined and with its limits and streams. */
#include "launcher.h"
#include <sched.h>
#include <sys/prctl.h>

bool check(struct run *run, long result, const char *step) {
    if (result < 0 && !run->failed_step) {
        run->failed_step = step;
        run->failure = errno;
    }
    return result >= 0;
}

void set_limit(int resource, uint64_t value, bool for_good) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    if (for_good) limit.rlim_max = limit.rlim_cur;
    setrlimit(resource, &limit);
}

/* The kernel's own limit on CPU time, which matters only if the launcher itself is killed. */
uint64_t backstop_seconds(const struct request *request) { return request->cpu_us / 1000000 + 10; }

/* Runs in the new process, on the launcher's memory, until the exec. */
static int become_program(void *argument) {
    struct run *run = argument;
    sigset_t none;
    sigemptyset(&none);
    for (int fd = 0; fd < 3; fd++) dup2(run->stdio[fd], fd);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    set_limit(RLIMIT_STACK, run->request.stack_bytes, false);
    set_limit(RLIMIT_FSIZE, run->request.disk_bytes + 1, true);
    set_limit(RLIMIT_CPU, backstop_seconds(&run->request), true);
    bool may_hide_children = filter_lacks_listener && !(run->request.flags & BUILDING);
    if (check(run, PRIVILEGED(setpgid, 0, 0, 0), "setpgid") &&
        (!may_hide_children || check(run, filter_keep_children(), "seccomp")) &&
        check(run, keeper ? namespaces_enter(run) : fchdir(run->folder), run->folder_path) &&
        (run->ruleset < 0 || check(run, landlock_enter(run->ruleset), "landlock"))) {
        if (run->control) dup2(run->control, 3);
        set_limit(RLIMIT_NOFILE, 512, true);
        sigprocmask(SIG_SETMASK, &none, NULL);
        check(run, execve(run->argv[0], run->argv, run->env), run->argv[0]);
    }
    _exit(127);
}

void spawn(struct run *run) {
    static char stack[1 << 15] __attribute__((aligned(16)));
    if (run->failed_step) return;
    /* The pass rides in the parent_tid argument, which musl hands on only with this flag. It is
     * no address of ours, and the kernel ignores its failure to write there. */
    int flags = CLONE_VM | CLONE_VFORK | CLONE_PARENT_SETTID | SIGCHLD;
    run->pid = clone(become_program, stack + sizeof stack, flags, run, (void *)filter_pass, NULL, NULL);
    check(run, run->pid, "clone");
}

/* Returns the launcher's end, or -1 if the stream came with the request. */
static int pipe_unless_given(struct run *run, int stream) {
    int ends[2];
    if (run->stdio[stream] >= 0 || !check(run, pipe2(ends, O_CLOEXEC), "pipe")) return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    run->stdio[stream] = ends[1];
    return ends[0];
}

void start(struct launcher *launcher, struct run *run) {
    static struct holdings shared;
    run->streams->out = pipe_unless_given(run, 1);
    run->streams->err = pipe_unless_given(run, 2);
    if (launcher->failed_step) run->failed_step = launcher->failed_step, run->failure = launcher->failure;
    if (keeper && !run->failed_step) view_show(run);
    if (launcher->abi && !run->failed_step) {
        landlock_share(run->shared, run->request.shared_count);
        run->ruleset = landlock_ruleset(launcher->abi, run->folder, run->granted,
                                        run->request.granted_count);
        check(run, run->ruleset, "landlock");
    }
    shared.count = shared.unseen_bytes = 0;
    run->allowance = (struct allowance){.building = run->request.flags & BUILDING, .folder = run->folder,
                                        .memory_bytes = run->request.memory_bytes, .shared = &shared};
    run->started_us = now_us();
    if (!run->request.warm_key) spawn(run);
    else if (run->failed_step || !warm_start(launcher, run)) run->reply.flags |= NO_SERVER;
    run->allowance.warm = run->server;
    run->allowance.group = run->server ? run->server->pid : run->pid;
    for (int fd = 0; fd < 3; fd++) close(run->stdio[fd]);
    close(run->ruleset);
}
