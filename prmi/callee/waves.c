/* Sends waves down, gathers reports, and on rank 0 goes from one wave to the next. */
#include "prmi/callee/waves.h"

#include "prmi/callee/records.h"
#include "prmi/callee/session.h"
#include "prmi/target/ranks.h"
#include "prmi/tree/across.h"

/* The ranks take new parts at nearly the same moment, so that asking again soon finds them agreed. */
static const double SETTLING_SECONDS = 10;

static void fail(void *lane, enum prmi_fault_kind kind, const char *text)
{
    prmi_session_fail(((struct prmi_lane *)lane)->session, kind, text);
}

/* A caller that has no channel has been lost, and the session with it. */
static void send_to(struct prmi_lane *lane, bool to_callee, int32_t rank, struct sidl_reader message,
                    struct sidl_source *body)
{
    struct prmi_session *session = lane->session;
    const struct prmi_remote_caller *remote = to_callee ? NULL : prmi_session_remote(session, rank);
    if (to_callee)
        prmi_tree_across(&session->order->tree, rank, session->uuid, message, body);
    else if (remote && remote->channel)
        sidl_channel_send(remote->channel, message.at, message.left, body);
    else if (body)
        body->done(body);
}

static void send_head(void *lane, bool to_callee, int32_t rank, const struct prmi_planning_head *head,
                      struct sidl_source *body)
{
    send_to(lane, to_callee, rank, sidl_reader_of(head, sizeof *head), body);
}

static int32_t count_callers(const struct prmi_lane *lane)
{
    return lane->session->dependents.end - lane->session->dependents.first;
}

/* Sources of reports are numbered in the order of the ranks that they speak for: this rank, its callers, and
 * its children. */
static int32_t count_sources(const struct prmi_lane *lane)
{
    return 1 + count_callers(lane) + lane->session->order->tree.child_count;
}

