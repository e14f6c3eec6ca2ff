/* The tree of a cohort's ranks, and the records that go up and down it. Each subtree is a range of ranks, led
 * by its first, so that results merge in rank order. */
#include "prmi/callee/state.h"

static const struct sidl_reader nothing;

static int32_t subtree_width(int32_t leader, int32_t end, int32_t fan_out)
{
    return (end - leader - 1 + fan_out - 1) / fan_out;
}

static void flush_task(struct sidl_task *task)
{
    prmi_order_flush(SIDL_OWNER_OF(task, struct prmi_order, flush));
}

void prmi_order_start(struct prmi_order *order, int32_t rank, int32_t size, int32_t fan_out, uint64_t id)
{
    order->rank = rank;
    order->size = size;
    order->id = id;
    order->batch = 1;
    order->last_loop = UINT64_MAX;
    order->flush.run = flush_task;
    order->parent = (struct prmi_neighbour){order, NULL, PRMI_NO_RANK};
    order->is_joined = rank == 0;
    int32_t leader = 0;
    int32_t end = size;
    while (leader != rank) {
        const int32_t width = subtree_width(leader, end, fan_out);
        order->parent.rank = leader;
        leader += 1 + (rank - leader - 1) / width * width;
        end = leader + width < end ? leader + width : end;
    }
    order->end = end;
    for (int32_t child = rank + 1; child < end; child += subtree_width(rank, end, fan_out))
        order->children[order->child_count++] = (struct prmi_neighbour){order, NULL, child};
}

void prmi_tree_post(struct prmi_order *order, struct prmi_record record, const struct prmi_session *session,
                    struct sidl_reader first, struct sidl_reader second)
{
    const bool goes_up = record.kind < PRMI_DOWN_HELLO;
    if (!goes_up && order->child_count == 0)
        return;
    struct sidl_buffer *to = goes_up ? &order->up : &order->down;
    if (session)
        memcpy(record.uuid, session->uuid, sizeof record.uuid);
    record.size = first.left + second.left;
    sidl_put(to, &record, sizeof record);
    sidl_put(to, first.at, first.left);
    sidl_put(to, second.at, second.left);
    sidl_task_defer(&order->flush);
}

bool prmi_tree_reserve(const struct prmi_order *order, struct sidl_buffer *to, size_t size)
{
    const bool had_failed = to->failed;
    const bool has_room = order->size == 1 || sidl_buffer_reserve(to, size);
    to->failed = had_failed;
    return has_room;
}

void prmi_lane_post(const struct prmi_lane *lane, enum prmi_record_kind kind, unsigned flags,
                    uint64_t sequence, struct sidl_reader bytes)
{
    const struct prmi_record record = {(uint8_t)kind, lane->number, (uint8_t)flags, .sequence = sequence};
    if (kind >= PRMI_UP_FAIL && kind <= PRMI_UP_WAITING)
        prmi_tree_tell_root(lane->session->order, record, lane->session, bytes);
    else
        prmi_tree_post(lane->session->order, record, lane->session, bytes, nothing);
}

void prmi_lane_touch(struct prmi_lane *lane)
{
    struct prmi_order *order = lane->session->order;
    if (lane->is_dirty)
        return;
    lane->is_dirty = true;
    lane->session->references++;
    lane->next_dirty = order->dirty;
    order->dirty = lane;
    sidl_task_defer(&order->flush);
}

static void post_cursor(struct prmi_lane *lane, enum prmi_record_kind kind, uint64_t cursor, uint64_t *told)
{
    if (*told < cursor)
        prmi_lane_post(lane, kind, 0, cursor, nothing);
    *told = cursor;
}

static void post_cursors(struct prmi_lane *lane)
{
    if (lane->session->order->rank > 0) {
        post_cursor(lane, PRMI_UP_READY, lane->ready, &lane->told_ready);
        post_cursor(lane, PRMI_UP_RAN, lane->gathered, &lane->told_gathered);
    } else {
        post_cursor(lane, PRMI_DOWN_SETTLED, lane->ring.head, &lane->told_children);
    }
    if (lane->told_callers < lane->ring.head)
        prmi_session_tell(lane->session,
                          (struct prmi_header){PRMI_DONE, lane->number, .sequence = lane->ring.head},
                          nothing);
    lane->told_callers = lane->ring.head;
}

