/* The end of an adapted channel that is called. It can only answer, so it holds a fetch back until it has
 * something to say, and it learns of a lost opener by watching. */
#include "sidl/runtime/adapter/adapter.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <utlist.h>

#include "sidl/runtime/adapter/stream.h"
#include "sidl/runtime/base/process.h"
#include "sidl/runtime/base/settings.h"
#include "sidl_BaseClass.h"
#include "sidl_dynamic.h"
#include "sidl_rmi_InstanceRegistry.h"

static const double WATCH_SECONDS = 0.25;
/* A server that shuts down waits for the calls that are running. */
static const double LONGEST_HOLD_SECONDS = 0.5;
/* A server that takes one call at a time keeps the opener's next message out for as long as it holds. */
static const double SHORTEST_BLIND_HOLD_SECONDS = 1e-3, LONGEST_BLIND_HOLD_SECONDS = 0.1;

struct session {
    struct sidl_stream stream;
    uint64_t token;
    struct sidl_greeting opener;
    struct sidl_nap hold;
    double heard, active; /* when the opener last called; when a message last went either way */
    bool listed;
    struct session *prev, *next;
};

static void watch_openers(struct sidl_timer *timer);

static struct {
    struct session *sessions;
    size_t count;
    struct sidl_timer watch;
    bool concurrent; /* the protocol's server has taken a call while it held another */
    /* A channel outlives the object that it was opened on, and must not keep that alive. So the opener goes
     * on to call this one, which does nothing else and is never released. */
    pthread_once_t once;
    char *channel_object_id;
    void *channel_object;
} server = {.watch.fire = watch_openers, .once = PTHREAD_ONCE_INIT};

static void create_channel_object(void)
{
    sidl_BaseInterface ignored = NULL;
    server.channel_object = sidl_BaseClass__create(&ignored);
    server.channel_object_id =
        server.channel_object ? sidl_rmi_InstanceRegistry_registerInstance(server.channel_object, &ignored)
                              : NULL;
    sidl_release(ignored);
}

static void forget(struct session *session)
{
    if (!session->listed)
        return;
    session->listed = false;
    DL_DELETE(server.sessions, session);
    if (--server.count == 0)
        sidl_timer_stop(&server.watch);
    sidl_stream_release(&session->stream);
}

static void watch_opener(struct session *session, double now)
{
    const struct sidl_greeting *opener = &session->opener;
    const double silence = now - session->heard;
    if (silence < WATCH_SECONDS)
        return;
    if (opener->place != 0) {
        const uint64_t birth = sidl_process_birth((long)opener->pid);
        if (birth != opener->birth && birth != SIDL_BIRTH_UNKNOWN)
            sidl_stream_fail(&session->stream, SIDL_LOSS_CLOSED, "its process has ended");
    } else if (opener->threaded && silence > sidl_settings()->vanish_seconds + LONGEST_HOLD_SECONDS) {
        sidl_stream_fail(&session->stream, SIDL_LOSS_CLOSED,
                         "it has been silent for %g s (PRMI_VANISH_SECONDS)",
                         sidl_settings()->vanish_seconds);
    }
}

static void watch_openers(struct sidl_timer *timer)
{
    const double now = sidl_now();
    /* If this process was stopped, the silence was its own. */
    const bool slept = now - timer->due > 1;
    sidl_timer_start(timer, WATCH_SECONDS);
    struct session *session;
    struct session *next;
    DL_FOREACH_SAFE (server.sessions, session, next) {
        if (slept)
            session->heard = now;
        watch_opener(session, now);
        if (session->stream.failed || (sidl_stream_is_spent(&session->stream) && !session->stream.in_flight))
            forget(session);
    }
}

static void note_change(struct sidl_stream *stream)
{
    sidl_nap_end(&SIDL_OWNER_OF(stream, struct session, stream)->hold);
}

static void destroy(struct sidl_stream *stream)
{
    free(SIDL_OWNER_OF(stream, struct session, stream));
}

/* NULL, or why there will be no session. */
static const char *open_session(struct sidl_reader from, uint64_t *token)
{
    struct sidl_greeting opener;
    sidl_get(&from, &opener, sizeof opener);
    if (from.failed || opener.pid > INT32_MAX)
        return "the greeting was damaged";
    if (server.count >= sidl_settings()->max_connections)
        return "it has too many connections (PRMI_MAX_CONNECTIONS)";
    struct session *session = calloc(1, sizeof *session);
    if (!session || getrandom(token, sizeof *token, 0) != sizeof *token) {
        free(session);
        return "it has no memory for another connection";
    }
    if (opener.place != sidl_place("pid") || opener.birth == 0 || opener.birth == SIDL_BIRTH_UNKNOWN)
        opener.place = 0;
    sidl_stream_init(&session->stream, note_change, destroy);
    session->stream.channel.asynchronous = opener.threaded;
    session->token = *token;
    session->opener = opener;
    session->heard = session->active = sidl_now();
    session->listed = true;
    session->stream.users++;
    DL_PREPEND(server.sessions, session);
    if (server.count++ == 0)
        sidl_timer_start(&server.watch, WATCH_SECONDS);
    if (sidl_channel_accept((enum sidl_service)opener.service, &session->stream.channel))
        return NULL;
    session->stream.users--;
    forget(session);
    return "it serves no collective calls: link it with libprmi, and start the library";
}

