/* An ordinary call in its client: the window, the waits, and what can go wrong. */
#include "protocols/native/calls_client.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "protocols/native/native.h"
#include "sidl/runtime/codec.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/settings.h"
#include "sidl/runtime/upcalls.h"

struct call_target *call_target_create(const char *url, const char *type, sidl_BaseInterface *ex)
{
    const size_t scheme = strlen(NATIVE_SCHEME);
    if (!url || strncmp(url, NATIVE_SCHEME, scheme) != 0 ||
        !memchr(url + scheme, ':', strcspn(url + scheme, "/"))) {
        sidl_raise(ex, "sidl.rmi.MalformedURLException", "'%s' does not have the form prmi://host:port/id.",
                   url ? url : "");
        return NULL;
    }
    if (sidl_settings()->error) {
        sidl_raise(ex, "sidl.PreViolation", "%s", sidl_settings()->error);
        return NULL;
    }
    const size_t url_size = strlen(url) + 1;
    const size_t length = scheme + strcspn(url + scheme, "/");
    struct call_target *target = calloc(1, sizeof *target + url_size + strlen(type) + 1);
    if (target)
        target->connection = call_connect(url, length);
    if (!target || !target->connection) {
        free(target);
        sidl_raise_memory(ex, "a connection");
        return NULL;
    }
    target->users = 1;
    target->url = memcpy(target + 1, url, url_size);
    target->type = memcpy(target->url + url_size, type, strlen(type) + 1);
    target->id = target->url + length + (url[length] == '/');
    target->seconds = INFINITY;
    return target;
}

void call_target_release(struct call_target *target)
{
    if (!target || --target->users > 0)
        return;
    if (target->failed)
        call_release(target->failed);
    call_disconnect(target->connection);
    free(target);
}

struct call *call_create(struct call_target *target, enum call_kind kind, const char *method)
{
    const size_t size = strlen(method) + 1;
    struct call *call = malloc(sizeof *call + size);
    if (!call)
        return NULL;
    *call = (struct call){.target = target, .number = sidl_new_call_id(), .kind = kind, .users = 1};
    memcpy(call->method, method, size);
    target->users++;
    call_message_begin(&call->request);
    sidl_put_text(&call->request, kind == CALL_CREATE ? target->type : target->id);
    sidl_put_block(&call->request, method, size);
    return call;
}

void call_release(struct call *call)
{
    if (--call->users > 0)
        return;
    call_target_release(call->target);
    sidl_buffer_free(&call->request);
    sidl_buffer_free(&call->intake.payload);
    free(call);
}

static void raise_loss(const struct call_target *target, const char *method, sidl_BaseInterface *ex)
{
    const struct call_connection *connection = target->connection;
    sidl_raise(ex, sidl_loss_class(connection->loss), "%s.%s: %s the server at %s: %s", target->type, method,
               connection->process ? "lost" : "cannot reach", connection->url, connection->why);
}

static bool check_not_timed_out(const struct call_target *target, const char *method, sidl_BaseInterface *ex)
{
    if (target->timed_out)
        sidl_raise(
            ex, "sidl.rmi.TimeOutException",
            "%s.%s: the server of %s did not answer within the proxy's time limit. A call that was sent may "
            "still run. The proxy is broken: release it and connect again.",
            target->type, method, target->url);
    return !target->timed_out;
}

/* One wait of a user's thread. */
struct watch {
    struct call_target *target;
    const struct call *call;
    const char *method, *awaited;
};

static void report_stall(void *context, double seconds)
{
    const struct watch *watch = context;
    fprintf(stderr, "prmi: %s has waited %.0f s in %s.%s for %s %s\n", program_invocation_short_name, seconds,
            watch->target->type, watch->method, watch->awaited, watch->target->url);
}

static bool await(bool (*done)(void *context), struct watch *watch, uint64_t number, sidl_BaseInterface *ex)
{
    struct call_target *target = watch->target;
    const struct sidl_wait wait = {
        .done = done, .stalled = report_stall, .context = watch, .call = number, .seconds = target->seconds};
    if (!target->timed_out && sidl_upcalls_loaded()->wait(&wait))
        return true;
    target->timed_out = true;
    return check_not_timed_out(target, watch->method, ex);
}

static bool is_over(void *context)
{
    return ((const struct watch *)context)->call->state > CALL_SENT;
}

