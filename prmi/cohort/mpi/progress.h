/* Keeps the program's own MPI operations moving while its threads wait in the library. Nothing here is called
 * with the loop's lock. */
#ifndef PRMI_COHORT_MPI_PROGRESS_H
#define PRMI_COHORT_MPI_PROGRESS_H

/* From now on this thread does that or, under MPI_THREAD_MULTIPLE, any. It may call MPI now. */
void prmi_progress_begin(void);
/* Ends that, before MPI does. No thread is in MPI on its account afterwards. */
void prmi_progress_end(void);
/* For a forked child, which must not use MPI. */
void prmi_progress_disown(void);
/* As sidl_loop_idle. */
double prmi_progress_idle(double idle);

#endif
