/* A rendezvous finds a moment at which every rank of a cohort waits in the library, so that they can run a
 * collective callback although nothing obliges them to wait.
 *
 * Rank 0 calls it from a wait. A rank that attends stays in its wait until rank 0 ends the rendezvous, which
 * it may ask for with a PRMI_UP_DISMISS. All of it needs the loop's lock. */
#ifndef PRMI_CALLEE_RENDEZVOUS_H
#define PRMI_CALLEE_RENDEZVOUS_H

#include "prmi/callee/state.h"

/* On rank 0. */
void prmi_rendezvous_call(struct prmi_order *order, uint64_t origin);
bool prmi_rendezvous_is_complete(const struct prmi_order *order);
void prmi_rendezvous_end(struct prmi_order *order, bool is_still_wanted);

/* Once for each rendezvous. */
void prmi_rendezvous_attend(struct prmi_order *order, uint64_t place);

/* The `within` of the step that a rendezvous leads to. The ids of collective calls are odd. */
static inline uint64_t prmi_rendezvous_token(uint64_t number)
{
    return 2 * number;
}

/* For PRMI_DOWN_RENDEZVOUS and PRMI_UP_ATTENDANCE. */
void prmi_take_rendezvous(struct prmi_order *order, uint64_t number, unsigned flags,
                          struct sidl_reader record);
void prmi_take_attendance(struct prmi_order *order, uint64_t number, struct sidl_reader record);

#endif
