/* System calls by how filter.c treats them. One that is named nowhere does not exist. */

#define CALLS __attribute__((unused)) static const uint32_t

CALLS HARMLESS[] = {
    /* Open descriptors. */
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_dup, SYS_dup3, SYS_pipe2, SYS_sendfile, SYS_splice, SYS_tee,
    SYS_copy_file_range, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock, SYS_fadvise64,
    SYS_readahead, SYS_getdents64, SYS_fstat, SYS_fstatfs, SYS_ppoll, SYS_pselect6,
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_signalfd4,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    /* Socket pairs; no other socket can be made. */
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt,
    /* Paths, which Landlock checks. */
    SYS_execve, SYS_execveat, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat, SYS_renameat2,
    SYS_linkat, SYS_symlinkat, SYS_readlinkat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat,
    SYS_chdir, SYS_fchdir, SYS_getcwd, SYS_umask,
    /* The program's own memory, threads, signals and clocks. */
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier, SYS_get_mempolicy, SYS_futex, SYS_set_tid_address, SYS_set_robust_list,
    SYS_sched_yield, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_restart_syscall,
    SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime,
    SYS_clock_getres, SYS_gettimeofday, SYS_getitimer, SYS_setitimer, SYS_timer_create,
    SYS_timer_settime, SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete, SYS_getrlimit,
    SYS_setrlimit, SYS_getrandom,
    /* With no capability these change nothing, and posix_spawn calls them. */
    SYS_setuid, SYS_setgid, SYS_setreuid, SYS_setregid, SYS_setresuid, SYS_setresgid,
    /* Questions. */
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrusage, SYS_times,
    SYS_uname, SYS_sysinfo, SYS_getcpu, SYS_getpriority, SYS_capget, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min,
    /* Too new for some headers, and the same on both architectures:
     * close_range, epoll_pwait2, faccessat2, and Landlock's three. */
    436, 441, 439, 444, 445, 446,
#ifdef SYS_rseq
    SYS_rseq,
#endif
#ifdef __x86_64__
    SYS_arch_prctl, SYS_access, SYS_alarm, SYS_creat, SYS_dup2, SYS_epoll_create, SYS_epoll_wait,
    SYS_eventfd, SYS_getdents, SYS_getpgrp, SYS_link, SYS_lstat, SYS_mkdir, SYS_mknod, SYS_pause,
    SYS_pipe, SYS_poll, SYS_readlink, SYS_rename, SYS_rmdir, SYS_select, SYS_stat, SYS_symlink,
    SYS_time, SYS_unlink,
#endif
};

/* Landlock confines these from ABI 6. The first argument of each is the target. */
CALLS SIGNALLING[] = {
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
};

CALLS CHANGING_METADATA[] = {
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,
#ifdef __x86_64__
    SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
#endif
};

/* Those of them that set a mode, and those that take a folder's descriptor before the path. */
CALLS CHANGING_MODE[] = {
    SYS_fchmod, SYS_fchmodat,
#ifdef __x86_64__
    SYS_chmod,
#endif
};
CALLS FROM_A_FOLDER[] = {
    SYS_fchmodat, SYS_fchownat, SYS_utimensat,
#ifdef __x86_64__
    SYS_futimesat,
#endif
};

/* A file system may lack these, so programs do without. */
CALLS UNSUPPORTED[] = {
    SYS_fallocate, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr,
    SYS_flistxattr, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr,
    SYS_fremovexattr,
};

/* Runtimes complain, some on standard output, when these fail. They succeed and do nothing. */
CALLS IGNORED[] = {
    SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_setpriority,
};

CALLS LEAVING_GROUP[] = {SYS_setsid, SYS_setpgid};

/* Programs expect these to exist, so they get an error that they understand. */
CALLS FORBIDDEN[] = {
    SYS_socket, SYS_connect, SYS_bind, SYS_ptrace, SYS_truncate,
};
