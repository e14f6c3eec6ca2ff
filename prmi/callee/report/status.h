/* What one rank of a server says about itself. */
#ifndef PRMI_CALLEE_REPORT_STATUS_H
#define PRMI_CALLEE_REPORT_STATUS_H

#include <stdint.h>

enum { PRMI_STATUS_TEXT = 256 };

struct prmi_status {
    int32_t rank, ranks;
    uint32_t clients; /* open proxies made by _connectNamed or _connectParallel */
    uint32_t proxies; /* all open parallel proxies, but for the prmi command's */
    uint64_t queued;  /* collective calls that have begun to arrive and have not run */
    uint64_t ran;     /* collective calls so far */
    /* "running heat.Solver.step", "waiting in its call of sea.Ocean.put", "serving, with nothing to run" or
     * "in no serve loop" */
    char activity[PRMI_STATUS_TEXT];
    /* What keeps the oldest incomplete call: "heat.Solver.load waits for caller rank 1"; or "". */
    char waiting[PRMI_STATUS_TEXT];
};

struct prmi_lane;
struct prmi_order;
struct sidl_buffer;

/* Adds the order's share to a status. Needs the loop's lock, as does the next. */
void prmi_order_describe(const struct prmi_order *order, struct prmi_status *status);

/* Whether a call waits for a planning, its own or an earlier call's; and if so, for this rank's share of it.
 */
enum prmi_lack { PRMI_LACKS_NO_PLAN, PRMI_LACKS_PLAN, PRMI_LACKS_OWN_PLAN };

/* Appends, each as u32, the caller ranks whose header, pieces or share of the plan this rank lacks for that
 * call. */
enum prmi_lack prmi_lane_list_missing(const struct prmi_lane *lane, uint64_t sequence,
                                      struct sidl_buffer *ranks);

#endif
