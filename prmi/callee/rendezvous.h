/* A rendezvous finds a moment at which every rank of a cohort waits in the library, so that they can run a
 * collective callback although nothing obliges them to wait.
 *
 * Rank 0 calls it from a wait. A rank that attends stays in its wait until rank 0 ends the rendezvous, which
 * it may ask for. All of it needs the loop's lock. */
#ifndef PRMI_CALLEE_RENDEZVOUS_H
#define PRMI_CALLEE_RENDEZVOUS_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/io/loop.h"

struct prmi_order;

/* Where the ranks of a subtree wait. */
struct prmi_attendance {
    uint64_t place; /* as in a sidl_wait */
    uint64_t is_scattered;
};

struct prmi_rendezvous {
    uint64_t number;
    uint64_t origin; /* whose callback it is for, or PRMI_FOR_RELEASE */
    uint64_t taken;  /* rank 0's count of steps: a rank that has taken fewer is not where it is needed */
    bool is_open;
    bool is_wanted; /* the last one ended without its callback having run */
    bool is_overdue;
    int32_t present; /* of this rank and its children's subtrees */
    struct prmi_attendance attendance;
    struct sidl_timer grace;
};

/* On rank 0. */
void prmi_rendezvous_call(struct prmi_order *order, uint64_t origin);
bool prmi_rendezvous_is_complete(const struct prmi_order *order);
void prmi_rendezvous_end(struct prmi_order *order, bool is_still_wanted);

/* Once for each rendezvous. */
void prmi_rendezvous_attend(struct prmi_order *order, uint64_t place);
void prmi_rendezvous_ask_to_leave(struct prmi_order *order, uint64_t number);

/* The `within` of the step that a rendezvous leads to. The ids of collective calls are odd. */
static inline uint64_t prmi_rendezvous_token(uint64_t number)
{
    return 2 * number;
}

/* For the tree. */
void prmi_take_rendezvous(struct prmi_order *order, uint64_t number, unsigned flags,
                          struct sidl_reader record);
void prmi_take_attendance(struct prmi_order *order, uint64_t number, struct sidl_reader record);

#endif
