/* Go: rank 0 picks what runs next, and every rank follows the stream of its steps. */
#include "prmi/callee.h"

/* Ranks share a go among the calls of a stream while those are quick. Slow calls go one by one, for fairness.
 */
enum { LARGEST_BATCH = 64 };
static const double QUICK_BATCH_SECONDS = 300e-6;
enum { DESERTED_FLAG = 0x80 };

static bool runs_early(const struct prmi_lane *lane)
{
    if (lane->session->order->size == 1 || lane->ran >= lane->ring.tail || lane->ran >= lane->limit)
        return false;
    const struct prmi_pending *call = prmi_lane_at(lane, lane->ran);
    const struct prmi_entry *entry = call->entry;
    return entry && (entry->method->flags & SIDL_METHOD_RELAXED) && !entry->traits.takes_references &&
           !entry->traits.returns && !call->is_failed && !call->is_refused && prmi_pending_is_here(call);
}

void prmi_lane_list(struct prmi_lane *lane)
{
    struct prmi_order *order = lane->session->order;
    if (lane->picked < lane->ring.head)
        lane->picked = lane->ring.head;
    while (lane->picked < lane->ready && prmi_lane_at(lane, lane->picked)->is_refused)
        lane->picked++;
    const bool has_work =
        (order->rank == 0 && lane->picked < lane->ready && lane->picked < lane->limit) || runs_early(lane);
    if (has_work && !lane->is_listed)
        DL_APPEND(order->listed, lane);
    else if (!has_work && lane->is_listed)
        DL_DELETE(order->listed, lane);
    lane->is_listed = has_work;
    order->changes += has_work;
}

static inline void add_step(struct prmi_order *order, struct prmi_step model)
{
    struct prmi_step *last = order->steps ? order->steps->prev : NULL;
    order->changes++;
    /* Rank 0 may be any number of polls ahead. */
    if (model.kind == PRMI_STEP_END && last && last->kind == PRMI_STEP_END && !model.within &&
        !last->within && !model.is_deserted && !last->is_deserted) {
        last->count++;
        return;
    }
    struct prmi_step *step = order->spare_step ? order->spare_step : malloc(sizeof *step);
    order->spare_step = NULL;
    if (!step) {
        prmi_order_break(order, sidl_reader_of("", 1));
        return;
    }
    *step = model;
    if (step->session)
        step->session->references++;
    DL_APPEND(order->steps, step);
}

static void remove_step(struct prmi_order *order, struct prmi_step *step)
{
    DL_DELETE(order->steps, step);
    if (step->session)
        prmi_session_release(step->session);
    free(order->spare_step);
    order->spare_step = step;
}

void prmi_order_clear_steps(struct prmi_order *order, bool ends_too)
{
    /* A loop that was over before the loss still ends well. */
    bool is_over = !ends_too;
    for (struct prmi_step *step = order->steps, *next; step; step = next) {
        next = step->next;
        is_over &= step->kind != PRMI_STEP_CALLS;
        if (!is_over)
            remove_step(order, step);
    }
}

/* The go is on its way before this rank can enter the method. */
static inline void issue(struct prmi_order *order, struct prmi_step step)
{
    if (order->size > 1) {
        const struct prmi_record record = {PRMI_DOWN_STEP, step.lane ? step.lane->number : 0,
                                           (uint8_t)(step.kind | (step.is_deserted ? DESERTED_FLAG : 0)),
                                           .sequence = step.first};
        const uint64_t words[] = {step.count, step.within};
        prmi_tree_post(order, record, step.session, sidl_reader_of(words, sizeof words),
                       (struct sidl_reader){0});
        prmi_order_flush(order);
    }
    add_step(order, step);
}

void prmi_take_step(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_step step = {.kind = record->flags & (DESERTED_FLAG - 1),
                             .first = record->sequence,
                             .is_deserted = record->flags & DESERTED_FLAG};
    step.count = sidl_get_u64(&bytes);
    step.within = sidl_get_u64(&bytes);
    step.session = step.kind == PRMI_STEP_END ? NULL : prmi_session_find(order, record->uuid);
    step.lane =
        step.session && step.kind == PRMI_STEP_CALLS ? prmi_session_lane(step.session, record->lane) : NULL;
    if (step.kind == PRMI_STEP_END ||
        (step.kind == PRMI_STEP_RETIRE ? step.session != NULL : step.lane != NULL))
        add_step(order, step);
}

void prmi_order_close_loop(struct prmi_order *order, uint64_t within, bool is_deserted)
{
    issue(order, (struct prmi_step){
                     .kind = PRMI_STEP_END, .count = 1, .within = within, .is_deserted = is_deserted});
}

void prmi_order_mark(struct prmi_order *order)
{
    for (struct prmi_lane *lane = order->listed; lane; lane = lane->next)
        lane->horizon = lane->ready;
}

static bool has_current_plan(const struct prmi_pending *call)
{
    return !call->plan ||
           call->plan->parts == prmi_parts_hash(&call->lane->session->target->parts, call->entry->method);
}

