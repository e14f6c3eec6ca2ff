/* An ordinary call in its client: the window, the waits, and what can go wrong. */
#include "protocols/native/calls_client.h"

#include <stdlib.h>
#include <utlist.h>

#include "protocols/native/calls_server.h"
#include "protocols/native/native.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/callbacks.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/exec.h"

struct call_target *call_target_create(void *handle, const char *url, const char *type,
                                       sidl_BaseInterface *ex)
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
    struct sidl_ledger *ledger = sidl_ledger_create(handle, type, url, ex);
    struct call_target *target = ledger ? malloc(sizeof *target) : NULL;
    const size_t length = scheme + strcspn(url + scheme, "/");
    sidl_loop_lock();
    struct call_connection *connection = target ? call_connect(url, length) : NULL;
    if (!connection)
        sidl_ledger_release(ledger);
    sidl_loop_unlock();
    if (!connection) {
        free(target);
        sidl_raise_memory(ex, "a connection");
        return NULL;
    }
    *target = (struct call_target){1, connection, ledger, ledger->url + length + (url[length] == '/')};
    return target;
}

void call_target_release(struct call_target *target)
{
    if (!target || --target->users > 0)
        return;
    sidl_ledger_release(target->ledger);
    call_disconnect(target->connection);
    free(target);
}

struct call *call_create(struct call_target *target, enum call_kind kind, const char *method)
{
    const size_t size = strlen(method) + 1;
    const size_t mark = method[0] == SIDL_UNCHECKED_MARK;
    struct call *call = malloc(sizeof *call + size);
    if (!call)
        return NULL;
    *call = (struct call){.target = target, .number = sidl_new_call_id(), .kind = kind, .users = 1};
    call->is_chore = sidl_exec_is_quiet(method);
    memcpy(call->method, method + mark, size - mark);
    target->users++;
    call_message_begin(&call->request);
    sidl_put_text(&call->request, kind == CALL_CREATE ? target->ledger->type : target->id);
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
    sidl_raise(ex, sidl_loss_class(connection->loss), "%s.%s: %s the server at %s: %s", target->ledger->type,
               method, connection->process ? "lost" : "cannot reach", connection->url, connection->why);
}

static bool is_over(void *vigil)
{
    return ((const struct call *)((const struct sidl_vigil *)vigil)->subject)->state > CALL_SENT;
}

/* An empty window admits any call. */
static bool has_room(void *context)
{
    const struct call *call = context;
    const struct sidl_settings *settings = sidl_settings();
    return call->window->calls == 0 || (call->window->calls < settings->window_calls &&
                                        call->window->bytes + call->charge <= settings->window_bytes);
}

static bool has_room_or_is_over(void *vigil)
{
    struct call *const *calls = ((const struct sidl_vigil *)vigil)->subject;
    return has_room(calls[0]) || calls[1]->state > CALL_SENT;
}

static bool await_room(struct call *call, sidl_BaseInterface *ex)
{
    const struct sidl_cause *cause = has_room(call) ? NULL : sidl_cause_current();
    if (cause && sidl_chain_has_process(&cause->chain, sidl_process_id())) {
        sidl_callback_overdraw(call->charge, has_room, call);
        return true;
    }
    /* The oldest call holds up the others, and may itself be waiting for a callback. */
    while (!has_room(call)) {
        struct call *oldest = call->target->connection->calls;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed call has left the list */
        while (oldest->window != call->window)
            oldest = oldest->next;
        struct sidl_vigil vigil = {call->target->ledger, has_room_or_is_over, (struct call *[]){call, oldest},
                                   oldest->number,       call->method,        "earlier calls to run at"};
        oldest->users++;
        const bool over = sidl_ledger_await(&vigil, ex);
        call_release(oldest);
        if (!over)
            return false;
    }
    return true;
}

/* A guest's first calls leave before its server has said which process it is. */
static bool may_be_callback(const struct call *call)
{
    const uint64_t process = call->target->connection->process;
    uint32_t depth;
    return sidl_cause_find(0, process, false, &depth) || (process == 0 && depth > 0);
}

/* Has the outcome of the call that this thread runs wait for this one's. False if memory ran out. */
static bool incur_debt(struct call *call, size_t chain_start, bool is_callback)
{
    if (call->is_chore && sidl_exec_adds_count(call->method))
        return sidl_debt_add(&call->creditor);
    if (!is_callback)
        return true;
    struct sidl_reader chain =
        sidl_reader_of(call->request.data + chain_start, call->request.size - chain_start);
    if (call->target->connection->process == 0)
        sidl_chain_get(&chain, &call->causes);
    return sidl_debt_add(&call->creditor);
}

static bool check_size(const struct call *call, sidl_BaseInterface *ex)
{
    const size_t limit = sidl_settings()->max_header_bytes;
    if (call->request.failed)
        sidl_raise_memory(ex, "a call");
    else if (call_payload_size(&call->request) > limit)
        sidl_raise(
            ex, "sidl.rmi.ProtocolException",
            "%s.%s: the arguments have %zu bytes, and the limit is %zu. Raise PRMI_MAX_HEADER_BYTES on both "
            "sides, or pass parallel arrays in a collective call.",
            call->target->ledger->type, call->method, call_payload_size(&call->request), limit);
    return !*ex;
}

