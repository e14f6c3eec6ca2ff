/* Takes one rank through the waves of a planning. */
#include <stdlib.h>

#include "prmi/cohort/trace.h"
#include "prmi/planning/state.h"
#include "prmi/wire/method.h"
#include "redistrib/directory/answer.h"
#include "sidl/runtime/base/settings.h"

/* Of two faults, that of the earlier argument counts; then by this; then that of the lower rank. An overlap
 * or a lack of room comes first, because the directory then answers nothing, which looks like gaps. */
enum finder { BY_MAIL, BY_DIRECTORY, BY_GIVER, BY_RECEIVER, FINDERS };

/* The peers that a rank may have by two rules, and the bytes of notes, that take as long as a loose element.
 */
enum { BULK_FOR_A_PEER = 16, BYTES_FOR_BULK = 8 };

static enum finder own_finder(const struct prmi_planner *planner)
{
    const bool is_back = planner->start.header.flags & PRMI_PLANNING_BACK;
    return planner->start.layout->party.callee == is_back ? BY_GIVER : BY_RECEIVER;
}

/* NULL if the report has a fault that comes before. */
static struct sidl_buffer *open_fault(struct prmi_planner *planner, const struct prmi_work *work,
                                      enum finder finder)
{
    const uint64_t place = (uint64_t)(work - planner->works) * FINDERS + finder;
    return prmi_report_fault(&planner->report, place << 32 | (uint32_t)planner->start.layout->party.rank);
}

static void note_fault(struct prmi_planner *planner, const struct prmi_work *work, enum finder finder,
                       const struct redist_error *error)
{
    struct sidl_buffer *faults = open_fault(planner, work, finder);
    if (faults)
        prmi_fault_layout(faults, planner->start.layout->method->params[work->index].name, error);
}

void prmi_planner_lack_room(struct prmi_planner *planner, const struct prmi_work *work, size_t size)
{
    const struct prmi_layout *layout = planner->start.layout;
    struct sidl_buffer *faults = open_fault(planner, work, BY_MAIL);
    if (faults)
        prmi_fault_say(
            faults, PRMI_FAULT_MEMORY,
            "argument '%s': %s rank %d must hold %zu bytes of indices or links for its plan, which is "
            "more than %s. Spread the array over more ranks.",
            layout->method->params[work->index].name, redist_side_name(layout->party.callee),
            layout->party.rank, size,
            size > sidl_settings()->max_array_bytes ? "PRMI_MAX_ARRAY_BYTES" : "its memory can");
}

void prmi_planner_fail(const struct prmi_planner *planner, enum prmi_fault_kind kind, const char *text)
{
    if (planner->start.owner)
        planner->start.owner->fail(planner->start.context, kind, text);
}

