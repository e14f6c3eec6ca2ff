/* Opens sessions, and hands each message from a caller to the state machine that it is for. */
#include "prmi/callee/dispatch/from_callers.h"

#include <xxhash.h>

#include "prmi/callee/departure.h"
#include "prmi/callee/independent.h"
#include "prmi/callee/pending.h"
#include "prmi/callee/records.h"
#include "prmi/callee/session.h"
#include "prmi/callee/waves.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/rmi/described.h"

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
                   remote->session->callers, remote->session->order->tree.rank, why);
    prmi_session_lose(remote->session, &faults);
    sidl_buffer_free(&faults);
}

/* An ordinary proxy has no last call: its session ends with this, or else with its last answer. */
static void take_farewell(struct prmi_remote_caller *remote, struct sidl_reader faults)
{
    remote->is_leaving = true;
    if (faults.left > 0)
        prmi_session_lose(remote->session,
                          &(struct sidl_buffer){.data = (unsigned char *)faults.at, .size = faults.left});
    else if (remote->session->role == PRMI_ORDINARY && remote->session->independent_calls == 0)
        prmi_session_end(remote->session, faults, NULL);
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
    else if (header.kind == PRMI_INDEPENDENT && body_size > 0)
        sink = prmi_whole_gather(header, body_size, prmi_take_independent, remote);
    else if (header.kind == PRMI_INDEPENDENT)
        prmi_take_independent(remote, &(struct prmi_whole){header, .rest = rest});
    else if (header.kind == PRMI_PLANNING)
        sink = prmi_take_planning(lane, false, remote->rank, message, body_size);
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

static bool was_dropped(const struct prmi_order *order, const unsigned char uuid[])
{
    for (size_t i = 0; i < PRMI_DROPPED_IDS && i < order->dropped; i++)
        if (memcmp(&order->dropped_ids[i], uuid, sizeof *order->dropped_ids) == 0)
            return true;
    return false;
}

static struct prmi_session *create(struct prmi_order *order, struct prmi_target *target,
                                   const struct prmi_opening *opening)
{
    struct prmi_session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    *session = (struct prmi_session){
        .references = 1,
        .order = order,
        .target = target,
        .type = sidl_object_type(target->object),
        .role = opening->role,
        .callers = opening->callers,
        .cohort = opening->cohort,
        .partners = prmi_partners(order->tree.rank, order->tree.size, opening->callers),
        .dependents = prmi_dependents(order->tree.rank, order->tree.size, opening->callers)};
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
    const bool is_alone = session->order->tree.size == 1;
    const char *id = session->target->id;
    const struct prmi_welcome welcome = {session->order->tree.id, is_alone ? sidl_process_id() : 0,
                                         id ? XXH3_64bits(id, strlen(id)) : 0, sidl_settings()->window_calls,
                                         sidl_settings()->window_bytes};
    struct sidl_buffer bytes = {0};
    sidl_put(&bytes, &welcome, sizeof welcome);
    if (prmi_among(session->dependents, remote->rank))
        sidl_describe(session->type, &bytes);
    prmi_say(remote->channel, (struct prmi_header){.kind = PRMI_WELCOME}, bytes.data,
             bytes.failed ? 0 : bytes.size);
    sidl_buffer_free(&bytes);
}

static void attach(struct prmi_remote_caller *remote, struct sidl_channel *channel,
                   const struct prmi_opening *opening)
{
    static const struct sidl_channel_handler handler = {take_message, lose_remote};
    remote->channel = channel;
    remote->process = remote->offers.process = opening->process;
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
    if (prmi_faulty(&order->tree.broken)) {
        sidl_put(faults, order->tree.broken.data, order->tree.broken.size);
        return false;
    }
    if (session ? session->is_dropped : opening->joins || was_dropped(order, opening->uuid)) {
        prmi_fault_say(faults, PRMI_FAULT_LOST,
                       "callee rank %d has ended this proxy, because one of its ranks was lost.",
                       order->tree.rank);
        return false;
    }
    session = session ? session : create(order, target, opening);
    struct prmi_remote_caller *remote = session ? prmi_session_remote(session, opening->caller) : NULL;
    if (!remote)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "callee rank %d has no memory for another proxy.",
                       order->tree.rank);
    else if (remote->channel || remote->has_left || session->callers != opening->callers ||
             session->target != target)
        prmi_fault_say(faults, PRMI_FAULT_RANK, "caller rank %d has connected twice to callee rank %d.",
                       remote->rank, order->tree.rank);
    else
        attach(remote, channel, opening);
    return !prmi_faulty(faults);
}
