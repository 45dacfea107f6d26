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
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
static inline int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }

/* Zero for the clock of a process that is gone. */
static inline int64_t read_clock_us(clockid_t clock) {
    struct timespec time = {0, 0};
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

/* The wire format. protocol.py is the other end, and documents the fields. */
struct request {
    int64_t cpu_us, clock_us, memory_bytes, output_bytes, stack_bytes, disk_bytes, flags;
    int64_t argv_count, env_count, shared_count, granted_count, strings_bytes, stdin_bytes;
};
struct reply {
    int64_t stop, status, cpu_us, wall_us, waited_us, memory_bytes;
    int64_t output_bytes, inline_bytes, stderr_bytes, flags;
};
enum { BUILDING = 1, DROPS_BYTE_ORDER_MARK = 2 };
enum { PAUSED = 1, DISK_FILLED = 2 };
enum { PAUSE_US = 500000, FULL_DISK_BYTES = 1 << 17 };
enum stop { FINISHED, CPU, CLOCK, MEMORY, OUTPUT, DISK, TASKS, CANCELLED, FAILED };
enum { MAX_TASKS = 256, INLINE_BYTES = 1 << 16, STDERR_END_BYTES = 1 << 14 };

/* tree.c: the processes of one run. */
struct process { pid_t pid; int64_t cpu_us, rss_bytes; bool borrows_memory; };
struct tree {
    struct process alive[2 * MAX_TASKS];
    int process_count, task_count;
    bool runnable;       /* some thread wanted a core, or the disk */
    bool stopped;        /* some thread was suspended by a signal */
    int64_t departed_us; /* CPU time last seen of processes that are gone */
    int64_t unreaped_us; /* CPU time of the living and of the children that they waited for */
};
void tree_scan(struct tree *tree);
int64_t tree_sampled_cpu_us(const struct tree *tree);
int64_t tree_memory_bytes(const struct tree *tree, int64_t known_peak_bytes);
void tree_kill(struct tree *tree, pid_t group);

/* folder.c: the one folder that a run may write to. */
bool folder_is_empty(int folder);
bool folder_overflows(int folder, const struct tree *tree, int64_t max_bytes);
bool folder_disk_is_full(int folder);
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
    size_t unsent_from, unsent_to;
    char chunk[1 << 16], output[INLINE_BYTES], stderr_text[2 * STDERR_END_BYTES];
};
ssize_t streams_read_output(struct streams *streams);
ssize_t streams_read_error(struct streams *streams);
int64_t streams_inline_bytes(const struct streams *streams);
void streams_forward(struct streams *streams);
bool write_all(int fd, const void *bytes, size_t length);

/* landlock.c: which files a run can reach. */
int landlock_abi(void);
void landlock_share(char **rules, size_t count);
int landlock_ruleset(int abi, int folder, char **granted, size_t granted_count);
int landlock_enter(int ruleset);

/* filter.c: which system calls it can make. */
struct allowance { pid_t group; bool building; int64_t new_tasks, socket_pairs, shared_bytes; };
bool filter_install(int abi, int *listener);
void filter_answer(int listener, struct allowance *allowance, struct tree *tree);
extern uint64_t filter_pass;
#define PRIVILEGED(name, a, b, c) syscall(SYS_##name, (long)(a), (long)(b), (long)(c), 0L, 0L, filter_pass)
