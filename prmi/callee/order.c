/* Go: rank 0 picks what runs next, and every rank follows the stream of its steps. */
#include "prmi/callee/state.h"

/* Ranks share a go among the calls of a stream while those are quick. Slow calls go one by one, for fairness.
 */
enum { LARGEST_BATCH = 64 };
static const double QUICK_BATCH_SECONDS = 300e-6;

/* Each call that passes objects has channels to their owner until its outcome. */
enum { MOST_LOANS = 16 };

static bool runs_early(const struct prmi_lane *lane)
{
    if (lane->session->order->size == 1 || lane->ran >= lane->ring.tail || lane->ran >= lane->limit)
        return false;
    const struct prmi_pending *call = prmi_lane_at(lane, lane->ran);
    const struct prmi_entry *entry = call->entry;
    const struct prmi_ranks partners = lane->session->partners;
    /* Its answer must find each of this rank's callers in the call. Another caller rank's new bounds may
     * change what this rank is to get. */
    return entry && prmi_may_run_early(entry, lane->session->order) &&
           call->headers >= partners.end - partners.first && (!entry->traits.gives || call->is_accepted) &&
           !call->is_failed && !call->is_refused && prmi_pending_is_here(call);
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
    order->rendezvous.is_wanted = false;
    /* Rank 0 may be any number of polls ahead. */
    if (model.kind == PRMI_STEP_END && last && last->kind == PRMI_STEP_END && !model.within &&
        !last->within && model.ending == last->ending) {
        last->count++;
        return;
    }
    struct prmi_step *step = order->spare_step ? order->spare_step : malloc(sizeof *step);
    order->spare_step = NULL;
    if (!step) {
        prmi_order_starve(order);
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
        /* Who attends a rendezvous takes no other step. */
        if (order->rendezvous.is_open && step.within != prmi_rendezvous_token(order->rendezvous.number))
            prmi_rendezvous_end(order, true);
        const struct prmi_record record = {PRMI_DOWN_STEP, step.lane ? step.lane->number : 0,
                                           (uint8_t)step.kind, .sequence = step.first};
        const uint64_t words[] = {step.count, step.within, step.ending};
        prmi_tree_post(order, record, step.session, sidl_reader_of(words, sizeof words),
                       (struct sidl_reader){0});
        prmi_order_flush(order);
    }
    add_step(order, step);
}

void prmi_take_step(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_step step = {.kind = record->flags, .first = record->sequence};
    step.count = sidl_get_u64(&bytes);
    step.within = sidl_get_u64(&bytes);
    step.ending = (unsigned)sidl_get_u64(&bytes);
    step.session = step.kind == PRMI_STEP_END ? NULL : prmi_session_find(order, record->uuid);
    step.lane =
        step.session && step.kind == PRMI_STEP_CALLS ? prmi_session_lane(step.session, record->lane) : NULL;
    if (step.kind == PRMI_STEP_END ||
        (step.kind == PRMI_STEP_RETIRE ? step.session != NULL : step.lane != NULL))
        add_step(order, step);
    else
        order->taken += step.count;
}

void prmi_order_close_loop(struct prmi_order *order, uint64_t within, unsigned ending)
{
    issue(order, (struct prmi_step){.kind = PRMI_STEP_END, .count = 1, .within = within, .ending = ending});
}

void prmi_order_mark(struct prmi_order *order)
{
    for (struct prmi_lane *lane = order->listed; lane; lane = lane->next)
        lane->horizon = lane->ready;
}

static bool has_current_plan(const struct prmi_pending *call)
{
    return !call->plan || call->keeps_plan ||
           call->plan->parts == prmi_parts_hash(&call->lane->session->target->parts, call->entry->method);
}

/* The origin in this process whose waits may run the call, or 0. On lane 0 that is only one which holds up
 * its caller: the others are what programs that call each other count in their serve loops. */
static uint64_t origin_of(const struct prmi_pending *call)
{
    const struct sidl_waiter *waiter =
        call->lane->number > 0 || call->mode == PRMI_SYNCHRONOUS ? sidl_cause_origin(&call->cause) : NULL;
    return waiter && waiter != &call->cause.caller && waiter->waiting != SIDL_COHORT_WAITS ? waiter->origin
                                                                                           : 0;
}

static bool passes_objects(const struct prmi_pending *call)
{
    return call->entry && call->entry->traits.takes_references;
}

/* Only its own client waits for this. */
static bool must_wait_for_channels(const struct prmi_pending *call)
{
    size_t loans = 0;
    for (uint64_t each = call->lane->ring.head; passes_objects(call) && each < call->sequence; each++)
        loans += passes_objects(prmi_lane_at(call->lane, each));
    return loans >= MOST_LOANS;
}

