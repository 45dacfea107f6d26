/* The floor: a program on each input, started by a bare vfork loop, with nothing checked.
 *
 * usage: floor JOBS FOLDER CASES PROGRAM [ARGUMENT...]      (inputs are FOLDER/1.in and so on)
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int work(int job, int jobs, char **argv) {
    for (int number = job + 1; number <= atoi(argv[3]); number += jobs) {
        char path[4096];
        int status;
        snprintf(path, sizeof path, "%s/%d.in", argv[2], number);
        int input = open(path, O_RDONLY);
        if (input < 0 || dup2(input, 0) < 0 || close(input)) return 1;
        if (!vfork()) _exit(execv(argv[4], argv + 4));
        if (wait(&status) < 0 || status) return 1;
    }
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    int jobs = atoi(argv[1]), failed = 0, status;
    for (int job = 0; job < jobs; job++)
        if (!fork()) return work(job, jobs, argv);
    while (wait(&status) > 0) failed |= status;
    return failed != 0;
}
