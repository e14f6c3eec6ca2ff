/* Opens channels. For any URL but prmi://, this is the end of an adapted channel that makes the calls.
 *
 * Where the protocol allows threads, one sends and one fetches, so that neither way waits for the other.
 * Where it does not, users' threads do both in turn while they wait in the loop. */
#include "sidl/runtime/adapter/adapter.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "sidl/runtime/adapter/requester.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl_dynamic.h"
#include "sidl_rmi_ProtocolFactory.h"

static const double SHORTEST_PAUSE_SECONDS = 50e-6, LONGEST_PAUSE_SECONDS = 50e-3;
/* For the last packets of channels that have nothing else left to send. */
static const double CLOSING_SECONDS = 0.25;

struct opener {
    struct sidl_stream stream;
    char *url;
    enum sidl_service service;
    uint64_t token;
    bool greeted;
    struct sidl_timer timer; /* the deadline of connecting; without threads, the next fetch */
    struct sidl_task task;
    enum { UNDECIDED, BY_THREADS, BY_CALLERS } driven;

    struct sidl_nap sender;
    bool fetching;                  /* a thread does, and will tell of any loss after the last message */
    bool ended;                     /* the server has said its last */
    struct sidl_requester *trouble; /* why the sender gave up */

    struct sidl_requester requester; /* the sender's or the callers' */
    bool busy;                       /* a caller is using it */
    double active;                   /* when a message last went either way */
    struct opener *prev, *next;      /* while the requester is at work */
};

/* A handle class that is known to allow threads. Its channels can then open without waiting for a user. */
struct threaded_class {
    struct threaded_class *next;
    char name[];
};

static struct {
    struct opener *working;
    struct threaded_class *threaded;
    bool watching_exit, exiting;
} adapter;

/* A thread that came back to the protocol's code during the exit could find it dismantled. */
static void stop_threads(void)
{
    if (!sidl_loop_lock_at_exit())
        return;
    adapter.exiting = true;
    sidl_loop_unlock();
}

static void unlock_for_protocol(const struct opener *opener)
{
    const bool exiting = adapter.exiting && opener->driven == BY_THREADS;
    sidl_loop_unlock();
    if (exiting)
        for (;;)
            pause();
}

static void fail_as(struct opener *opener, const struct sidl_requester *requester)
{
    sidl_stream_fail(&opener->stream, requester->loss, "%s", requester->why);
}

static void start_thread(struct opener *opener, void *(*run)(void *opener))
{
    pthread_t thread;
    const int error = sidl_thread_start(&thread, run, opener);
    if (error) {
        opener->fetching = false;
        sidl_stream_fail(&opener->stream, SIDL_LOSS_RESOURCE, "cannot start a thread: %s", strerror(error));
        return;
    }
    opener->stream.users++;
    pthread_detach(thread);
}

/* The next five start and end with the lock, and give it up meanwhile. */

static bool greet(struct opener *opener)
{
    sidl_loop_unlock();
    const bool greeted = sidl_requester_connect(&opener->requester, opener->url) &&
                         sidl_requester_greet(&opener->requester, &opener->url, opener->service,
                                              opener->driven == BY_THREADS, &opener->token);
    sidl_loop_lock();
    sidl_timer_stop(&opener->timer);
    opener->greeted = greeted;
    opener->active = sidl_now();
    if (!greeted)
        fail_as(opener, &opener->requester);
    return greeted;
}

/* Hands what comes back to the owner. `*moved` is set if that was anything. */
static bool exchange(struct opener *opener, struct sidl_requester *requester, struct sidl_char__array *packet,
                     bool *moved)
{
    struct sidl_answer answer;
    unlock_for_protocol(opener);
    const bool answered = sidl_requester_exchange(requester, packet, &answer);
    sidl_loop_lock();
    *moved = answer.bytes.left > 0;
    sidl_stream_deliver(&opener->stream, answer.bytes);
    opener->ended |= (answer.head.flags & SIDL_PACKET_END) != 0;
    sidl_char__array_deleteRef(answer.packet);
    return answered;
}

static void close_requester(struct opener *opener, struct sidl_requester *requester)
{
    unlock_for_protocol(opener);
    sidl_requester_close(requester);
    sidl_loop_lock();
}

static void retire(struct opener *opener)
{
    close_requester(opener, &opener->requester);
    DL_DELETE(adapter.working, opener);
    sidl_loop_notify();
}