static bool admits(const struct prmi_filter *filter, const struct prmi_pending *call)
{
    if (filter->origin)
        return call->sequence == call->lane->ran && origin_of(call) == filter->origin;
    if (filter->within)
        return sidl_cause_has(&call->cause, filter->within);
    if (call->lane->number == 0)
        return !must_wait_for_channels(call);
    return !filter->is_claimed || !filter->is_claimed(&call->cause, 0);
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
    for (; count < most && lane->picked + count < end; count++) {
        const struct prmi_pending *call = prmi_lane_at(lane, lane->picked + count);
        if (call->plan || call->is_held || call->is_refused || passes_objects(call))
            break;
    }
    return count;
}

/* The lane's next call, if it is ready everywhere; else NULL. */
static struct prmi_pending *next_ready(const struct prmi_lane *lane, bool is_poll)
{
    if (lane->is_running || lane->picked >= (is_poll ? lane->horizon : lane->ready) ||
        lane->picked >= lane->ready)
        return NULL;
    struct prmi_pending *call = prmi_lane_at(lane, lane->picked);
    return call->is_held || call->is_refused ? NULL : call;
}

static struct prmi_pending *find_pickable(const struct prmi_order *order, const struct prmi_filter *filter)
{
    for (const struct prmi_lane *lane = order->listed; lane; lane = lane->next) {
        struct prmi_pending *call = next_ready(lane, filter->is_poll);
        if (call && admits(filter, call))
            return call;
    }
    return NULL;
}

static struct prmi_session *find_due(const struct prmi_order *order, bool only_lent)
{
    struct prmi_session *session = order->due;
    while (session && only_lent && !(session->role == PRMI_GUEST && session->target->is_lent))
        session = session->next_due;
    return session;
}

uint64_t prmi_order_find_callback(const struct prmi_order *order,
                                  bool (*suits)(const void *context, uint64_t origin), const void *context)
{
    for (const struct prmi_lane *lane = order->listed; lane; lane = lane->next) {
        const struct prmi_pending *call = next_ready(lane, false);
        const uint64_t origin = call && call->sequence == lane->ran ? origin_of(call) : 0;
        if (origin && suits(context, origin))
            return origin;
    }
    return find_due(order, true) && suits(context, PRMI_FOR_RELEASE) ? PRMI_FOR_RELEASE : 0;
}

bool prmi_order_turn_away(struct prmi_order *order)
{
    for (struct prmi_lane *lane = order->listed; lane; lane = lane->next) {
        struct prmi_pending *call = next_ready(lane, false);
        if (!call || origin_of(call) || (lane->number > 0 && sidl_cause_origin(&call->cause)))
            continue;
        struct sidl_buffer faults = {0};
        prmi_fault_ended(&faults, 0);
        prmi_pending_refuse(call, prmi_bytes_of(&faults));
        sidl_buffer_free(&faults);
        prmi_lane_advance(lane);
        return true;
    }
    return false;
}

bool prmi_order_pick(struct prmi_order *order, const struct prmi_filter *filter)
{
    struct prmi_session *session = order->due && (!filter->within || filter->origin == PRMI_FOR_RELEASE)
                                       ? find_due(order, filter->within)
                                       : NULL;
    if (session) {
        LL_DELETE2(order->due, session, next_due);
        order->departed += session->role == PRMI_CLIENT && session->is_counted;
        issue(order, (struct prmi_step){PRMI_STEP_RETIRE, session, .count = 1, .within = filter->within});
        return true;
    }
    struct prmi_pending *call = order->preceding && !filter->within ? NULL : find_pickable(order, filter);
    if (!call)
        return false;
    struct prmi_lane *lane = call->lane;
    if (lane->picked >= lane->ran && !has_current_plan(call)) {
        /* It keeps its turn. */
        DL_DELETE(order->listed, lane);
        DL_PREPEND(order->listed, lane);
        prmi_pending_replan(call);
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

static inline struct prmi_pending *begin(struct prmi_lane *lane, bool is_owed)
{
    is_owed &= lane->ring.head >= lane->excused;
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
                               struct prmi_next *next)
{
    for (struct prmi_step *step; (step = find_step(order, filter));) {
        enum prmi_work work = PRMI_WORK_NONE;
        if (step->kind == PRMI_STEP_RETIRE) {
            next->motion = prmi_motion_of(PRMI_IN_DESTRUCTOR, step->session->uuid, 0, 0);
            next->object = prmi_session_retire(step->session);
            work = PRMI_WORK_RETIRE;
        } else if (step->kind == PRMI_STEP_END) {
            next->ending = step->ending;
            work = step->within == filter->within ? PRMI_WORK_END : PRMI_WORK_NONE;
        } else if (step->lane->is_running) {
            return PRMI_WORK_NONE; /* on another thread */
        } else if (step->first++ == step->lane->ran && step->lane->ran < step->lane->ring.tail) {
            next->call = begin(step->lane, true);
            work = PRMI_WORK_CALL;
        }
        order->taken += step->kind != PRMI_STEP_END;
        if (--step->count == 0)
            remove_step(order, step);
        if (work != PRMI_WORK_NONE)
            return work;
    }
    next->call = find_early(order, filter);
    return next->call ? PRMI_WORK_CALL : PRMI_WORK_NONE;
}
