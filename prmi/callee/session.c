/* Sessions and their channels: who is connected, and where each message from a caller goes. */
#include "prmi/callee/state.h"

#include <xxhash.h>

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/object.h"

struct prmi_session *prmi_session_find(const struct prmi_order *order, const unsigned char uuid[])
{
    struct prmi_session *session;
    HASH_FIND(hh, order->sessions, uuid, PRMI_UUID_SIZE, session);
    return session;
}

void prmi_session_release(struct prmi_session *session)
{
    if (--session->references > 0)
        return;
    for (struct prmi_lane *lane = session->lanes, *next; lane; lane = next) {
        next = lane->sibling;
        prmi_lane_free(lane);
    }
    struct prmi_remote_caller *remote = session->remotes;
    HASH_CLEAR(hh, session->remotes);
    for (struct prmi_remote_caller *next; remote; remote = next) {
        next = remote->hh.next;
        free(remote);
    }
    prmi_session_unpin(session, NULL, 0);
    prmi_entries_free(session->entries);
    sidl_buffer_free(&session->loss);
    free(session);
}

struct prmi_lane *prmi_session_lane(struct prmi_session *session, uint8_t number)
{
    struct prmi_lane **place = &session->lanes;
    while (*place && (*place)->number != number)
        place = &(*place)->sibling;
    if (*place || session->is_dropped)
        return *place;
    *place = calloc(1, sizeof **place);
    if (!*place) {
        prmi_session_fail(session, PRMI_FAULT_MEMORY, "the callee has no memory for its calls.");
        return NULL;
    }
    **place = (struct prmi_lane){.session = session, .number = number, .limit = UINT64_MAX};
    return *place;
}

struct prmi_remote_caller *prmi_session_remote(struct prmi_session *session, int32_t rank)
{
    struct prmi_remote_caller *remote = session->remotes;
    if (remote && remote->rank != rank)
        HASH_FIND(hh, session->remotes, &rank, sizeof rank, remote);
    if (remote || !(remote = calloc(1, sizeof *remote)))
        return remote;
    remote->session = session;
    remote->rank = rank;
    HASH_ADD(hh, session->remotes, rank, sizeof rank, remote);
    if (remote->hh.tbl)
        return remote;
    free(remote);
    return NULL;
}

const struct prmi_entry *prmi_session_entry(struct prmi_session *session, uint64_t key)
{
    for (const struct prmi_entry *entry = session->entries; entry; entry = entry->next)
        if (entry->key == key)
            return entry;
    const struct sidl_method *method = prmi_method_by_key(session->type, key);
    return method && !(method->flags & SIDL_METHOD_STATIC) ? prmi_entry_add(&session->entries, method) : NULL;
}

void prmi_session_tell_more(struct prmi_session *session, struct prmi_header header, struct sidl_reader first,
                            struct sidl_reader second)
{
    struct sidl_buffer *message = &session->order->scratch;
    if (session->is_dropped)
        return;
    message->size = 0;
    sidl_put(message, &header, sizeof header);
    sidl_put(message, first.at, first.left);
    sidl_put(message, second.at, second.left);
    const bool failed = message->failed;
    message->failed = false;
    for (int32_t rank = session->dependents.first; rank < session->dependents.end && !failed; rank++) {
        const struct prmi_remote_caller *remote = prmi_session_remote(session, rank);
        if (remote && remote->channel)
            sidl_channel_send(remote->channel, message->data, message->size, NULL);
    }
    if (first.left > 0)
        sidl_buffer_clear(message);
    if (failed)
        prmi_session_fail(session, PRMI_FAULT_MEMORY, "the callee has no memory for its reply.");
}

