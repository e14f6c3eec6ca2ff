/* What `prmi run` and prmi-rank agree on. A launcher starts
 *     prmi-rank [NAME=VALUE...] -- PROGRAM [ARGUMENT...]
 * for each rank, which runs the program with those variables. It reports on its standard error, so that the
 * launcher carries the reports from any host. */
#ifndef TOOLS_RUN_RANK_RANK_H
#define TOOLS_RUN_RANK_RANK_H

#include <time.h>

/* Variables that the program does not get. Without the first, nothing is reported. */
#define RANK_REPORTS "RANK_REPORTS"
/* In a Slurm step, the port of lifeline.h. */
#define RANK_LIFELINE "RANK_LIFELINE"
/* A file that is rank 0's standard input, in place of the launcher's. */
#define RANK_INPUT "RANK_INPUT"
/* One of these is taken off the front of each word after "--". It hides a word from the launcher. */
#define RANK_ESCAPE '+'
/* A word that begins with this holds several: each as this character, its length, a colon and itself. */
#define RANK_BUNDLE '^'
/* Rank 0 reports this, and in a Slurm step a blank and JOB.STEP. */
#define RANK_BEGUN "prmi-rank: begun"
/* A rank that fails by itself reports this, and then its rank_clock, its status, and a sentence. */
#define RANK_FAILED "prmi-rank: failed at "

/* How long a rank has to end after SIGTERM. */
enum { RANK_GRACE_SECONDS = 3 };

/* The time of day, which the hosts of a cluster agree on. */
static inline double rank_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