/* Sends the queue's next packet. False once there will be no other. */
static bool send_next(struct opener *opener, uint32_t flags, bool *moved)
{
    struct sidl_stream *stream = &opener->stream;
    struct sidl_char__array *packet =
        sidl_stream_pack(stream, (struct sidl_packet_head){.flags = flags, .token = opener->token});
    const bool last = sidl_stream_is_spent(stream);
    if (!exchange(opener, &opener->requester, packet, moved)) {
        opener->trouble = &opener->requester;
        if (!opener->fetching)
            fail_as(opener, opener->trouble);
        return false;
    }
    sidl_stream_confirm(stream);
    return !last;
}

static void *fetch_on_thread(void *context)
{
    struct opener *opener = context;
    struct sidl_requester requester = {0};
    sidl_thread_ignore_interrupts();
    bool answered = sidl_requester_connect(&requester, opener->url);
    bool moved = false;
    sidl_loop_lock();
    const struct sidl_packet_head head = {.flags = SIDL_PACKET_FETCH | SIDL_PACKET_HOLD,
                                          .token = opener->token};
    while (answered && !opener->ended && !opener->stream.failed && !opener->stream.closed &&
           (moved || !opener->trouble))
        answered = exchange(opener, &requester, sidl_packet_create(head, NULL, 0), &moved);
    opener->fetching = false;
    if (opener->trouble || !answered)
        fail_as(opener, opener->trouble ? opener->trouble : &requester);
    else if (opener->ended)
        sidl_stream_fail(&opener->stream, SIDL_LOSS_CLOSED, "it closed the connection");
    close_requester(opener, &requester);
    sidl_stream_release(&opener->stream);
    sidl_loop_unlock();
    return NULL;
}

static void *send_on_thread(void *context)
{
    struct opener *opener = context;
    struct sidl_stream *stream = &opener->stream;
    sidl_thread_ignore_interrupts();
    sidl_loop_lock();
    DL_APPEND(adapter.working, opener);
    bool going = greet(opener);
    if (going) {
        opener->fetching = true;
        start_thread(opener, fetch_on_thread);
    }
    while (going) {
        bool moved;
        if (stream->queue || sidl_stream_is_spent(stream))
            going = send_next(opener, 0, &moved);
        else
            sidl_nap_take(&opener->sender, INFINITY);
    }
    retire(opener);
    sidl_stream_release(stream);
    sidl_loop_unlock();
    return NULL;
}

static void give_up_connecting(struct sidl_timer *timer)
{
    sidl_stream_fail(&SIDL_OWNER_OF(timer, struct opener, timer)->stream, SIDL_LOSS_TIMEOUT,
                     "it did not answer within %g s (PRMI_CONNECT_SECONDS)",
                     sidl_settings()->connect_seconds);
}

static void start_threads(struct opener *opener)
{
    if (!adapter.watching_exit) {
        adapter.watching_exit = atexit(stop_threads) == 0;
        /* The library's end needs the threads. */
        if (sidl_upcalls_loaded())
            sidl_upcalls_loaded()->watch_exit();
    }
    opener->driven = BY_THREADS;
    opener->timer.fire = give_up_connecting;
    sidl_timer_start(&opener->timer, sidl_settings()->connect_seconds);
    start_thread(opener, send_on_thread);
}