static void send_down(struct prmi_order *order, const void *bytes, size_t size)
{
    for (int32_t i = 0; i < order->child_count; i++)
        if (order->children[i].channel)
            sidl_channel_send(order->children[i].channel, bytes, size, NULL);
}

static void break_because(struct prmi_order *order, enum prmi_fault_kind kind, int32_t rank, const char *why)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, kind, "rank %d of the callee's %d was lost: %s.", rank, order->size, why);
    prmi_order_break(order, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

void prmi_order_starve(struct prmi_order *order)
{
    break_because(order, PRMI_FAULT_LOST, order->rank, "it ran out of memory");
}

void prmi_order_flush(struct prmi_order *order)
{
    while (order->dirty) {
        struct prmi_lane *lane = order->dirty;
        order->dirty = lane->next_dirty;
        lane->is_dirty = false;
        post_cursors(lane);
        prmi_session_release(lane->session);
    }
    sidl_task_cancel(&order->flush);
    if (order->size == 1)
        return;
    const bool failed = order->up.failed || order->down.failed;
    if (order->up.size > 0 && order->parent.channel && !failed)
        sidl_channel_send(order->parent.channel, order->up.data, order->up.size, NULL);
    if (order->down.size > 0 && !failed)
        send_down(order, order->down.data, order->down.size);
    sidl_buffer_clear(&order->up);
    sidl_buffer_clear(&order->down);
    order->up.failed = order->down.failed = false;
    if (failed)
        prmi_order_starve(order);
}

static void raise_to(uint64_t *number, uint64_t least)
{
    *number = least > *number ? least : *number;
}

static void take_last_loop(struct prmi_order *order, uint64_t loop)
{
    if (loop >= order->last_loop)
        return;
    order->last_loop = loop;
    if (order->rank == 0)
        prmi_tree_post(order, (struct prmi_record){PRMI_DOWN_LAST_LOOP, .sequence = loop}, NULL, nothing,
                       nothing);
    order->changes++;
}

static void take_request(struct prmi_order *order, const struct prmi_record *record)
{
    if (record->kind == PRMI_UP_STOP)
        raise_to(&order->stop, record->sequence);
    else if (record->kind == PRMI_UP_INTERRUPT)
        raise_to(&order->interrupt, record->sequence);
    else if (record->kind == PRMI_UP_KEPT_STOP)
        raise_to(&order->kept_stop, record->sequence);
    else if (record->kind == PRMI_UP_LAST_LOOP)
        take_last_loop(order, record->sequence);
    else if (record->sequence == order->rendezvous.number)
        prmi_rendezvous_end(order, true);
    order->changes++;
}

static void take_at_root(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_session *session = prmi_session_find(order, record->uuid);
    struct prmi_lane *lane = session ? prmi_session_lane(session, record->lane) : NULL;
    if (record->kind >= PRMI_UP_STOP && record->kind <= PRMI_UP_DISMISS) {
        take_request(order, record);
    } else if (record->kind == PRMI_UP_LOST && session) {
        if (record->flags)
            prmi_session_count(session);
        prmi_session_end(session, bytes, NULL);
    } else if (record->kind == PRMI_UP_LOST) {
        prmi_order_drop_stranger(order, record->uuid, bytes);
    } else if (lane && record->kind == PRMI_UP_EXCUSE) {
        prmi_take_excuse(lane, record->sequence);
    } else if (lane && record->kind == PRMI_UP_FAIL) {
        prmi_take_failure(lane, record->sequence, bytes);
    } else if (lane && record->kind == PRMI_UP_QUERY) {
        prmi_take_query(lane, record->sequence, bytes);
    } else if (lane) {
        prmi_take_waiting(lane, record->sequence, bytes);
    }
}

void prmi_tree_tell_root(struct prmi_order *order, struct prmi_record record,
                         const struct prmi_session *session, struct sidl_reader bytes)
{
    if (session)
        memcpy(record.uuid, session->uuid, sizeof record.uuid);
    if (order->rank == 0)
        take_at_root(order, &record, bytes);
    else
        prmi_tree_post(order, record, NULL, bytes, nothing);
}

static void take_for_lane(struct prmi_lane *lane, int32_t child, const struct prmi_record *record,
                          struct sidl_reader bytes)
{
    const uint64_t sequence = record->sequence;
    switch (record->kind) {
    case PRMI_UP_DIGEST:
        prmi_take_digest(lane, child, sequence, bytes);
        break;
    case PRMI_UP_READY:
        lane->child_ready[child] = sequence;
        break;
    case PRMI_UP_RESULT:
        prmi_take_result(lane, child, sequence, bytes);
        break;
    case PRMI_UP_RAN:
        lane->child_gathered[child] = sequence;
        break;
    case PRMI_DOWN_PLAN:
        prmi_take_plan_record(lane, sequence, bytes);
        break;
    case PRMI_DOWN_ACCEPT:
        prmi_take_acceptance(lane, sequence);
        break;
    case PRMI_DOWN_VALID_IDS:
        prmi_take_valid_ids(lane, sequence);
        break;
    case PRMI_DOWN_INQUIRY:
        prmi_take_inquiry(lane, sequence);
        break;
    case PRMI_DOWN_EXCUSE:
        prmi_take_excuse(lane, sequence);
        break;
    case PRMI_DOWN_REFUSE:
        if (prmi_ring_has(&lane->ring, sequence))
            prmi_pending_refuse(prmi_lane_at(lane, sequence), bytes);
        break;
    case PRMI_DOWN_OUTCOME:
        prmi_take_outcome(lane, sequence, record->flags, bytes);
        break;
    case PRMI_DOWN_SETTLED:
        prmi_lane_settle(lane, sequence);
        break;
    case PRMI_DOWN_PROBE:
        prmi_take_probe(lane, sequence);
        break;
    default:
        prmi_take_report(lane, sequence, bytes);
    }
    prmi_lane_advance(lane);
}

static void take_for_session(struct prmi_neighbour *from, const struct prmi_record *record,
                             struct sidl_reader bytes)
{
    struct prmi_order *order = from->order;
    struct prmi_session *session = prmi_session_find(order, record->uuid);
    if (!session && record->kind == PRMI_DOWN_DROP)
        prmi_order_bury(order, record->uuid);
    if (!session)
        return;
    session->references++;
    struct prmi_lane *lane = prmi_session_lane(session, record->lane);
    if (record->kind == PRMI_DOWN_DROP)
        prmi_session_drop(session, bytes, record->flags);
    else if (lane)
        take_for_lane(lane, from == &order->parent ? 0 : (int32_t)(from - order->children), record, bytes);
    prmi_session_release(session);
}

static void take_record(struct prmi_neighbour *from, const struct prmi_record *record,
                        struct sidl_reader bytes)
{
    struct prmi_order *order = from->order;
    if (record->kind == PRMI_TREE_BROKEN)
        prmi_order_break(order, bytes);
    else if (record->kind == PRMI_DOWN_HELLO)
        order->is_joined = true;
    else if (record->kind == PRMI_DOWN_STEP)
        prmi_take_step(order, record, bytes);
    else if (record->kind == PRMI_UP_VOTE)
        prmi_take_vote(order, (int32_t)(from - order->children), bytes);
    else if (record->kind == PRMI_DOWN_VERDICT)
        prmi_take_verdict(order, bytes);
    else if (record->kind == PRMI_UP_ATTENDANCE)
        prmi_take_attendance(order, record->sequence, bytes);
    else if (record->kind == PRMI_DOWN_RENDEZVOUS)
        prmi_take_rendezvous(order, record->sequence, record->flags, bytes);
    else if (record->kind == PRMI_DOWN_LAST_LOOP)
        take_last_loop(order, record->sequence);
    else if (record->kind >= PRMI_UP_FAIL && record->kind <= PRMI_UP_WAITING)
        prmi_tree_tell_root(order, *record, NULL, bytes);
    else
        take_for_session(from, record, bytes);
}

static struct sidl_sink *take_message(void *context, const void *header, size_t size,
                                      SIDL_UNUSED size_t body_size)
{
    struct prmi_neighbour *from = context;
    struct prmi_order *order = from->order;
    const bool is_down = from == &order->parent;
    if (is_down && order->is_joined)
        send_down(order, header, size);
    for (struct sidl_reader message = sidl_reader_of(header, size); message.left > 0 && from->channel;) {
        struct prmi_record record;
        sidl_get(&message, &record, sizeof record);
        const void *bytes = sidl_take(&message, record.size);
        if (message.failed || record.kind <= PRMI_UP_HELLO || record.kind > PRMI_TREE_BROKEN ||
            (record.kind != PRMI_TREE_BROKEN && is_down != (record.kind >= PRMI_DOWN_HELLO)))
            break_because(order, PRMI_FAULT_LOST, from->rank, "it sent a damaged message");
        else
            take_record(from, &record, sidl_reader_of(bytes, record.size));
    }
    return NULL;
}

static void lose_neighbour(void *context, enum sidl_loss loss, const char *why)
{
    struct prmi_neighbour *neighbour = context;
    sidl_channel_close(neighbour->channel, false);
    neighbour->channel = NULL;
    if (!neighbour->order->is_ending)
        break_because(neighbour->order,
                      neighbour->order->is_joined ? PRMI_FAULT_LOST : prmi_fault_of_loss(loss),
                      neighbour->rank, why);
}

const struct sidl_channel_handler prmi_tree_handler = {take_message, lose_neighbour};

void prmi_tree_join(struct prmi_order *order, struct sidl_channel *to_parent)
{
    struct prmi_record hello = {PRMI_UP_HELLO, .sequence = (uint64_t)order->rank};
    memcpy(hello.uuid, &order->id, sizeof order->id);
    order->parent.channel = to_parent;
    to_parent->is_unlimited = true;
    sidl_channel_send(to_parent, &hello, sizeof hello, NULL);
}

/* A channel whose child has not said who it is. */
struct stranger {
    struct prmi_order *order;
    struct sidl_channel *channel;
};

static void dismiss(void *context, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    sidl_channel_close(((struct stranger *)context)->channel, false);
    free(context);
}

static struct sidl_sink *take_hello(void *context, const void *header, size_t size,
                                    SIDL_UNUSED size_t body_size)
{
    const struct stranger *stranger = context;
    struct prmi_order *order = stranger->order;
    struct prmi_record hello;
    sidl_get(&(struct sidl_reader){header, size, false}, &hello, sizeof hello);
    for (struct prmi_neighbour *child = order->children; child < order->children + order->child_count;
         child++) {
        if (hello.kind != PRMI_UP_HELLO || hello.sequence != (uint64_t)child->rank || child->channel ||
            memcmp(hello.uuid, &order->id, sizeof order->id) != 0)
            continue;
        child->channel = stranger->channel;
        child->channel->handler = &prmi_tree_handler;
        child->channel->context = child;
        child->channel->is_unlimited = true;
        sidl_channel_send(child->channel, &(struct prmi_record){.kind = PRMI_DOWN_HELLO}, sizeof hello, NULL);
        free(context);
        return NULL;
    }
    dismiss(context, SIDL_LOSS_PROTOCOL, "");
    return NULL;
}

bool prmi_tree_accept(struct prmi_order *order, struct sidl_channel *channel)
{
    static const struct sidl_channel_handler handler = {take_hello, dismiss};
    struct stranger *stranger = malloc(sizeof *stranger);
    if (!stranger)
        return false;
    *stranger = (struct stranger){order, channel};
    channel->handler = &handler;
    channel->context = stranger;
    return true;
}
