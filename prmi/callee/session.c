/* Finds a session's lanes, callers and methods, sends to its callers, and reports its loss. */
#include "prmi/callee/session.h"

#include "prmi/callee/records.h"

struct prmi_session *prmi_session_find(const struct prmi_order *order, const unsigned char uuid[])
{
    struct prmi_session *session = order->sessions;
    if (session && memcmp(session->uuid, uuid, PRMI_UUID_SIZE) != 0)
        HASH_FIND(hh, order->sessions, uuid, PRMI_UUID_SIZE, session);
    return session;
}

struct prmi_lane *prmi_session_seek_lane(struct prmi_session *session, uint8_t number)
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
    **place = (struct prmi_lane){
        .session = session, .number = number, .limit = UINT64_MAX, .advance.run = session->order->advance};
    return *place;
}

struct prmi_remote_caller *prmi_session_seek_remote(struct prmi_session *session, int32_t rank)
{
    struct prmi_remote_caller *remote;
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
    return method && !(method->flags & SIDL_METHOD_STATIC) ? prmi_entry_add(&session->entries, method, false)
                                                           : NULL;
}

static inline void send_to_dependents(struct prmi_session *session, const void *message, size_t size)
{
    for (int32_t rank = session->dependents.first; rank < session->dependents.end; rank++) {
        const struct prmi_remote_caller *remote = prmi_session_remote(session, rank);
        if (remote && remote->channel)
            sidl_channel_send(remote->channel, message, size, NULL);
    }
}

void prmi_session_tell(struct prmi_session *session, struct prmi_header header, struct sidl_reader bytes)
{
    if (session->is_dropped)
        return;
    if (bytes.left == 0) {
        send_to_dependents(session, &header, sizeof header);
        return;
    }
    struct sidl_buffer *scratch = &session->order->scratch;
    scratch->size = 0;
    unsigned char *message = sidl_buffer_extend(scratch, sizeof header + bytes.left);
    if (message) {
        memcpy(message, &header, sizeof header);
        memcpy(message + sizeof header, bytes.at, bytes.left);
        send_to_dependents(session, message, sizeof header + bytes.left);
    }
    sidl_buffer_clear(scratch);
    if (!message)
        prmi_session_fail(session, PRMI_FAULT_MEMORY, "the callee has no memory for its reply.");
}

static void report_loss(struct sidl_task *task)
{
    struct prmi_session *session = SIDL_OWNER_OF(task, struct prmi_session, report_loss);
    /* What is ready here still counts. */
    if (!session->is_dropped)
        prmi_tree_flush(&session->order->tree);
    if (!session->is_dropped)
        prmi_order_post(session->order, (struct prmi_record){PRMI_UP_LOST, .flags = session->is_counted},
                        session, prmi_bytes_of(&session->loss), (struct sidl_reader){0});
    prmi_session_release(session);
}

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