static void report_loss(struct sidl_task *task)
{
    struct prmi_session *session = SIDL_OWNER_OF(task, struct prmi_session, report_loss);
    /* What is ready here still counts. */
    if (!session->is_dropped)
        prmi_order_flush(session->order);
    if (!session->is_dropped)
        prmi_tree_tell_root(session->order, (struct prmi_record){PRMI_UP_LOST, .flags = session->is_counted},
                            session, prmi_bytes_of(&session->loss));
    prmi_session_release(session);
}

/* Rank 0 hears of it from the loop, so that no caller of this finds its call freed. It needs no memory. */
void prmi_session_lose(struct prmi_session *session, const struct sidl_buffer *faults)
{
    if (session->is_lost || session->is_dropped)
        return;
    session->is_lost = true;
    session->references++;
    sidl_put(&session->loss, faults->data, faults->size);
    session->loss.failed |= faults->failed;
    session->report_loss.run = report_loss;
    sidl_task_defer(&session->report_loss);
}

void prmi_session_count(struct prmi_session *session)
{
    if (session->is_counted || session->is_dropped || session->role == PRMI_TOOL)
        return;
    session->is_counted = true;
    session->target->proxies++;
    session->target->is_deserted = false;
}

void prmi_session_fail(struct prmi_session *session, enum prmi_fault_kind kind, const char *text)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, kind, "%s", text);
    prmi_session_lose(session, &faults);
    sidl_buffer_free(&faults);
}

static void lose_remote(void *context, enum sidl_loss loss, const char *why)
{
    struct prmi_remote_caller *remote = context;
    sidl_channel_close(remote->channel, false);
    remote->channel = NULL;
    remote->has_left = true;
    if (remote->is_leaving)
        return;
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, loss == SIDL_LOSS_CLOSED ? PRMI_FAULT_LOST : prmi_fault_of_loss(loss),
                   "rank %d of the caller's %d was lost to callee rank %d: %s.", remote->rank,
                   remote->session->callers, remote->session->order->rank, why);
    prmi_session_lose(remote->session, &faults);
    sidl_buffer_free(&faults);
}

static void take_farewell(struct prmi_remote_caller *remote, struct sidl_reader faults)
{
    remote->is_leaving = true;
    if (faults.left > 0)
        prmi_session_lose(remote->session,
                          &(struct sidl_buffer){.data = (unsigned char *)faults.at, .size = faults.left});
}

static struct sidl_sink *take_message(void *context, const void *bytes, size_t size, size_t body_size)
{
    struct prmi_remote_caller *remote = context;
    struct prmi_session *session = remote->session;
    const struct sidl_reader message = sidl_reader_of(bytes, size);
    struct sidl_reader rest = message;
    struct prmi_header header;
    sidl_get(&rest, &header, sizeof header);
    struct prmi_lane *lane = prmi_session_lane(session, header.lane);
    struct sidl_sink *sink = NULL;
    if (!lane)
        return NULL;
    session->references++;
    if (header.kind == PRMI_CALL && prmi_among(session->partners, remote->rank))
        prmi_take_header(remote, lane, bytes, size);
    else if (header.kind == PRMI_PIECE)
        sink = prmi_take_piece(remote, lane, message, body_size);
    else if (header.kind == PRMI_INDEPENDENT)
        prmi_take_independent(remote, lane, message);
    else if (header.kind == PRMI_CONFIRM)
        prmi_session_count(session);
    else if (header.kind == PRMI_UNPIN)
        prmi_session_unpin(session, lane, header.sequence);
    else if (header.kind == PRMI_QUERY)
        prmi_lane_post(lane, PRMI_UP_QUERY, 0, header.sequence,
                       sidl_reader_of(&remote->rank, sizeof remote->rank));
    else if (header.kind == PRMI_FAREWELL)
        take_farewell(remote, rest);
    else
        prmi_session_fail(session, PRMI_FAULT_PROTOCOL, "the callee got a message that it does not know.");
    prmi_session_release(session);
    return sink;
}