/* An empty window admits any call. */
static bool has_room(const struct call *call)
{
    const struct sidl_settings *settings = sidl_settings();
    return call->window->calls == 0 || (call->window->calls < settings->window_calls &&
                                        call->window->bytes + call->charge <= settings->window_bytes);
}

static bool has_no_oneways(void *context)
{
    return ((const struct watch *)context)->target->oneways == 0;
}

static bool await_oneways(struct call_target *target, const char *method, sidl_BaseInterface *ex)
{
    struct watch watch = {.target = target, .method = method, .awaited = "its oneway calls to run at"};
    return has_no_oneways(&watch) || await(has_no_oneways, &watch, 0, ex);
}

static bool enter_window(struct call *call, sidl_BaseInterface *ex)
{
    struct call_connection *connection = call->target->connection;
    uint32_t depth;
    const struct sidl_waiter *waiter = sidl_cause_find(0, connection->process, true, &depth);
    call->window = waiter ? &connection->callbacks : &connection->window;
    call->charge = call->request.size;
    /* The oldest call holds up the others, and may itself be waiting for a callback. */
    while (!has_room(call)) {
        struct call *oldest = connection->calls;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed call has left the list */
        while (oldest->window != call->window)
            oldest = oldest->next;
        oldest->users++;
        struct watch watch = {call->target, oldest, call->method, "earlier calls to run at"};
        const bool over = await(is_over, &watch, oldest->number, ex);
        call_release(oldest);
        if (!over)
            return false;
    }
    return true;
}

bool call_start(struct call *call, bool synchronous, sidl_BaseInterface *ex)
{
    const struct call_target *target = call->target;
    const size_t without_chain = call->request.size;
    sidl_chain_put(&call->request, false);
    const size_t limit = sidl_settings()->max_header_bytes;
    if (!call->request.failed && call_payload_size(&call->request) > limit) {
        sidl_raise(
            ex, "sidl.rmi.ProtocolException",
            "%s.%s: the arguments have %zu bytes, and the limit is %zu. Raise PRMI_MAX_HEADER_BYTES on both "
            "sides, or pass parallel arrays in a collective call.",
            target->type, call->method, call_payload_size(&call->request), limit);
        return false;
    }
    if (!check_not_timed_out(target, call->method, ex) || (!synchronous && !enter_window(call, ex)))
        return false;
    if (!target->connection->channel)
        raise_loss(target, call->method, ex);
    else if (!call_transmit(call, (uint32_t)(call->request.size - without_chain)))
        sidl_raise_memory(ex, "a call");
    else if (!synchronous)
        sidl_channel_settle();
    return !*ex;
}

bool call_test(struct call *call)
{
    struct watch watch = {call->target, call, call->method, "the reply from"};
    const struct sidl_wait wait = {
        .done = is_over, .stalled = report_stall, .context = &watch, .call = call->number};
    return call->target->timed_out || sidl_upcalls_loaded()->wait(&wait);
}

bool call_wait(struct call *call, sidl_BaseInterface *ex)
{
    struct watch watch = {call->target, call, call->method, "the reply from"};
    return (is_over(&watch) && !call->target->timed_out) || await(is_over, &watch, call->number, ex);
}

bool call_check(const struct call_target *target, const struct call *call, sidl_BaseInterface *ex)
{
    static const char *const classes[CALL_KIND_COUNT] = {[CALL_NO_OBJECT] =
                                                             "sidl.rmi.ObjectDoesNotExistException",
                                                         [CALL_REFUSED] = "sidl.rmi.ProtocolException",
                                                         [CALL_SERVER_ENDED] = "sidl.prmi.PeerLostException"};
    const struct sidl_buffer *text = &call->intake.payload;
    if (call->state == CALL_LOST)
        raise_loss(target, call->method, ex);
    else if (classes[call->outcome])
        sidl_raise(ex, classes[call->outcome], "%s.%s at %s: %.*s.", target->type, call->method, target->url,
                   (int)(text->size < CALL_TEXT_SIZE ? text->size : CALL_TEXT_SIZE),
                   text->data ? (const char *)text->data : "");
    return !*ex;
}

void call_target_flush(struct call_target *target, sidl_BaseInterface *ex)
{
    struct call *failed = await_oneways(target, "(flush)", ex) ? target->failed : NULL;
    if (!failed)
        return;
    target->failed = NULL;
    if (call_check(target, failed, ex)) {
        sidl_loop_unlock();
        *ex = sidl_exception_decode(failed->intake.payload.data, failed->intake.payload.size);
        sidl_loop_lock();
    }
    call_release(failed);
}
