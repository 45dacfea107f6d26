/* The launcher: starts programs for the judge, one at a time, and reports what they used.
 *
 * It exists because the kernel charges a new process with the peak memory of the one that
 * started it, so Python cannot be the parent, and because a small parent is quick to vfork.
 *
 *   judge --socket--> launcher --vfork--> program --> whatever that starts
 *
 * The launcher is a subreaper, so everything that a program starts stays its descendant, is
 * measured, and is killed before the reply. It has a session of its own and watches the socket:
 * when the judge hangs up or dies, the run is killed. It knows nothing of verdicts.
 *
 * usage: launcher SCRATCH_FOLDER HIGHEST_LANDLOCK_ABI      (0: no sandbox; socket on stdin)
 *        launcher --namespaces SCRATCH_FOLDER 0            (the sandbox of namespaces.c)
 */
#include "launcher.h"
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { TICK_US = 10000, LONGEST_TICK_US = 50000, TICKS_PER_DISK_CHECK = 4, STARVED_CLOCK_FACTOR = 8 };
enum { EXCUSED_STDERR_PIECES = (256 << 20) / STDERR_PIECE_BYTES };
enum { QUICK_CPU_US = 20000, QUICK_WALL_US = 100000 };

static bool receive(void *bytes, size_t length) {
    return !length || recv(JUDGE, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

void note_ending(struct run *run, int status) {
    run->ended = true, run->tree->forked = 0;
    run->reply.wall_us = now_us() - run->started_us;
    run->reply.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* Collects the processes that have died. Returns whether the launcher has any child left. */
static bool reap(struct run *run) {
    struct rusage usage;
    int status;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0) {
        struct server *server = warm_server_of(pid);
        if (server) {
            warm_retire(server, true);
            continue;
        }
        run->reaped_us += used_cpu_us(&usage);
        run->reply.memory_bytes = max(run->reply.memory_bytes, usage.ru_maxrss * 1024LL);
        if (pid == run->pid && !run->ended) note_ending(run, status);
    }
    return pid == 0;
}

static enum stop measure(struct run *run, int64_t tick, int64_t wall_us, int64_t since_tick_us,
                         bool held_up) {
    struct reply *used = &run->reply;
    const struct request *limit = &run->request;
    if (keeper && run->tree->process_count > 1 && !namespaces_reap(run)) return CANCELLED;
    tree_scan(run->tree);
    run->allowance.new_tasks = 0;
    /* Each of the two sums can miss something, and neither counts anything twice. */
    int64_t cpu_us = max(run->reaped_us + run->tree->unreaped_us, tree_sampled_cpu_us(run->tree));
    used->cpu_us = max(used->cpu_us, cpu_us);
    used->memory_bytes = tree_memory_bytes(run->tree, used->memory_bytes);
    if (run->tree->stopped || since_tick_us > PAUSE_US) used->flags |= PAUSED;
    if (run->tree->runnable || held_up || since_tick_us > PAUSE_US) run->runnable_us += since_tick_us;
    used->waited_us = max(run->runnable_us - used->cpu_us, 0);

    if (used->memory_bytes > limit->memory_bytes) return MEMORY;
    if (used->cpu_us > limit->cpu_us) return CPU;
    /* Time spent waiting for a core is the machine's fault, and is not held against the run. */
    if (wall_us - used->waited_us > limit->clock_us) return CLOCK;
    if (wall_us > STARVED_CLOCK_FACTOR * limit->clock_us) return CLOCK;
    if (run->tree->task_count > MAX_TASKS + MAX_TASKS / 2) return TASKS;
    if (tick % TICKS_PER_DISK_CHECK) return FINISHED;
    if (folder_disk_is_full(run->folder) && !folder_is_empty(run->folder)) used->flags |= DISK_FILLED;
    return folder_overflows(run->folder, run->tree, limit->disk_bytes, limit->flags & BUILDING) ? DISK : FINISHED;
}

static bool told_to_quit(int signals) {
    struct signalfd_siginfo info[4];
    ssize_t length = read(signals, info, sizeof info);
    for (ssize_t i = 0; i < length / (ssize_t)sizeof *info; i++)
        if (info[i].ssi_signo != SIGCHLD) return true;
    return false;
}

/* Serves the program until it ends or must be stopped. */
static enum stop watch(struct launcher *launcher, struct run *run) {
    struct streams *streams = run->streams;
    int64_t tick = 0, ticked_us = run->started_us, due_us = ticked_us + TICK_US;
    int64_t talking_until_us = 0;
    bool held_up = false, trickling = false;
    short hangs_up = run->request.flags & FOLLOWED ? POLLRDHUP : POLLIN;
    for (;;) {
        bool unsent = streams->unsent_from < streams->unsent_to;
        bool piece_waits = streams_piece_is_full(streams);
        struct pollfd events[] = {
            {JUDGE, piece_waits ? hangs_up | POLLOUT : hangs_up, 0},
            {launcher->signals, POLLIN, 0},
            {launcher->listener, POLLIN, 0},
            {unsent ? streams->peer : trickling ? -1 : streams->out, unsent ? POLLOUT : POLLIN, 0},
            {trickling || piece_waits ? -1 : streams->err, POLLIN, 0},
            {run->server ? run->server->socket : -1, POLLIN, 0},
        };
        int64_t wait_us = trickling ? 1000 : max(due_us - now_us(), 0);
        poll(events, LENGTH(events), (wait_us + 999) / 1000);
        if (events[0].revents & ~POLLOUT) return CANCELLED;
        if (events[0].revents && !streams_send_piece(streams, MSG_DONTWAIT)) return CANCELLED;
        /* Waiting for the judge to read is no fault of the program's, short of an endless flood. */
        held_up |= piece_waits && !events[0].revents && streams->stderr_pieces < EXCUSED_STDERR_PIECES;
        if (events[2].revents & POLLIN) answer_question(launcher->listener, &run->allowance, run->tree);
        ssize_t moved = 0;
        if (events[3].revents && unsent) streams_forward(streams);
        if (events[3].revents && !unsent) moved += streams_read_output(streams);
        if (events[4].revents) moved += streams_read_error(streams);
        if (streams->output_bytes > streams->max_output_bytes) return OUTPUT;
        /* Waking the launcher for every short write would be charged to the program. */
        trickling = moved > 0 && moved < 4096 && streams->peer < 0 && !streams_piece_is_full(streams);
        held_up |= moved >= (ssize_t)sizeof streams->chunk;
        if (events[5].revents) return warm_collect(run) ? FINISHED : FAILED;
        if (events[1].revents) {
            if (told_to_quit(launcher->signals)) return CANCELLED;
            reap(run);
            if (run->server && !run->server->pid) return FAILED;
            if (run->ended) return FINISHED;
        }
        int64_t now = now_us();
        /* A lively exchange also waits for the relays and the peer, which need cores too. */
        if (moved && streams->peer >= 0) talking_until_us = now + LONGEST_TICK_US;
        held_up |= now < talking_until_us;
        if (now >= due_us) {
            int64_t spent_us = read_clock_us(CLOCK_THREAD_CPUTIME_ID);
            enum stop stop = measure(run, ++tick, now - run->started_us, now - ticked_us, held_up);
            if (stop != FINISHED) return stop;
            ticked_us = now, held_up = false;
            /* A big tree is measured less often, so that measuring takes little of a core. */
            spent_us = read_clock_us(CLOCK_THREAD_CPUTIME_ID) - spent_us;
            due_us = now_us() + min(max(TICK_US, 20 * spent_us), LONGEST_TICK_US);
        }
    }
}

static void kill_leftovers(struct launcher *launcher, struct run *run) {
    if (run->server) {
        run->reply.flags |= run->reply.stop == FAILED ? NO_SERVER : 0;
        run->reply.cpu_us = max(run->reply.cpu_us, run->reaped_us) + run->server->start_us;
        run->reply.wall_us += run->server->start_us;
        run->reply.memory_bytes += run->server->memory_offset_bytes;
        run->tree->forked = 0;
        if (run->reply.stop != FINISHED || tree_has_children(run->tree)) {
            /* What such a run used is not known to the full. */
            run->reply.stop = run->reply.stop == FINISHED ? TASKS : run->reply.stop;
            warm_retire(run->server, false);
        }
    }
    while (reap(run) && tree_has_children(run->tree)) {
        tree_kill(run->tree, run->server ? 0 : run->pid);
        struct pollfd death = {launcher->signals, POLLIN, 0};
        /* No signal tells of the death of a keeper's child. */
        if (poll(&death, 1, keeper ? 1 : 10) > 0 && told_to_quit(launcher->signals)) run->reply.stop = CANCELLED;
        if (keeper && !namespaces_reap(run)) run->reply.stop = CANCELLED;
    }
}

/* Takes what is still in the pipes. A peer gets it too, unless it stops reading. */
static void drain(struct run *run) {
    struct streams *streams = run->streams;
    while (streams_piece_is_full(streams) ? streams_send_piece(streams, 0) : streams_read_error(streams) > 0) {}
    while (streams->output_bytes <= streams->max_output_bytes) {
        if (streams->unsent_from < streams->unsent_to) {
            struct pollfd events[] = {{JUDGE, POLLIN, 0}, {streams->peer, POLLOUT, 0}};
            if (poll(events, 2, run->request.clock_us / 1000) <= 0 || events[0].revents) return;
            streams_forward(streams);
        } else if (streams_read_output(streams) <= 0) {
            return;
        }
    }
    if (run->reply.stop == FINISHED) run->reply.stop = OUTPUT;
}

static bool send_reply(struct run *run) {
    struct streams *streams = run->streams;
    struct reply *reply = &run->reply;
    errno = streams->failure;
    check(run, -streams->failure, "storing the output");
    if (run->failed_step) {
        reply->stop = FAILED;
        snprintf(streams->piece.text, sizeof streams->piece.text, "%s: %s", run->failed_step,
                 strerror(run->failure));
        streams->stderr_bytes = strlen(streams->piece.text);
    }
    reply->cpu_us = max(reply->cpu_us, run->reaped_us);
    reply->output_bytes = streams->output_bytes;
    reply->inline_bytes = streams_inline_bytes(streams);
    reply->stderr_bytes = streams->stderr_bytes;
    struct iovec parts[] = {{reply, sizeof *reply},
                            {streams->output, reply->inline_bytes},
                            {streams->piece.text, reply->stderr_bytes}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = LENGTH(parts)};
    return sendmsg(JUDGE, &message, MSG_NOSIGNAL) > 0;
}

/* Before Linux 6.7, and under gVisor, a sealed file can be mapped only if it was opened read-only. */
static void make_mappable(struct run *run) {
    static enum { UNKNOWN, AS_IT_IS, REOPENED } way;
    int sealed = run->stdio[0];
    if (way == UNKNOWN) {
        void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, sealed, 0);
        way = page == MAP_FAILED ? REOPENED : AS_IT_IS;
        if (page != MAP_FAILED) munmap(page, 1);
    }
    if (way == AS_IT_IS) return;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", sealed);
    check(run, run->stdio[0] = open(path, O_RDONLY | O_CLOEXEC), "opening the input");
    close(sealed);
}

/* Input that came with the request becomes a file in memory that the program cannot change. */
static bool receive_input(struct run *run) {
    int file = run->stdio[0] = PRIVILEGED(memfd_create, "input", 3 /* CLOEXEC, sealable */, 0);
    check(run, file, "memfd_create");
    for (int64_t left = run->request.stdin_bytes; left > 0;) {
        size_t length = min(left, (int64_t)sizeof run->streams->chunk);
        if (!receive(run->streams->chunk, length)) return false;
        check(run, write_all(file, run->streams->chunk, length) - 1, "storing the input");
        left -= length;
    }
    lseek(file, 0, SEEK_SET);
    check(run, fcntl(file, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE),
          "sealing the input");
    if (!run->failed_step) make_mappable(run);
    return true;
}

static char *next_string(char **cursor) {
    char *string = *cursor;
    *cursor += strlen(string) + 1;
    return string;
}

static char **next_strings(char **cursor, int64_t count) {
    char **strings = calloc(count + 1, sizeof *strings);
    for (int64_t i = 0; i < count; i++) strings[i] = next_string(cursor);
    return strings;
}

/* Whether the requests that wait behind this run should go ahead. There is one file to spill to. */
static bool was_uneventful(const struct run *run) {
    const struct reply *reply = &run->reply;
    return reply->stop == FINISHED && !reply->status && !reply->flags && reply->cpu_us < QUICK_CPU_US &&
           reply->wall_us < QUICK_WALL_US && reply->output_bytes <= INLINE_BYTES;
}

/* Handles one request. Returns whether to wait for another. */
static bool serve(struct launcher *launcher) {
    static struct tree tree;
    static struct streams streams;
    static bool dropping;
    struct run run = {.ruleset = -1, .scratch = launcher->scratch, .tree = &tree, .streams = &streams};
    union { struct cmsghdr header; char bytes[CMSG_SPACE(3 * sizeof(int))]; } control;
    struct iovec header = {&run.request, sizeof run.request};
    struct msghdr message = {.msg_iov = &header, .msg_iovlen = 1,
                             .msg_control = &control, .msg_controllen = sizeof control};
    if (recvmsg(JUDGE, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof run.request) return false;
    int passed[3] = {-1, -1, -1};
    if (message.msg_controllen)
        memcpy(passed, CMSG_DATA(&control.header), min(control.header.cmsg_len - CMSG_LEN(0), sizeof passed));
    char *strings = malloc(run.request.strings_bytes), *cursor = strings;
    if (!receive(strings, run.request.strings_bytes)) return false;

    /* The big buffers are left alone: a page that is touched counts towards the next program. */
    memset(&streams, 0, __builtin_offsetof(struct streams, piece));
    tree.process_count = tree.task_count = tree.departed_us = tree.forked = 0;
    bool direct = run.request.flags & DIRECT_OUTPUT;
    run.stdio[0] = passed[0], run.stdio[1] = direct ? passed[1] : -1, run.stdio[2] = passed[2];
    streams.peer = direct ? -1 : passed[1];
    streams.spill = -1;
    streams.drops_byte_order_mark = run.request.flags & DROPS_BYTE_ORDER_MARK;
    streams.max_output_bytes = run.request.output_bytes;
    run.folder_path = next_string(&cursor);
    run.stdin_path = next_string(&cursor);
    streams.spill_path = next_string(&cursor);
    run.argv = next_strings(&cursor, run.request.argv_count);
    run.env = next_strings(&cursor, run.request.env_count);
    run.shared = next_strings(&cursor, run.request.shared_count);
    run.granted = next_strings(&cursor, run.request.granted_count);
    run.server_argv = next_strings(&cursor, run.request.server_argv_count);
    run.server_rules = next_strings(&cursor, run.request.server_rule_count);

    if (*run.stdin_path)
        check(&run, run.stdio[0] = open(run.stdin_path, O_RDONLY | O_CLOEXEC), run.stdin_path);
    else if (run.stdio[0] < 0 && !receive_input(&run))
        return false;
    bool own_folder = !strcmp(run.folder_path, launcher->scratch_path);
    run.folder = own_folder ? launcher->scratch : open(run.folder_path, O_RDONLY | O_CLOEXEC);
    check(&run, run.folder, run.folder_path);

    if (dropping) {
        run.reply.flags |= DROPPED;
        streams.out = streams.err = -1;
        close(run.stdio[0]);
    } else {
        start(launcher, &run);
    }
    if (run.pid > 0) {
        run.reply.stop = watch(launcher, &run);
        kill_leftovers(launcher, &run);
        drain(&run);
        if (keeper) folder_unlock(run.folder);
    }
    /* If the keeper was killed, so was the program, and no other can start. */
    bool suspect = run.failed_step || run.reply.status == -SIGKILL;
    if (keeper && suspect && !launcher->failed_step && !namespaces_reap(&run)) return false;
    if (run.folder >= 0 && !folder_is_empty(run.folder)) {
        tree.process_count = 0;
        if (own_folder) run.reply.flags |= LEFT_FILES;
        if (folder_disk_is_full(run.folder)) run.reply.flags |= DISK_FILLED;
        if (run.reply.stop == FINISHED && folder_overflows(run.folder, &tree, run.request.disk_bytes, false))
            run.reply.stop = DISK;
        if (own_folder || run.reply.stop != FINISHED) folder_empty(run.folder);
    }
    int opened[] = {streams.out, streams.err, streams.peer, streams.spill, own_folder ? -1 : run.folder};
    for (size_t i = 0; i < LENGTH(opened); i++)
        if (opened[i] >= 0) close(opened[i]);
    landlock_release();
    bool replied = send_reply(&run);
    dropping = run.request.flags & FOLLOWED && !was_uneventful(&run);
    free(run.argv), free(run.env), free(run.shared), free(run.granted);
    free(run.server_argv), free(run.server_rules), free(strings);
    return replied && run.reply.stop != CANCELLED;
}

int main(int argc, char **argv) {
    if (argc == 4 && !strcmp(argv[1], "--probe")) return probe(argv[2], argv[3]);
    bool in_namespaces = argc == 4 && !strcmp(argv[1], "--namespaces");
    if (in_namespaces) argc--, argv++;
    if (argc != 3) return 2;
    struct launcher launcher = {.listener = -1, .scratch_path = argv[1]};
    launcher.scratch = open(argv[1], O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    /* A signal that the judge's own parent ignored would stay ignored in every program. */
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD), sigaddset(&watched, SIGTERM), sigaddset(&watched, SIGHUP);
    launcher.signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    sigaddset(&watched, SIGPIPE), sigaddset(&watched, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    set_limit(RLIMIT_CORE, 0, true);
    set_limit(RLIMIT_NOFILE, 1 << 16, false);
    umask(022);
    if (launcher.scratch < 0 || launcher.signals < 0 || !tree_prepare()) return 1;
    if (!in_namespaces && prctl(PR_SET_CHILD_SUBREAPER, 1)) return 1;

    launcher.abi = min(landlock_abi(), atoi(argv[2]));
    if (launcher.abi && !filter_install(launcher.abi, false, &launcher.listener)) launcher.abi = 0;
    char *mounts = NULL;
    if (in_namespaces) {
        if (asprintf(&mounts, "%s.mounts", argv[1]) < 0) return 1;
        launcher.failed_step = namespaces_create(mounts);
        if (!launcher.failed_step && !filter_install(0, true, &launcher.listener))
            launcher.failed_step = "installing a seccomp filter";
        launcher.failure = errno;
    }
    int64_t hello[] = {launcher.abi, launcher.listener >= 0};
    if (write_all(JUDGE, hello, sizeof hello))
        while (serve(&launcher)) {}
    warm_retire_all();
    if (in_namespaces) namespaces_destroy(mounts);
    return rmdir(argv[1]) != 0;
}