static bool has_tombstone(const struct prmi_order *order, const unsigned char uuid[])
{
    for (size_t i = 0; i < PRMI_TOMBSTONES && i < order->dropped; i++)
        if (memcmp(&order->tombstones[i], uuid, sizeof *order->tombstones) == 0)
            return true;
    return false;
}

static struct prmi_session *create(struct prmi_order *order, struct prmi_target *target,
                                   const struct prmi_opening *opening)
{
    struct prmi_session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    *session =
        (struct prmi_session){.references = 1,
                              .order = order,
                              .target = target,
                              .type = sidl_object_type(target->object),
                              .role = opening->role,
                              .callers = opening->callers,
                              .cohort = opening->cohort,
                              .partners = prmi_partners(order->rank, order->size, opening->callers),
                              .dependents = prmi_dependents(order->rank, order->size, opening->callers)};
    memcpy(session->uuid, opening->uuid, sizeof session->uuid);
    HASH_ADD(hh, order->sessions, uuid, sizeof session->uuid, session);
    if (!session->hh.tbl) {
        free(session);
        return NULL;
    }
    session->object = sidl_retain(target->object);
    if (session->role == PRMI_GUEST)
        prmi_session_count(session);
    return session;
}

static void welcome(const struct prmi_remote_caller *remote)
{
    const struct prmi_session *session = remote->session;
    const bool is_alone = session->order->size == 1;
    const char *id = session->target->id;
    const struct prmi_welcome welcome = {session->order->id, is_alone ? sidl_process_id() : 0,
                                         id ? XXH3_64bits(id, strlen(id)) : 0, sidl_settings()->window_calls,
                                         sidl_settings()->window_bytes};
    struct sidl_buffer bytes = {0};
    sidl_put(&bytes, &welcome, sizeof welcome);
    if (prmi_among(session->dependents, remote->rank))
        sidl_description_encode(session->type, &bytes);
    prmi_say(remote->channel, (struct prmi_header){.kind = PRMI_WELCOME}, bytes.data,
             bytes.failed ? 0 : bytes.size);
    sidl_buffer_free(&bytes);
}

static void attach(struct prmi_remote_caller *remote, struct sidl_channel *channel,
                   const struct prmi_opening *opening)
{
    static const struct sidl_channel_handler handler = {take_message, lose_remote};
    remote->channel = channel;
    remote->process = opening->process;
    remote->session->is_foreign = channel->foreign;
    channel->handler = &handler;
    channel->context = remote;
    if (!opening->joins)
        welcome(remote);
    while (remote->waiting) {
        struct prmi_outgoing *outgoing = remote->waiting;
        DL_DELETE(remote->waiting, outgoing);
        remote->session->order->unsent--;
        prmi_outgoing_send(outgoing, channel);
    }
}

bool prmi_session_open(struct prmi_order *order, struct prmi_target *target, struct sidl_channel *channel,
                       const struct prmi_opening *opening, struct sidl_buffer *faults)
{
    struct prmi_session *session = prmi_session_find(order, opening->uuid);
    if (prmi_faulty(&order->broken)) {
        sidl_put(faults, order->broken.data, order->broken.size);
        return false;
    }
    if (session ? session->is_dropped : opening->joins || has_tombstone(order, opening->uuid)) {
        prmi_fault_say(faults, PRMI_FAULT_LOST,
                       "callee rank %d has ended this proxy, because one of its ranks was lost.",
                       order->rank);
        return false;
    }
    session = session ? session : create(order, target, opening);
    struct prmi_remote_caller *remote = session ? prmi_session_remote(session, opening->caller) : NULL;
    if (!remote)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "callee rank %d has no memory for another proxy.",
                       order->rank);
    else if (remote->channel || remote->has_left || session->callers != opening->callers ||
             session->target != target)
        prmi_fault_say(faults, PRMI_FAULT_RANK, "caller rank %d has connected twice to callee rank %d.",
                       remote->rank, order->rank);
    else
        attach(remote, channel, opening);
    return !prmi_faulty(faults);
}