static bool admits(const struct prmi_filter *filter, const struct prmi_pending *call)
{
    if (filter->within)
        return sidl_cause_has(&call->cause, filter->within);
    return call->lane->number == 0 || !filter->is_claimed || !filter->is_claimed(&call->cause, 0);
}

static uint64_t batch_size(struct prmi_order *order)
{
    const double now = sidl_now();
    const bool is_quick = now - order->picked_at < QUICK_BATCH_SECONDS;
    order->picked_at = now;
    order->batch = !is_quick ? 1 : order->batch < LARGEST_BATCH ? 2 * order->batch : LARGEST_BATCH;
    return order->batch;
}

/* A call with a plan goes first or not at all, since an earlier method may change the object's parts. */
static uint64_t count_batch(struct prmi_lane *lane, const struct prmi_filter *filter)
{
    uint64_t most = filter->within || lane->number > 0 || lane->ready - lane->picked == 1
                        ? 1
                        : batch_size(lane->session->order);
    if (filter->counted == lane->session->target && filter->most < most)
        most = filter->most;
    const uint64_t end = filter->is_poll ? lane->horizon : lane->ready;
    uint64_t count = 1;
    while (count < most && lane->picked + count < end && !prmi_lane_at(lane, lane->picked + count)->plan &&
           !prmi_lane_at(lane, lane->picked + count)->is_refused)
        count++;
    return count;
}

static struct prmi_lane *find_pickable(struct prmi_order *order, const struct prmi_filter *filter)
{
    struct prmi_lane *lane = order->listed;
    while (lane && (lane->is_running || lane->picked >= (filter->is_poll ? lane->horizon : lane->ready) ||
                    !admits(filter, prmi_lane_at(lane, lane->picked))))
        lane = lane->next;
    return lane;
}

bool prmi_order_pick(struct prmi_order *order, const struct prmi_filter *filter)
{
    if (order->due && !filter->within) {
        struct prmi_session *session = order->due;
        order->due = session->next_due;
        order->departed += session->role == PRMI_CLIENT;
        issue(order, (struct prmi_step){.kind = PRMI_STEP_RETIRE, .session = session});
        return true;
    }
    struct prmi_lane *lane = find_pickable(order, filter);
    if (!lane)
        return false;
    struct prmi_pending *call = prmi_lane_at(lane, lane->picked);
    if (lane->picked >= lane->ran && !has_current_plan(call)) {
        prmi_pending_refuse_plan(call, "the object has been given other parts");
        prmi_lane_advance(lane);
        return true;
    }
    const struct prmi_step step = {PRMI_STEP_CALLS,           lane->session,           lane, lane->picked,
                                   count_batch(lane, filter), .within = filter->within};
    lane->picked += step.count;
    DL_DELETE(order->listed, lane);
    lane->is_listed = false;
    prmi_lane_list(lane);
    issue(order, step);
    return true;
}

static struct prmi_step *find_step(const struct prmi_order *order, const struct prmi_filter *filter)
{
    struct prmi_step *step = order->steps;
    while (step &&
           (filter->within ? step->within != filter->within
                           : step->within && filter->is_claimed && filter->is_claimed(NULL, step->within)))
        step = step->next;
    return step;
}

static struct prmi_pending *begin(struct prmi_lane *lane, bool is_owed)
{
    struct prmi_pending *call = prmi_lane_at(lane, lane->ran);
    lane->is_running = true;
    lane->session->references++;
    call->is_owed = is_owed;
    lane->session->order->owed += is_owed;
    return call;
}

static struct prmi_pending *find_early(const struct prmi_order *order, const struct prmi_filter *filter)
{
    for (struct prmi_lane *lane = order->listed; filter->runs_early && lane; lane = lane->next)
        if (!lane->is_running && lane->number == 0 && runs_early(lane) &&
            has_current_plan(prmi_lane_at(lane, lane->ran)))
            return begin(lane, false);
    return NULL;
}

enum prmi_work prmi_order_next(struct prmi_order *order, const struct prmi_filter *filter,
                               struct prmi_pending **call, void **object)
{
    for (struct prmi_step *step; (step = find_step(order, filter));) {
        enum prmi_work work = PRMI_WORK_NONE;
        if (step->kind == PRMI_STEP_RETIRE) {
            *object = prmi_session_retire(step->session);
            step->count = 1;
            work = PRMI_WORK_RETIRE;
        } else if (step->kind == PRMI_STEP_END) {
            work = step->within != filter->within ? PRMI_WORK_NONE
                   : step->is_deserted            ? PRMI_WORK_DESERTED
                                                  : PRMI_WORK_END;
        } else if (step->lane->is_running) {
            return PRMI_WORK_NONE; /* on another thread */
        } else if (step->first++ == step->lane->ran && step->lane->ran < step->lane->ring.tail) {
            *call = begin(step->lane, true);
            work = PRMI_WORK_CALL;
        }
        if (--step->count == 0)
            remove_step(order, step);
        if (work != PRMI_WORK_NONE)
            return work;
    }
    *call = find_early(order, filter);
    return *call ? PRMI_WORK_CALL : PRMI_WORK_NONE;
}
