/* A planner: one rank's part in planning one direction of a call, on either side.
 *
 * It answers each wave with a report: first its surveys, then that its notes have arrived, and at last that
 * it has its schedule. On a callee it also serves as the directory. It does no I/O but through its owner,
 * never waits, and needs the loop's lock. */
#ifndef PRMI_PLANNING_PLANNER_H
#define PRMI_PLANNING_PLANNER_H

#include "prmi/cohort/fault.h"
#include "prmi/plan/plan.h"

/* What a planner calls in its owner. */
struct prmi_planner_owner {
    /* A message for the planner of that rank, which is not this one. `body` may be NULL. */
    void (*send)(void *context, bool to_callee, int32_t rank, const struct prmi_planning_head *head,
                 struct sidl_source *body);
    void (*report)(void *context, const struct prmi_planning_head *head, struct sidl_reader report);
    /* It cannot go on, nor say so in a report: no memory even for that, or a damaged message. */
    void (*fail)(void *context, enum prmi_fault_kind kind, const char *text);
};

struct prmi_planner_start {
    const struct prmi_planner_owner *owner;
    void *context;
    struct prmi_header header; /* of the first wave */
    struct prmi_layout *layout;
    struct prmi_schedule *there; /* if it plans the way back */
    const char *type;            /* these two for traces */
    uint64_t proxy;
};

/* An argument's entry in a PRMI_WAVE_TERMS. They are in the order of prmi_list_laid_out. */
struct prmi_verdict {
    int64_t records_before[2]; /* on the caller's side, and on the callee's */
    int64_t is_shared;         /* all ranks should have a plan by these terms */
    struct redist_terms terms;
};

/* Surveys the layout, and reports. NULL, without a report, if memory ran out. */
struct prmi_planner *prmi_planner_start(const struct prmi_planner_start *start);
/* Takes a later wave. `plans` are those of its lane. */
void prmi_planner_follow(struct prmi_planner *planner, const struct prmi_planning_head *head,
                         struct sidl_reader bytes, const struct prmi_plan *plans);
/* Takes a note, an answer or a receipt from that rank, and gives the sink for its body or NULL. */
struct sidl_sink *prmi_planner_take(struct prmi_planner *planner, bool from_callee, int32_t rank,
                                    const struct prmi_planning_head *head, size_t body_size);

/* Ends it, and calls its owner no more. Gives its schedule if that is complete, and else NULL. Ignores NULL.
 */
struct prmi_schedule *prmi_planner_end(struct prmi_planner *planner);

#endif