/* The task is one of the stream's users for as long as callers drive it. */
static void drive_as_caller(struct opener *opener)
{
    struct sidl_stream *stream = &opener->stream;
    bool going = opener->greeted || greet(opener);
    /* What was fetched is confirmed by fetching again, which must not wait for the user's next call. */
    for (bool moved = true; going && (moved || stream->queue || sidl_stream_is_spent(stream));) {
        const bool sent = stream->queue != NULL;
        going = send_next(opener, SIDL_PACKET_FETCH, &moved);
        if (moved || sent)
            opener->active = sidl_now();
        if (opener->ended)
            sidl_stream_fail(stream, SIDL_LOSS_CLOSED, "it closed the connection");
    }
    if (going) {
        const double idle = sidl_now() - opener->active;
        sidl_timer_start(&opener->timer, fmin(fmax(idle / 8, SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS));
        opener->busy = false;
        return;
    }
    sidl_timer_stop(&opener->timer);
    retire(opener);
    sidl_stream_release(stream);
}

static void fetch_when_a_user_waits(struct sidl_timer *timer)
{
    sidl_task_defer_to_caller(&SIDL_OWNER_OF(timer, struct opener, timer)->task);
}

/* A new string, or NULL if the URL's scheme has no protocol. It runs no user code. */
static char *class_of(const char *url)
{
    sidl_BaseInterface ignored = NULL;
    char *scheme = strndup(url, strcspn(url, ":"));
    char *name = scheme ? sidl_rmi_ProtocolFactory_getProtocol(scheme, &ignored) : NULL;
    free(scheme);
    sidl_release(ignored);
    return name;
}

static bool is_known_to_allow_threads(const char *class_name)
{
    const struct threaded_class *known;
    LL_FOREACH (adapter.threaded, known)
        if (strcmp(known->name, class_name) == 0)
            return true;
    return false;
}

/* Asking a protocol for its traits runs its code, which only a user's thread may do until the answer is
 * known. */
static void decide(struct opener *opener)
{
    char *class_name = class_of(opener->url);
    sidl_loop_unlock();
    const bool allowed = class_name && sidl_protocol_allows_threads(class_name);
    sidl_loop_lock();
    struct threaded_class *known = allowed && !is_known_to_allow_threads(class_name)
                                       ? malloc(sizeof *known + strlen(class_name) + 1)
                                       : NULL;
    if (known) {
        memcpy(known->name, class_name, strlen(class_name) + 1);
        LL_PREPEND(adapter.threaded, known);
    }
    free(class_name);
    if (allowed) {
        start_threads(opener);
        return;
    }
    opener->driven = BY_CALLERS;
    opener->stream.channel.asynchronous = false;
    opener->stream.channel.needs_caller = true;
    opener->timer.fire = fetch_when_a_user_waits;
    DL_APPEND(adapter.working, opener);
}

static void run_task(struct sidl_task *task)
{
    struct opener *opener = SIDL_OWNER_OF(task, struct opener, task);
    opener->busy = true;
    sidl_timer_stop(&opener->timer);
    if (opener->driven == UNDECIDED)
        decide(opener);
    if (opener->driven == BY_CALLERS)
        drive_as_caller(opener);
    else
        sidl_stream_release(&opener->stream);
}

static void note_change(struct sidl_stream *stream)
{
    struct opener *opener = SIDL_OWNER_OF(stream, struct opener, stream);
    if (opener->driven == BY_THREADS)
        sidl_nap_end(&opener->sender);
    else if (!opener->busy)
        sidl_task_defer_to_caller(&opener->task);
}

static void destroy(struct sidl_stream *stream)
{
    struct opener *opener = SIDL_OWNER_OF(stream, struct opener, stream);
    sidl_timer_stop(&opener->timer);
    free(opener->url);
    free(opener);
}

struct sidl_channel *sidl_channel_open(const char *url, enum sidl_service service,
                                       const struct sidl_channel_handler *handler, void *context)
{
    static const char native[] = "prmi://";
    const struct sidl_upcalls *upcalls = sidl_upcalls_loaded();
    if (upcalls && strncmp(url, native, sizeof native - 1) == 0)
        return upcalls->open_channel(url, service, handler, context);
    struct opener *opener = calloc(1, sizeof *opener);
    if (opener)
        opener->url = strdup(url);
    if (!opener || !opener->url) {
        free(opener);
        return NULL;
    }
    sidl_stream_init(&opener->stream, note_change, destroy);
    opener->stream.channel.handler = handler;
    opener->stream.channel.context = context;
    opener->service = service;
    opener->task.run = run_task;
    char *class_name = class_of(url);
    if (class_name && is_known_to_allow_threads(class_name)) {
        start_threads(opener);
    } else {
        opener->stream.users++;
        sidl_task_defer_to_caller(&opener->task);
    }
    free(class_name);
    return &opener->stream.channel;
}

static bool all_have_left(SIDL_UNUSED void *unused)
{
    const struct opener *opener;
    DL_FOREACH (adapter.working, opener)
        if (sidl_stream_is_spent(&opener->stream))
            return false;
    return true;
}

void sidl_channel_drain(double patience)
{
    sidl_backlogs_wait(patience);
    sidl_loop_wait(all_have_left, NULL, fmin(patience, CLOSING_SECONDS));
    sidl_backlogs_wait(patience);
}
