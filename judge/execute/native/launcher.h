/* What the parts of the launcher share. launcher.c explains the whole. */
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "kernel.h"

#if defined(__x86_64__) || (defined(__aarch64__) && !defined(__AARCH64EB__))
#define HAS_FILTER 1
#else /* There is no list of system calls for this architecture, so no sandbox. */
#define HAS_FILTER 0
#endif

#define LENGTH(array) (sizeof(array) / sizeof *(array))
static inline int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }

/* Zero for the clock of a process that is gone. */
static inline int64_t read_clock_us(clockid_t clock) {
    struct timespec time = {0, 0};
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

static inline int64_t now_us(void) { return read_clock_us(CLOCK_MONOTONIC); }

static inline int64_t used_cpu_us(const struct rusage *usage) {
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000LL + usage->ru_utime.tv_usec +
           usage->ru_stime.tv_usec;
}

/* The wire format. protocol.py is the other end, and documents the fields. */
struct request {
    int64_t cpu_us, clock_us, memory_bytes, output_bytes, stack_bytes, disk_bytes, flags;
    int64_t argv_count, env_count, shared_count, granted_count, strings_bytes, stdin_bytes;
    int64_t warm_key, server_argv_count, server_rule_count;
};
struct reply {
    int64_t stop, status, cpu_us, wall_us, waited_us, memory_bytes;
    int64_t output_bytes, inline_bytes, stderr_bytes, flags;
};
enum { BUILDING = 1, DROPS_BYTE_ORDER_MARK = 2, FOLLOWED = 4, DIRECT_OUTPUT = 8 };
enum { PAUSED = 1, DISK_FILLED = 2, NO_SERVER = 4, LEFT_FILES = 8, MORE_TO_COME = 16, DROPPED = 32 };
enum { PAUSE_US = 500000, FULL_DISK_BYTES = 1 << 17 };
enum stop { FINISHED, CPU, CLOCK, MEMORY, OUTPUT, DISK, TASKS, CANCELLED, FAILED };
enum { JUDGE = 0 };
enum { MAX_TASKS = 256, INLINE_BYTES = 1 << 16, STDERR_PIECE_BYTES = 1 << 15 };

/* tree.c: the processes of one run. */
struct process {
    pid_t pid, thread; /* the thread is one that has not ended */
    int64_t cpu_us, rss_bytes;
    bool borrows_memory;
};
struct tree {
    struct process alive[2 * MAX_TASKS];
    int process_count, task_count;
    pid_t forked;        /* in a warm run, the program, whose parent is not the launcher */
    bool runnable;       /* some thread wanted a core, or the disk */
    bool stopped;        /* some thread was suspended by a signal */
    int64_t departed_us; /* CPU time last seen of processes that are gone */
    int64_t unreaped_us; /* CPU time of the living and of the children that they waited for */
};
bool tree_prepare(void);
void tree_scan(struct tree *tree);
int64_t tree_sampled_cpu_us(const struct tree *tree);
int64_t tree_memory_bytes(const struct tree *tree, int64_t known_peak_bytes);
bool tree_has_children(struct tree *tree);
void tree_kill(struct tree *tree, pid_t group);

/* held.c: what they hold out of sight. */
struct holding { ino_t inode; int64_t bytes; bool seen; };
struct holdings { int count; int64_t unseen_bytes; struct holding each[1024]; };
int held_sockets(const struct tree *tree);
int64_t held_shared_bytes(struct holdings *shared, const struct tree *tree);
int64_t held_deleted_bytes(const struct tree *tree, dev_t device, int64_t least_bytes);

/* folder.c: the one folder that a run may write to. */
bool folder_is_empty(int folder);
bool folder_overflows(int folder, const struct tree *tree, int64_t max_bytes, bool building);
bool folder_disk_is_full(int folder);
void folder_unlock(int folder);
void folder_empty(int folder);

/* streams.c: standard output and error. */
struct streams {
    int out, err; /* read ends, or -1 after their end */
    int peer;     /* in an interaction, else -1 */
    int spill;
    const char *spill_path;
    bool roomy, drops_byte_order_mark;
    int failure;
    int64_t output_bytes, max_output_bytes, stderr_bytes, turns;
    int64_t stderr_pieces; /* sent to the judge so far */
    size_t unsent_from, unsent_to, piece_sent_bytes;
    struct { struct reply header; char text[STDERR_PIECE_BYTES]; } piece;
    char chunk[1 << 16], output[INLINE_BYTES];
};
ssize_t streams_read_output(struct streams *streams);
ssize_t streams_read_error(struct streams *streams);
bool streams_piece_is_full(const struct streams *streams);
bool streams_send_piece(struct streams *streams, int flags);
int64_t streams_inline_bytes(const struct streams *streams);
void streams_forward(struct streams *streams);
bool write_all(int fd, const void *bytes, size_t length);

/* landlock.c: which files a run can reach. */
int landlock_abi(void);
void landlock_share(char **rules, size_t count);
int landlock_ruleset(int abi, int folder, char **granted, size_t granted_count);
void landlock_release(void);
void landlock_grant_own_entry(int ruleset, pid_t pid);
int landlock_enter(int ruleset);

/* filter.c and answers.c: which system calls it can make. */
struct allowance {
    pid_t group;
    bool building, warm;
    int folder;
    int64_t memory_bytes, new_tasks, socket_pairs;
    struct holdings *shared;
};
bool keep_capabilities(uint32_t wanted);
extern bool filter_lacks_listener;
int filter_keep_children(void);
bool filter_install(int abi, bool in_namespaces, int *listener);
void answer_question(int listener, struct allowance *allowance, struct tree *tree);
extern uint64_t filter_pass;
#define PRIVILEGED(name, a, b, c) syscall(SYS_##name, (long)(a), (long)(b), (long)(c), 0L, 0L, filter_pass)
#define PRIVILEGED_PAIR(type, pair) syscall(SYS_socketpair, (long)AF_UNIX, (long)(type), 0L, pair, 0L, filter_pass)

/* launcher.c and spawn.c: one run. */
struct launcher {
    int abi, listener, signals, scratch;
    const char *scratch_path;
    const char *failed_step; /* of making the namespaces; every run then fails with it */
    int failure;
};
struct run {
    struct request request;
    struct reply reply;
    char *folder_path, *stdin_path, **argv, **env, **shared, **granted, **server_argv, **server_rules;
    int folder, scratch, ruleset, stdio[3], control;
    pid_t pid;
    bool ended;
    int64_t started_us, runnable_us, reaped_us;
    const char *failed_step;
    int failure;
    struct allowance allowance;
    struct tree *tree;
    struct streams *streams;
    struct server *server;
};
bool check(struct run *run, long result, const char *step);
void set_limit(int resource, uint64_t value, bool for_good);
uint64_t backstop_seconds(const struct request *request);
void spawn(struct run *run);
void start(struct launcher *launcher, struct run *run);
void note_ending(struct run *run, int status);

/* namespaces.c, view.c and probe.c: the sandbox where there is no Landlock. */
extern pid_t keeper; /* 0 unless that sandbox is in force */
const char *namespaces_create(const char *place);
int namespaces_enter(struct run *run);
bool namespaces_reap(struct run *run);
void namespaces_destroy(const char *place);
bool view_create(const char *place);
bool view_cover_proc(void);
void view_show(struct run *run);
int view_enter(const char *folder);
void view_destroy(const char *place);
int probe(const char *readable, const char *hidden);

/* warm.c: interpreters that wait for runs. */
struct server { int64_t key, used, start_us, memory_offset_bytes; pid_t pid; int socket; };
struct server *warm_server_of(pid_t pid);
bool warm_start(struct launcher *launcher, struct run *run);
bool warm_collect(struct run *run);
void warm_retire(struct server *server, bool reaped);
void warm_retire_all(void);