static void report_to_parent(struct prmi_waves *waves)
{
    struct prmi_planning_head head = waves->head;
    struct sidl_buffer message = {0};
    head.header.mode = PRMI_WAVE_REPORT;
    sidl_put(&message, &head, sizeof head);
    prmi_report_put(&message, &waves->report);
    prmi_report_clear(&waves->report);
    if (message.failed)
        fail(waves->lane, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    else
        send_to(waves->lane, true, waves->lane->session->order->tree.parent.rank, prmi_bytes_of(&message),
                NULL);
    sidl_buffer_free(&message);
}

static void take_report(struct prmi_waves *waves, int32_t source, struct sidl_reader bytes)
{
    struct prmi_lane *lane = waves->lane;
    if (source < 0 || waves->has_reported[source] ||
        !prmi_report_add(&waves->report, bytes,
                         waves->records + (size_t)source * 2 * waves->report.arguments)) {
        fail(lane, PRMI_FAULT_PROTOCOL, "a report on its plan came damaged.");
        return;
    }
    waves->has_reported[source] = true;
    if (--waves->missing > 0)
        return;
    if (lane->session->order->tree.rank > 0)
        report_to_parent(waves);
    else
        prmi_lane_advance_soon(lane);
}

static void take_own_report(void *lane, SIDL_UNUSED const struct prmi_planning_head *head,
                            struct sidl_reader bytes)
{
    take_report(((struct prmi_lane *)lane)->waves, 0, bytes);
}

/* Adds the records of one source to those that come before the next. */
static void count_records(const struct prmi_waves *waves, int32_t source, unsigned char *verdicts,
                          size_t size)
{
    const size_t count = size / sizeof(struct prmi_verdict);
    for (size_t i = 0; i < 2 * count; i++) {
        unsigned char *at = verdicts + i / 2 * sizeof(struct prmi_verdict) + i % 2 * sizeof(int64_t);
        int64_t before;
        memcpy(&before, at, sizeof before);
        before += waves->records[(size_t)source * 2 * count + i];
        memcpy(at, &before, sizeof before);
    }
}

static void pass_on(struct prmi_waves *waves, struct sidl_reader bytes)
{
    struct prmi_lane *lane = waves->lane;
    const struct prmi_session *session = lane->session;
    const int32_t callers = count_callers(lane);
    struct sidl_buffer message = {0};
    sidl_put(&message, &waves->head, sizeof waves->head);
    sidl_put(&message, bytes.at, bytes.left);
    if (message.failed)
        fail(lane, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    for (int32_t source = 1; source < count_sources(lane) && !message.failed && !session->is_dropped;
         source++) {
        if (waves->head.header.mode == PRMI_WAVE_TERMS)
            count_records(waves, source - 1, message.data + sizeof waves->head, bytes.left);
        send_to(lane, source > callers,
                source > callers ? session->order->tree.children[source - callers - 1].rank
                                 : session->dependents.first + source - 1,
                prmi_bytes_of(&message), NULL);
    }
    sidl_buffer_free(&message);
}

/* Gives a reference. NULL if the call has none, or memory ran out. */
static struct prmi_layout *find_layout(struct prmi_lane *lane, const struct prmi_header *header, uint64_t key,
                                       struct prmi_schedule **there)
{
    struct prmi_session *session = lane->session;
    const struct prmi_tree *tree = &session->order->tree;
    const struct prmi_entry *entry = prmi_session_entry(session, key);
    if (!entry || !prmi_ring_has(&lane->ring, header->sequence))
        return NULL;
    const struct prmi_pending *call = prmi_lane_at(lane, header->sequence);
    if (!(header->flags & PRMI_PLANNING_BACK))
        return prmi_layout_create(
            entry->method, (struct prmi_party){true, tree->rank, session->callers, tree->size},
            &(struct prmi_layout_source){&session->target->parts, .grid = prmi_type_grid(session->type)});
    *there = call->returned ? call->plan->there : NULL;
    return call->returned ? prmi_layout_retain(call->returned) : NULL;
}

static void take_first_wave(struct prmi_waves *waves, struct sidl_reader bytes)
{
    static const struct prmi_planner_owner owner = {send_head, take_own_report, fail};
    struct prmi_lane *lane = waves->lane;
    struct prmi_planner_start start = {&owner, lane, waves->head.header, .type = lane->session->type->name};
    struct sidl_reader key = bytes;
    memcpy(&start.proxy, lane->session->uuid, sizeof start.proxy);
    start.layout = find_layout(lane, &start.header, sidl_get_u64(&key), &start.there);
    if (start.layout) {
        size_t order[start.layout->method->count + 1];
        const size_t count =
            prmi_list_laid_out(start.layout->method, start.there ? SIDL_MODE_OUT : SIDL_MODE_IN, order);
        waves->records = calloc((size_t)count_sources(lane) * 2 * count + 1, sizeof *waves->records);
        waves->has_reported = calloc((size_t)count_sources(lane), sizeof *waves->has_reported);
        if (waves->records && waves->has_reported && prmi_report_start(&waves->report, count)) {
            pass_on(waves, bytes);
            waves->planner = lane->session->is_dropped ? NULL : prmi_planner_start(&start);
        }
    }
    if (!waves->planner)
        fail(lane, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    prmi_layout_release(start.layout);
}

static void descend(struct prmi_waves *waves, const struct prmi_planning_head *head, struct sidl_reader bytes)
{
    struct prmi_lane *lane = waves->lane;
    const enum prmi_wave wave = head->header.mode;
    if (wave == PRMI_WAVE_ASK || wave == PRMI_WAVE_END)
        prmi_schedule_release(prmi_lane_end_planning(lane));
    waves->head = *head;
    waves->missing = count_sources(lane);
    prmi_report_clear(&waves->report);
    if (wave == PRMI_WAVE_ASK && head->header.flags && lane->replanned <= head->header.sequence) {
        lane->replanned = head->header.sequence + 1;
        prmi_lane_advance_soon(lane);
    }
    if (wave == PRMI_WAVE_ASK) {
        take_first_wave(waves, bytes);
        return;
    }
    if (waves->planner)
        memset(waves->has_reported, 0, (size_t)count_sources(lane) * sizeof *waves->has_reported);
    pass_on(waves, bytes);
    if (waves->planner)
        prmi_planner_follow(waves->planner, head, bytes, lane->plans);
}

static struct prmi_waves *waves_of(struct prmi_lane *lane)
{
    if (!lane->waves && (lane->waves = calloc(1, sizeof *lane->waves)))
        lane->waves->lane = lane;
    if (!lane->waves)
        fail(lane, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    return lane->waves;
}

/* -1 for a rank that owes this one no report. */
static int32_t find_source(const struct prmi_lane *lane, bool from_callee, int32_t rank)
{
    const struct prmi_session *session = lane->session;
    if (!from_callee)
        return prmi_among(session->dependents, rank) ? 1 + rank - session->dependents.first : -1;
    for (int32_t child = 0; child < session->order->tree.child_count; child++)
        if (session->order->tree.children[child].rank == rank)
            return 1 + count_callers(lane) + child;
    return -1;
}

/* What is about a planning that has ended is dropped. */
struct sidl_sink *prmi_take_planning(struct prmi_lane *lane, bool from_callee, int32_t rank,
                                     struct sidl_reader message, size_t body_size)
{
    struct prmi_waves *waves = lane->session->is_dropped ? NULL : waves_of(lane);
    struct prmi_planning_head head;
    sidl_get(&message, &head, sizeof head);
    const enum prmi_wave wave = head.header.mode;
    if (!waves ||
        (wave != PRMI_WAVE_ASK && (!waves->planner || head.header.version != waves->head.header.version)))
        return NULL;
    if (wave > PRMI_WAVE_REPORT)
        return prmi_planner_take(waves->planner, from_callee, rank, &head, body_size);
    if (wave == PRMI_WAVE_REPORT)
        take_report(waves, find_source(lane, from_callee, rank), message);
    else if (from_callee && rank == lane->session->order->tree.parent.rank)
        descend(waves, &head, message);
    else
        fail(lane, PRMI_FAULT_PROTOCOL, "the callee got a message that it does not know.");
    return NULL;
}

static void ask(struct prmi_waves *waves, struct prmi_header header, uint64_t key)
{
    header.mode = PRMI_WAVE_ASK;
    header.version = waves->head.header.version + 1;
    descend(waves, &(struct prmi_planning_head){.header = header}, sidl_reader_of(&key, sizeof key));
}

void prmi_waves_start(const struct prmi_pending *call, unsigned flags)
{
    struct prmi_waves *waves = waves_of(call->lane);
    if (!waves)
        return;
    waves->may_share = true;
    waves->is_early = call->lane->gathered < call->sequence && call->lane->ready <= call->sequence;
    waves->unsettled_since = 0;
    ask(waves,
        (struct prmi_header){PRMI_PLANNING, call->lane->number, .flags = (uint8_t)flags,
                             .sequence = call->sequence},
        call->entry->key);
}

static void send_next(struct prmi_waves *waves, enum prmi_wave wave, struct sidl_reader bytes)
{
    struct prmi_planning_head head = waves->head;
    head.header.mode = (uint8_t)wave;
    head.round = (uint16_t)(head.round + (wave == PRMI_WAVE_ROUND));
    descend(waves, &head, bytes);
}

static void give_terms(struct prmi_waves *waves, const struct prmi_pending *call, struct sidl_buffer *faults)
{
    const struct prmi_schedule *there =
        waves->head.header.flags & PRMI_PLANNING_BACK ? call->plan->there : NULL;
    waves->verdicts = (struct prmi_verdicts){0};
    if (prmi_verdicts_make(&waves->verdicts, &waves->report, call->entry->method, there,
                           waves->may_share ? waves->lane->plans : NULL, faults))
        send_next(waves, PRMI_WAVE_TERMS, prmi_bytes_of(&waves->verdicts.bytes));
    sidl_buffer_free(&waves->verdicts.bytes);
}

bool prmi_waves_go_on(struct prmi_waves *waves, struct sidl_buffer *faults)
{
    if (waves->missing > 0)
        return false;
    const struct prmi_header header = waves->head.header;
    const struct prmi_pending *call = prmi_lane_at(waves->lane, header.sequence);
    const struct prmi_tidings tidings = waves->report.tidings;
    const bool is_unsettled = header.mode == PRMI_WAVE_ASK && !(header.flags & PRMI_PLANNING_BACK) &&
                              tidings.parts != tidings.other_parts;
    waves->may_share &= !tidings.lacks_plan;
    if (is_unsettled && waves->unsettled_since == 0)
        waves->unsettled_since = sidl_now();
    if (is_unsettled && sidl_now() - waves->unsettled_since > SETTLING_SECONDS)
        prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                       "the callee's ranks have not set the same parts. Call prmi_set_part on all.");
    else if (is_unsettled || tidings.lacks_plan)
        ask(waves, header, call->entry->key);
    else if (prmi_faulty(&waves->report.faults))
        sidl_put(faults, prmi_bytes_of(&waves->report.faults).at, prmi_bytes_of(&waves->report.faults).left);
    else if (header.mode == PRMI_WAVE_ASK)
        give_terms(waves, call, faults);
    else if ((int64_t)waves->head.round < waves->verdicts.rounds)
        send_next(waves, PRMI_WAVE_ROUND, (struct sidl_reader){0});
    else
        return true;
    return prmi_faulty(faults);
}

bool prmi_waves_list_missing(const struct prmi_waves *waves, struct sidl_buffer *callers)
{
    for (int32_t caller = 0; caller < count_callers(waves->lane); caller++)
        if (!waves->has_reported[1 + caller])
            sidl_put_u32(callers, (uint32_t)(waves->lane->session->dependents.first + caller));
    return !waves->has_reported[0];
}

void prmi_waves_give_up(struct prmi_waves *waves)
{
    send_next(waves, PRMI_WAVE_END, (struct sidl_reader){0});
}
