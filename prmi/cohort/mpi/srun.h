/* Which programs an srun has started. Slurm tells its tasks nothing of that: MPI_APPNUM is the same for all,
 * and --multi-prog leaves no mark in their environment. */
#ifndef PRMI_COHORT_MPI_SRUN_H
#define PRMI_COHORT_MPI_SRUN_H

#include <stdbool.h>

/* What srun's own command line shows. Only tasks on srun's host can see it. */
enum prmi_srun_form {
    PRMI_SRUN_UNSEEN,
    PRMI_SRUN_PLAIN,
    PRMI_SRUN_COMPONENTS, /* a : b */
    PRMI_SRUN_LINES       /* --multi-prog */
};

/* What any task knows of itself: numbers that are not negative, and alike for tasks that have it in common.
 */
struct prmi_srun_task {
    int component; /* of a heterogeneous step */
    int program;   /* the executable, and Python's script */
    int command;   /* all its words */
};

/* False unless this rank is the task of that number in a step. */
bool prmi_srun_describe_task(int rank, struct prmi_srun_task *task);
/* Only the first task on each node looks. With PRMI_SRUN_LINES, *lines is a new list of each task's line. */
enum prmi_srun_form prmi_srun_look(int size, int **lines);

#endif
