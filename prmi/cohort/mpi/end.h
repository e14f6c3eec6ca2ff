/* MPI's end, whether the program or the library brings it about. Each cohort has a last reduction there.
 * Nothing here is called with the loop's lock. */
#ifndef PRMI_COHORT_MPI_END_H
#define PRMI_COHORT_MPI_END_H

#include <stdint.h>

#include "prmi/cohort/mpi/wait.h"

/* Sets what the program's own MPI_Finalize does first. */
void prmi_end_on_finalize(void (*finish)(void));
/* Sees to that, and to MPI's progress until then, if MPI runs and this thread may call it unasked. */
void prmi_end_watch(void);
/* The same for a thread that starts the library, which may call MPI under MPI_THREAD_SERIALIZED too. */
void prmi_end_watch_as_starter(void);
/* Puts that before the callbacks that MPI_COMM_SELF has got since. This thread may call MPI. */
void prmi_end_come_first(void);

/* Has the ranks of the series wait for each other at MPI's end, in that reduction. Collective over them. */
void prmi_end_add_cohort(struct prmi_series *series, sidl_BaseInterface *ex);
/* Gives that reduction a digest of this rank's failure, which is not 0. */
void prmi_end_note_failure(uint64_t digest);
/* Whether it found that a whole cohort has that failure, and this is not its rank 0. */
bool prmi_end_root_reports_failure(void);

/* Says that the process or MPI is ending. The program's handlers may yet use MPI, so from now on a context
 * that is finalized leaves MPI running, and the program its communicator. */
void prmi_end_announce(void);
bool prmi_end_is_announced(void);
/* Ends MPI if the library started it and it still runs. Collective. */
void prmi_end_mpi(sidl_BaseInterface *ex);

#endif
