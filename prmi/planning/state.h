/* The inside of a planner. */
#ifndef PRMI_PLANNING_STATE_H
#define PRMI_PLANNING_STATE_H

#include "prmi/planning/job.h"
#include "prmi/planning/planner.h"
#include "prmi/planning/report.h"
#include "redistrib/exchange/exchange.h"

/* One argument while it is planned. */
struct prmi_work {
    size_t index; /* of its parameter */
    struct redist_terms terms;
    int32_t rounds;               /* -1 if it shares a plan */
    const struct prmi_work *twin; /* an earlier one whose plan it is to share, or NULL */
    struct redist_exchange exchange;
    struct redist_mail
        notes[2]; /* for the directory: those of the next round may come while it answers this */
    struct redist_mail answers;
    struct redist_mail outgoing; /* what its last job has made */
    /* The size of a note of that round, or of an answer, that had no room and is filed as empty; or 0. */
    size_t unkept_notes[2], unkept_answer;
};

enum prmi_stage {
    PRMI_STAGE_IDLE,      /* it has reported */
    PRMI_STAGE_ANSWERING, /* the notes of the round before */
    PRMI_STAGE_STEPPING,  /* once all its own answers have come */
    PRMI_STAGE_POSTED     /* it reports once all its notes have arrived */
};

struct prmi_planner {
    size_t references;               /* its owner's, its job's and those of the bodies that are coming */
    struct prmi_planner_start start; /* without an owner once it has ended */
    struct prmi_schedule *schedule;
    int32_t step, last_step; /* step n takes the answers of round n - 1 */
    enum prmi_stage stage;
    size_t awaited_answers, awaited_receipts;

    /* While a job runs, it alone touches the report, the schedule's slots and the arguments, but for the mail
     * that it has no use for. */
    struct prmi_job job;
    bool is_busy, has_worked, is_complete, lacks_memory;
    struct sidl_task resume;
    struct prmi_report report;

    double began;
    size_t count;
    struct prmi_work works[];
};

void prmi_planner_release(struct prmi_planner *planner);
/* Goes on as far as it can. */
void prmi_planner_advance(struct prmi_planner *planner);
/* Does nothing once it has ended. */
void prmi_planner_fail(const struct prmi_planner *planner, enum prmi_fault_kind kind, const char *text);
/* Has the next report say that a note or an answer of that size had no room. Not while a job runs, but in
 * it. */
void prmi_planner_lack_room(struct prmi_planner *planner, const struct prmi_work *work, size_t size);
/* Sends what the last job has made, as messages of that kind. */
void prmi_planner_send_mail(struct prmi_planner *planner, enum prmi_wave kind);

static inline struct prmi_planning_head prmi_planner_head(const struct prmi_planner *planner,
                                                          enum prmi_wave kind)
{
    struct prmi_planning_head head = {planner->start.header, .round = (uint16_t)planner->step};
    head.header.mode = (uint8_t)kind;
    return head;
}

#endif