static void send_report(struct prmi_planner *planner)
{
    const struct prmi_planning_head head = prmi_planner_head(planner, PRMI_WAVE_REPORT);
    struct sidl_buffer bytes = {0};
    prmi_report_put(&bytes, &planner->report);
    prmi_report_clear(&planner->report);
    planner->stage = PRMI_STAGE_IDLE;
    if (bytes.failed)
        prmi_planner_fail(planner, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    else if (planner->start.owner)
        planner->start.owner->report(planner->start.context, &head, prmi_bytes_of(&bytes));
    sidl_buffer_free(&bytes);
}

static void survey(struct prmi_planner *planner)
{
    const struct prmi_layout *layout = planner->start.layout;
    const struct prmi_schedule *there = planner->start.there;
    const struct redist_stand *models[layout->method->count + 1];
    for (size_t i = 0; i <= layout->method->count; i++)
        models[i] = there ? &there->slots[i].stand : NULL;
    if (layout->party.callee)
        planner->report.tidings.parts = planner->report.tidings.other_parts = layout->parts;
    for (size_t i = 0; i < planner->count; i++) {
        const size_t index = planner->works[i].index;
        struct redist_stand *stand = &planner->schedule->slots[index].stand;
        struct redist_error error;
        if (!prmi_layout_stand(layout, (struct prmi_stand_request){index, there != NULL, .models = models},
                               stand, &error)) {
            note_fault(planner, &planner->works[i], own_finder(planner), &error);
            return;
        }
        models[index] = stand;
        redist_survey_take(&planner->report.surveys[2 * i + layout->party.callee], stand);
    }
}

static void answer_nothing(struct redist_mail *notes, struct redist_mail *answers)
{
    for (size_t i = 0; i < notes->count; i++)
        redist_mail_add(answers, notes->notes[i].callee, notes->notes[i].rank);
    redist_mail_clear(notes);
}

static void answer_notes(struct prmi_job *job)
{
    struct prmi_planner *planner = SIDL_OWNER_OF(job, struct prmi_planner, job);
    const int32_t round = planner->step - 1;
    for (struct prmi_work *work = planner->works; work < planner->works + planner->count; work++) {
        struct redist_mail *notes = &work->notes[round % 2];
        const size_t count = notes->count;
        struct redist_error error;
        if (work->unkept_notes[round % 2]) {
            prmi_planner_lack_room(planner, work, work->unkept_notes[round % 2]);
            answer_nothing(notes, &work->outgoing);
        } else if (count > 0 && round < work->rounds &&
                   !redist_answer(&work->terms, round, planner->start.layout->party.rank, notes,
                                  &work->outgoing, &error)) {
            note_fault(planner, work, BY_DIRECTORY, &error);
        }
        planner->lacks_memory |= work->outgoing.count < count;
    }
}

static void complete(struct prmi_planner *planner)
{
    struct prmi_slot *slots = planner->schedule->slots;
    for (struct prmi_work *work = planner->works; work < planner->works + planner->count; work++) {
        if (work->twin)
            slots[work->index].plan = redist_plan_retain(slots[work->twin->index].plan);
        else if (work->rounds >= 0)
            slots[work->index].plan = redist_plan_retain(work->exchange.plan);
        redist_exchange_clear(&work->exchange);
    }
    planner->is_complete = prmi_schedule_complete(planner->schedule);
    planner->report.tidings.largest = planner->schedule->held;
    if (!planner->is_complete)
        note_fault(planner, planner->works, own_finder(planner),
                   &(struct redist_error){.out_of_memory = true});
}

static void take_step(struct prmi_job *job)
{
    struct prmi_planner *planner = SIDL_OWNER_OF(job, struct prmi_planner, job);
    for (struct prmi_work *work = planner->works; work < planner->works + planner->count; work++) {
        struct redist_error error;
        if (work->unkept_answer) {
            prmi_planner_lack_room(planner, work, work->unkept_answer);
            return;
        }
        if (planner->step <= work->rounds &&
            !redist_exchange_step(&work->exchange, &work->answers, &work->outgoing, &error)) {
            note_fault(planner, work, own_finder(planner), &error);
            return;
        }
    }
    if (planner->step == planner->last_step)
        complete(planner);
}

/* About the most that a rank has by two rules. A block meets only the blocks beside it. */
static int64_t guess_peers(const struct redist_terms *terms, enum redist_role role)
{
    const enum redist_role other = redist_other(role);
    int64_t peers = 1;
    for (int32_t dim = 0; dim < terms->dims; dim++) {
        const struct redist_pattern *mine = &terms->patterns[role][dim];
        const struct redist_pattern *theirs = &terms->patterns[other][dim];
        const bool are_blocks = mine->kind == REDIST_BLOCKS && theirs->kind == REDIST_BLOCKS;
        peers *= redist_min(theirs->across, are_blocks ? theirs->across / mine->across + 2 : INT64_MAX);
    }
    return terms->is_tiled[other] ? peers : terms->ranks[other];
}

static int64_t find_bulk(const struct prmi_planner *planner)
{
    int64_t bulk = 0;
    for (const struct prmi_work *work = planner->works; work < planner->works + planner->count; work++) {
        if (planner->step > work->rounds)
            continue;
        if (planner->stage == PRMI_STAGE_ANSWERING)
            bulk += (int64_t)redist_mail_size(&work->notes[(planner->step - 1) % 2]) / BYTES_FOR_BULK;
        else
            bulk += redist_exchange_bulk(&work->exchange) +
                    (int64_t)redist_mail_size(&work->answers) / BYTES_FOR_BULK;
        if (work->terms.way == REDIST_WAY_RULES)
            bulk += guess_peers(&work->terms, work->exchange.stand->role) * BULK_FOR_A_PEER;
    }
    return bulk;
}

static void end_job(struct prmi_job *job)
{
    struct prmi_planner *planner = SIDL_OWNER_OF(job, struct prmi_planner, job);
    planner->is_busy = false;
    if (planner->start.owner)
        sidl_task_defer(&planner->resume);
    prmi_planner_release(planner);
}

/* True once the stage's job is done. */
static bool work(struct prmi_planner *planner, void (*step)(struct prmi_job *job))
{
    if (!planner->has_worked) {
        planner->job = (struct prmi_job){step, end_job};
        planner->is_busy = planner->has_worked = !prmi_job_run(&planner->job, find_bulk(planner));
        planner->references += planner->is_busy;
        return !planner->is_busy;
    }
    planner->has_worked = false;
    return true;
}

void prmi_planner_advance(struct prmi_planner *planner)
{
    if (planner->is_busy || !planner->start.owner)
        return;
    planner->references++;
    if (planner->stage == PRMI_STAGE_ANSWERING && work(planner, answer_notes)) {
        if (planner->lacks_memory)
            prmi_planner_fail(planner, PRMI_FAULT_MEMORY, "out of memory for its plan.");
        planner->stage = PRMI_STAGE_STEPPING;
        prmi_planner_send_mail(planner, PRMI_WAVE_ANSWER);
    }
    if (planner->stage == PRMI_STAGE_STEPPING && planner->awaited_answers == 0 && work(planner, take_step)) {
        planner->stage = PRMI_STAGE_POSTED;
        prmi_planner_send_mail(planner, PRMI_WAVE_NOTE);
    }
    if (planner->stage == PRMI_STAGE_POSTED && planner->awaited_receipts == 0)
        send_report(planner);
    prmi_planner_release(planner);
}

static void resume(struct sidl_task *task)
{
    prmi_planner_advance(SIDL_OWNER_OF(task, struct prmi_planner, resume));
}

struct prmi_planner *prmi_planner_start(const struct prmi_planner_start *start)
{
    const struct sidl_method *method = start->layout->method;
    size_t order[method->count + 1];
    const size_t count = prmi_list_laid_out(method, start->there ? SIDL_MODE_OUT : SIDL_MODE_IN, order);
    struct prmi_planner *planner = calloc(1, sizeof *planner + count * sizeof *planner->works);
    if (!planner)
        return NULL;
    *planner = (struct prmi_planner){1,
                                     *start,
                                     prmi_schedule_create(start->layout),
                                     .step = -1,
                                     .resume.run = resume,
                                     .began = prmi_tracing ? sidl_now() : 0,
                                     .count = count};
    for (size_t i = 0; i < count; i++)
        planner->works[i].index = order[i];
    if (start->there)
        prmi_schedule_retain(start->there);
    if (!planner->schedule || !prmi_report_start(&planner->report, count)) {
        prmi_planner_release(planner);
        return NULL;
    }
    survey(planner);
    send_report(planner);
    return planner;
}

static void take_verdict(struct prmi_planner *planner, struct prmi_work *work,
                         const struct prmi_verdict *verdict, const struct prmi_plan *plans)
{
    struct prmi_slot *slot = &planner->schedule->slots[work->index];
    work->terms = verdict->terms;
    memcpy(slot->frames, work->terms.frames, sizeof slot->frames);
    slot->records_before = verdict->records_before[slot->stand.callee];
    planner->schedule->may_combine |= work->terms.combination != REDIST_REFUSE;
    for (const struct prmi_work *earlier = planner->works; earlier < work && !work->twin; earlier++)
        if (earlier->terms.key == work->terms.key)
            work->twin = earlier;
    work->rounds = work->twin || verdict->is_shared ? -1 : redist_terms_rounds(&work->terms);
    work->exchange =
        (struct redist_exchange){&slot->stand, &work->terms, .records_before = slot->records_before};
    planner->last_step = (int32_t)redist_max(planner->last_step, work->rounds);
    if (work->twin || !verdict->is_shared)
        return;
    struct redist_plan *shared = prmi_plans_share(plans, work->terms.key);
    slot->plan = shared ? redist_plan_retain(shared) : NULL;
    planner->report.tidings.lacks_plan |= !shared;
}

static bool take_verdicts(struct prmi_planner *planner, struct sidl_reader bytes,
                          const struct prmi_plan *plans)
{
    for (struct prmi_work *work = planner->works; work < planner->works + planner->count; work++) {
        struct prmi_verdict verdict;
        sidl_get(&bytes, &verdict, sizeof verdict);
        if (bytes.failed || !redist_terms_are_sound(&verdict.terms) ||
            verdict.terms.dims != planner->schedule->slots[work->index].stand.dims)
            return false;
        take_verdict(planner, work, &verdict, plans);
    }
    return true;
}

void prmi_planner_follow(struct prmi_planner *planner, const struct prmi_planning_head *head,
                         struct sidl_reader bytes, const struct prmi_plan *plans)
{
    const bool has_terms = head->header.mode == PRMI_WAVE_TERMS;
    if (planner->stage != PRMI_STAGE_IDLE || has_terms != (planner->step < 0) ||
        planner->step >= planner->last_step || (has_terms && !take_verdicts(planner, bytes, plans))) {
        prmi_planner_fail(planner, PRMI_FAULT_PROTOCOL, "the terms of its plan came damaged.");
        return;
    }
    planner->step++;
    planner->stage = planner->report.tidings.lacks_plan ? PRMI_STAGE_POSTED
                     : has_terms                        ? PRMI_STAGE_STEPPING
                                                        : PRMI_STAGE_ANSWERING;
    prmi_planner_advance(planner);
}

void prmi_planner_release(struct prmi_planner *planner)
{
    if (--planner->references > 0)
        return;
    for (struct prmi_work *work = planner->works; work < planner->works + planner->count; work++) {
        redist_exchange_clear(&work->exchange);
        redist_mail_clear(&work->notes[0]);
        redist_mail_clear(&work->notes[1]);
        redist_mail_clear(&work->answers);
        redist_mail_clear(&work->outgoing);
    }
    prmi_report_clear(&planner->report);
    prmi_schedule_release(planner->schedule);
    prmi_schedule_release(planner->start.there);
    free(planner);
}

static void trace(const struct prmi_planner *planner)
{
    const struct prmi_planner_start *start = &planner->start;
    uint32_t made = 0;
    for (size_t i = 0; i < planner->count; i++)
        made += planner->works[i].rounds >= 0;
    if (planner->count > 0)
        prmi_trace_plan(start->layout->party.callee, start->type, start->layout->method->name, start->proxy,
                        start->header.sequence, planner->began, sidl_now(), made,
                        (uint32_t)planner->count - made);
}

struct prmi_schedule *prmi_planner_end(struct prmi_planner *planner)
{
    if (!planner)
        return NULL;
    const bool is_complete = !planner->is_busy && planner->is_complete;
    struct prmi_schedule *schedule = is_complete ? prmi_schedule_retain(planner->schedule) : NULL;
    if (is_complete && prmi_tracing)
        trace(planner);
    planner->start.owner = NULL;
    sidl_task_cancel(&planner->resume);
    prmi_planner_release(planner);
    return schedule;
}