static bool start_asynchronous(struct call *call, sidl_BaseInterface *ex)
{
    struct call_connection *connection = call->target->connection;
    struct sidl_ledger *ledger = call->target->ledger;
    const size_t chain_start = call->request.size;
    const bool begins_anew = call->kind == CALL_ONEWAY && !call->is_chore && sidl_oneways_begin_anew();
    const bool is_callback = !begins_anew && may_be_callback(call);
    sidl_chain_put(&call->request, begins_anew);
    sidl_put_u64(&call->request, 0); /* room for the origin */
    if (!call->is_chore) {
        call->window = is_callback ? &connection->callbacks : &connection->window;
        call->charge = call->request.size;
    }
    if (!check_size(call, ex) ||
        (!call->is_chore && !(sidl_ledger_check(ledger, call->method, ex) && await_room(call, ex))))
        return false;
    if (!connection->channel) {
        raise_loss(call->target, call->method, ex);
        return false;
    }
    if (!call->is_chore) {
        call->errand = (struct sidl_errand){
            .number = ++ledger->calls, .method = call->method, .has_ticket = call->kind == CALL_NONBLOCKING};
        sidl_errand_begin(&call->errand, ledger);
        memcpy(call->request.data + call->request.size - sizeof(uint64_t), &ledger->origin.id,
               sizeof(uint64_t));
    }
    if (!incur_debt(call, chain_start, is_callback) ||
        !call_transmit(call, (uint32_t)(call->request.size - chain_start))) {
        sidl_raise_memory(ex, "a call");
        call->errand.is_heard = true;
        call_conclude(call);
        return false;
    }
    sidl_channel_settle();
    return true;
}

bool call_start(struct call *call, sidl_BaseInterface *ex)
{
    if (call->kind == CALL_ONEWAY || call->kind == CALL_NONBLOCKING)
        return start_asynchronous(call, ex);
    const struct call_target *target = call->target;
    const size_t chain_start = call->request.size;
    sidl_chain_put(&call->request, false);
    if (!check_size(call, ex) || !sidl_ledger_check(target->ledger, call->method, ex))
        return false;
    if (!target->connection->channel)
        raise_loss(target, call->method, ex);
    else if (!call_transmit(call, (uint32_t)(call->request.size - chain_start)))
        sidl_raise_memory(ex, "a call");
    else if (!call->is_chore)
        target->ledger->calls++;
    return !*ex;
}

static struct sidl_vigil vigil_for(const struct call *call)
{
    return (struct sidl_vigil){call->target->ledger, is_over,      call,
                               call->number,         call->method, "the reply from"};
}

bool call_test(struct call *call)
{
    struct sidl_vigil vigil = vigil_for(call);
    /* A chore is tested in the middle of another call, where no callback is expected. */
    return call->is_chore ? is_over(&vigil) : sidl_ledger_test(&vigil);
}

bool call_wait(struct call *call, sidl_BaseInterface *ex)
{
    struct sidl_vigil vigil = vigil_for(call);
    const bool has_ended = sidl_ledger_await(&vigil, ex);
    /* The helper thread may have taken the outcomes of this call and of those before it. */
    if (!call->is_chore)
        sidl_orphans_destroy();
    return has_ended;
}

bool call_check(const struct call *call, sidl_BaseInterface *ex)
{
    static const char *const classes[CALL_KIND_COUNT] = {[CALL_NO_OBJECT] =
                                                             "sidl.rmi.ObjectDoesNotExistException",
                                                         [CALL_REFUSED] = "sidl.rmi.ProtocolException",
                                                         [CALL_SERVER_ENDED] = "sidl.prmi.PeerLostException"};
    const struct sidl_ledger *ledger = call->target->ledger;
    const struct sidl_buffer *text = &call->intake.payload;
    if (call->state == CALL_LOST)
        raise_loss(call->target, call->method, ex);
    else if (classes[call->outcome])
        sidl_raise(ex, classes[call->outcome], "%s.%s at %s: %.*s.", ledger->type, call->method, ledger->url,
                   (int)(text->size < CALL_TEXT_SIZE ? text->size : CALL_TEXT_SIZE),
                   text->data ? (const char *)text->data : "");
    return !*ex;
}

void call_conclude(struct call *call)
{
    sidl_BaseInterface thrown = NULL;
    const struct sidl_buffer *payload = &call->intake.payload;
    if (call->errand.ledger && call_check(call, &thrown))
        sidl_errand_end(&call->errand,
                        sidl_reader_of(payload->data, call->outcome == CALL_THROWN ? payload->size : 0),
                        false);
    else if (thrown)
        sidl_errand_fail(&call->errand, thrown,
                         call->state == CALL_LOST || call->outcome == CALL_SERVER_ENDED);
    sidl_release_all_later(&call->held);
    sidl_chain_free(&call->causes);
    sidl_debts_pay(&call->creditor);
}
