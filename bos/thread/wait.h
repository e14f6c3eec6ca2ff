/* How users' threads wait in the library, and which callbacks they run meanwhile. All of it needs the loop's
 * lock.
 */
#ifndef BOS_THREAD_WAIT_H
#define BOS_THREAD_WAIT_H

#include "bos/thread/executor.h"

/* The upcalls of those names. */
bool bos_wait(const struct sidl_wait *wait);
void bos_abandon_wait(uint64_t call);

/* Says that this thread has entered a serve loop, or has left it. The loop then runs the callbacks that no
 * thread is sure to wait for. */
void bos_set_serving(bool is_serving);
bool bos_is_serving(void);
/* The jobs that a serve loop runs, and what it leaves of an order's calls to the threads that wait. */
struct bos_choice bos_unclaimed(void);
void bos_leave_claims(const struct prmi_order *order, struct prmi_filter *filter);
/* While this is set, waits turn away the calls that only a serve loop would run. */
void bos_set_ending(bool is_ending);

#endif
