/* The order of calls: the lanes that have one to run, and the steps that rank 0 has picked and this rank has
 * yet to take. */
#ifndef PRMI_CALLEE_ORDER_H
#define PRMI_CALLEE_ORDER_H

#include "prmi/callee/records.h"

/* In place of an origin: the release of an object that this cohort has passed to another. */
enum { PRMI_FOR_RELEASE = 2 };

/* What a thread may run. */
struct prmi_filter {
    uint64_t within; /* only callbacks of this waiting call, or of this rendezvous; 0 in a serve loop */
    uint64_t origin; /* with a rendezvous's `within`: whose callbacks */
    bool is_poll;    /* only what was ready at prmi_order_mark */
    bool runs_early; /* relaxed calls need no go */
    bool picks;      /* the order has one rank, and its serve loop goes on: most calls need no step */
    const struct prmi_target *counted;
    uint64_t most; /* of the calls of `counted` */
    /* Tells the calls, by their cause or by the call that they are within, that a waiting thread will run. */
    bool (*is_claimed)(const struct sidl_cause *cause, uint64_t within);
};

/* Keeps the lane in or out of `listed`, after its cursors have moved. */
void prmi_lane_list(struct prmi_lane *lane);

/* The same for a lane that is known to have work. */
static inline void prmi_lane_enlist(struct prmi_lane *lane)
{
    struct prmi_order *order = lane->session->order;
    if (!lane->is_listed)
        DL_APPEND(order->listed, lane);
    lane->is_listed = true;
    order->changes++;
}

/* On rank 0, for a listed lane whose calls have been picked: if it has more, the other lanes come first. */
static inline void prmi_lane_end_turn(struct prmi_lane *lane)
{
    struct prmi_order *order = lane->session->order;
    const bool has_more = lane->picked < lane->ready;
    if (has_more && lane->prev == lane && lane->picked < lane->limit &&
        !prmi_lane_at(lane, lane->picked)->is_refused)
        return;
    DL_DELETE(order->listed, lane);
    lane->is_listed = false;
    if (has_more || order->tree.size > 1)
        prmi_lane_list(lane);
}

/* Whether the lane's next call is a relaxed one that this rank can run now, without a step. */
bool prmi_lane_runs_early(const struct prmi_lane *lane);

/* Appends a copy, with a reference to its session. */
void prmi_order_add_step(struct prmi_order *order, struct prmi_step model);
/* The same for a PRMI_DOWN_STEP. */
void prmi_take_step(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader bytes);
void prmi_order_remove_step(struct prmi_order *order, struct prmi_step *step);
/* Drops the steps from the first that runs calls; with `ends_too`, all. */
void prmi_order_clear_steps(struct prmi_order *order, bool ends_too);

#endif