static struct sidl_char__array *refusal(const char *why)
{
    return sidl_packet_create((struct sidl_packet_head){.flags = SIDL_PACKET_REFUSED}, why, strlen(why));
}

static struct sidl_char__array *answer_greeting(struct sidl_reader from)
{
    struct sidl_packet_head head = {.flags = SIDL_PACKET_OPEN};
    sidl_loop_lock();
    const char *why_not = open_session(from, &head.token);
    sidl_loop_unlock();
    if (why_not)
        return refusal(why_not);
    pthread_once(&server.once, create_channel_object);
    return sidl_packet_create(head, server.channel_object_id,
                              server.channel_object_id ? strlen(server.channel_object_id) : 0);
}

static struct sidl_char__array *answer_fetch(struct session *session, bool may_hold)
{
    struct sidl_stream *stream = &session->stream;
    sidl_stream_confirm(stream);
    if (may_hold && !stream->queue && !sidl_stream_is_spent(stream) && !session->hold.napping) {
        const double idle = session->heard - session->active;
        sidl_nap_take(&session->hold, server.concurrent ? LONGEST_HOLD_SECONDS
                                                        : fmin(fmax(idle / 4, SHORTEST_BLIND_HOLD_SECONDS),
                                                               LONGEST_BLIND_HOLD_SECONDS));
        session->heard = sidl_now();
    }
    if (stream->queue)
        session->active = session->heard;
    return sidl_stream_pack(stream, (struct sidl_packet_head){0});
}

static struct sidl_char__array *answer_packet(struct sidl_packet_head head, struct sidl_reader bytes)
{
    struct session *session;
    DL_SEARCH_SCALAR(server.sessions, session, token, head.token);
    /* Only a fetch is told of the end, which must not overtake the last message. */
    if (!session)
        return sidl_packet_create(
            (struct sidl_packet_head){.flags = head.flags & SIDL_PACKET_FETCH ? SIDL_PACKET_END : 0}, NULL,
            0);
    struct sidl_stream *stream = &session->stream;
    stream->users++;
    session->heard = sidl_now();
    if (bytes.left > 0)
        session->active = session->heard;
    server.concurrent |= session->hold.napping;
    sidl_stream_deliver(stream, bytes);
    if (head.flags & SIDL_PACKET_END) {
        sidl_stream_fail(stream, SIDL_LOSS_CLOSED, "it closed the connection");
        forget(session);
    }
    struct sidl_char__array *answer = head.flags & SIDL_PACKET_FETCH
                                          ? answer_fetch(session, head.flags & SIDL_PACKET_HOLD)
                                          : sidl_packet_create((struct sidl_packet_head){0}, NULL, 0);
    sidl_stream_release(stream);
    return answer;
}

static struct sidl_char__array *answer(const struct sidl_char__array *packet)
{
    struct sidl_packet_head head;
    struct sidl_reader rest;
    if (!sidl_packet_open(packet, &head, &rest))
        return refusal("it runs another version of prmi, or has another byte order");
    if (head.flags & SIDL_PACKET_OPEN)
        return answer_greeting(rest);
    sidl_loop_lock();
    struct sidl_char__array *answered = answer_packet(head, rest);
    sidl_loop_unlock();
    return answered;
}

void sidl_adapter_exec(sidl_rmi_Call call, sidl_rmi_Return reply, sidl_BaseInterface *ex)
{
    struct sidl_char__array *packet = NULL;
    sidl_rmi_Call_unpackCharArray(call, SIDL_PACKET_KEY, &packet, sidl_column_major_order, 1, FALSE, ex);
    /* The server may cancel its threads, which must not end with the lock or in a nap. */
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    struct sidl_char__array *answered = *ex ? NULL : answer(packet);
    pthread_setcancelstate(cancellable, NULL);
    sidl_char__array_deleteRef(packet);
    if (answered)
        sidl_rmi_Return_packCharArray(reply, "_retval", answered, sidl_column_major_order, 1, FALSE, ex);
    else
        sidl_raise_memory(ex, "a message");
    sidl_char__array_deleteRef(answered);
}
