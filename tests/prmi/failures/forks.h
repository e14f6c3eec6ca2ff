/* Cohorts of forked processes, with a context of their own in place of MPI, so that any one rank can be
 * killed. */
#ifndef TESTS_PRMI_FAILURES_FORKS_H
#define TESTS_PRMI_FAILURES_FORKS_H

#include <stdatomic.h>
#include <sys/types.h>

enum { FORKS_RANKS = 4, FORKS_BYTES = 4096 };

/* It lives in shared memory. */
struct cohort {
    int size;
    pid_t pids[FORKS_RANKS];
    atomic_int arrivals;
    atomic_bool has_lost_a_rank;
    char bytes[FORKS_RANKS][FORKS_BYTES];
};

/* Of this process, in its cohort. */
extern int rank;

/* Zeroed memory that later forks share. */
void *forks_share(size_t size);
/* Each rank starts the library, runs `body`, and ends the library. */
void forks_start(struct cohort *cohort, int size, void (*body)(void));
/* From then on the others' context raises, where it would wait for that rank. */
void forks_kill(struct cohort *cohort, pid_t victim);
/* Waits for the ranks, and tells how many failed. One that was killed has not. */
int forks_finish(const struct cohort *cohort);
/* For a rank: ends the process if there is an exception. */
void must(void *thrown);

#endif
