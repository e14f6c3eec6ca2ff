/* One ordinary call in its server: admitted by the loop, run by the executor, and answered. */
#include <stdlib.h>
#include <utlist.h>

#include "protocols/native/calls.h"
#include "protocols/native/calls_server.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/callbacks.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl_internal_native_Call.h"
#include "sidl_internal_native_Return_Impl.h"

struct sidl_internal_native_Return__data {
    struct sidl_buffer message;
    enum call_kind kind;
};
typedef struct sidl_internal_native_Return__data reply_data;

struct request {
    struct call_intake intake;
    struct sidl_job job;
    struct call_client *client;
    struct call_head head;
    const char *target, *method; /* in the payload */
    void *object;
    sidl_internal_native_Call call;
    sidl_internal_native_Return returned;
    reply_data reply;
    bool is_turned_away;
    struct sidl_creditor creditor; /* of the synchronous calls that came after it */
    struct request *prev, *next;   /* among the queued, and later perhaps among its client's held */
};

static struct request *queued;
static bool is_ending;

/* Most requests come one at a time, so one that is kept saves nearly all allocations. */
static struct request *spare;

static void free_request(struct request *request)
{
    if (!request)
        return;
    sidl_release(request->call);
    sidl_release(request->returned);
    sidl_buffer_free(&request->intake.payload);
    sidl_buffer_free(&request->reply.message);
    free(request);
}

void call_requests_finish(void)
{
    is_ending = false;
    free_request(spare);
    spare = NULL;
}

static struct request *new_request(void)
{
    struct request *request = spare;
    spare = NULL;
    if (request)
        return request;
    request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    sidl_BaseInterface ex = NULL;
    request->call = sidl_internal_native_Call__create(&ex);
    if (!ex)
        request->returned = sidl_internal_native_Return__create(&ex);
    sidl_internal_native_Return__set_data(request->returned, &request->reply);
    if (!ex)
        return request;
    sidl_release(ex);
    free_request(request);
    return NULL;
}

static void end_request(struct request *request)
{
    sidl_release_later(request->object);
    request->object = NULL;
    sidl_chain_free(&request->job.cause.chain);
    call_client_answered(request->client, sizeof *request + request->head.size);
    if (spare) {
        free_request(request);
        return;
    }
    sidl_buffer_clear(&request->intake.payload);
    sidl_buffer_clear(&request->reply.message);
    spare = request;
}

__attribute__((format(printf, 4, 5))) static void refuse(const struct call_client *client, uint64_t number,
                                                         enum call_kind kind, const char *format, ...)
{
    struct sidl_buffer message = {0};
    call_message_begin(&message);
    va_list values;
    va_start(values, format);
    sidl_buffer_vprintf(&message, format, values);
    va_end(values);
    struct call_head head = {.number = number, .kind = kind};
    if (client->channel && !call_message_send(client->channel, head, &message))
        sidl_channel_send(client->channel, &head, sizeof head, NULL);
    sidl_buffer_free(&message);
}

static void send_reply(struct request *request)
{
    const struct call_client *client = request->client;
    reply_data *reply = &request->reply;
    const struct call_head head = {.number = request->head.number, .kind = reply->kind};
    if (request->head.kind == CALL_ONEWAY && reply->kind == CALL_RETURNED)
        call_message_begin(&reply->message);
    if (client->channel && !call_message_send(client->channel, head, &reply->message))
        refuse(client, head.number, CALL_REFUSED, "the server has no memory for the reply");
}

static void throw_back(reply_data *reply, sidl_BaseInterface thrown)
{
    call_message_begin(&reply->message);
    sidl_exception_encode(thrown, &reply->message);
    reply->kind = CALL_THROWN;
}

void impl_sidl_internal_native_Return_throwException(sidl_internal_native_Return self,
                                                     sidl_BaseException ex_to_throw, sidl_BaseInterface *ex)
{
    *ex = NULL;
    throw_back(sidl_internal_native_Return__get_data(self), (sidl_BaseInterface)ex_to_throw);
}

/* The reply is the new object's id. */
static void create(struct request *request, sidl_BaseInterface *ex)
{
    request->object = sidl_create_by_name(request->target, ex);
    char *id = request->object ? sidl_instance_id(request->object) : NULL;
    if (!request->object)
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "the server has no implementation of the class %s.", request->target);
    else if (id && native_expose(id) && sidl_lend(request->client->holder, request->object))
        sidl_io_Serializer_packString((sidl_io_Serializer)request->returned, "id", id, ex);
    else
        sidl_raise_memory(ex, "a new object");
    free(id);
}

static void execute(struct request *request)
{
    sidl_BaseInterface ex = NULL;
    request->reply.kind = CALL_RETURNED;
    call_message_begin(&request->reply.message);
    sidl_encoder_aim((sidl_io_Serializer)request->returned, &request->reply.message, SIDL_DIALECT_NATIVE);
    if (request->head.kind == CALL_CREATE)
        create(request, &ex);
    else
        sidl_exec_for(request->client->holder, request->object, request->method, (sidl_rmi_Call)request->call,
                      (sidl_rmi_Return)request->returned, &ex);
    if (ex)
        throw_back(&request->reply, ex);
    sidl_release(ex);
}

static bool is_callback(const struct request *request)
{
    return sidl_chain_has_process(&request->job.cause.chain, sidl_process_id());
}

static void send_held_reply(struct sidl_cause *cause)
{
    struct request *request = SIDL_OWNER_OF(cause, struct request, job.cause);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): an answered request has left the list */
    DL_DELETE(request->client->held, request);
    send_reply(request);
    sidl_debts_pay(&request->creditor);
    end_request(request);
}

void call_requests_answer_held(struct call_client *client)
{
    while (client->held) {
        struct sidl_cause *cause = &client->held->job.cause;
        sidl_cause_cancel_debts(cause);
        send_held_reply(cause);
    }
}

/* A synchronous call returns after the asynchronous ones that its process made before on that object. But if
 * it is a callback, they may be waiting for it. Without memory it overtakes them. */
static void follow_held(const struct request *request)
{
    const struct sidl_cause *cause = &request->job.cause;
    if (request->head.kind != CALL_REQUEST || is_callback(request))
        return;
    struct request *held;
    DL_FOREACH (request->client->held, held)
        if (sidl_cause_has(cause, held->head.number))
            return;
    DL_FOREACH (request->client->held, held)
        if (held->head.kind != CALL_REQUEST && strcmp(held->target, request->target) == 0)
            sidl_debt_add(&held->creditor);
}

static void turn_away(struct request *request)
{
    if (!request->is_turned_away)
        refuse(request->client, request->head.number, CALL_SERVER_ENDED,
               "the server ended before it ran the call");
    request->is_turned_away = true;
}

/* Once the serve loops are over, only a wait can run it. Calls that begin anew name waits that may have
 * ended. */
static bool is_awaited(const struct request *request)
{
    return sidl_cause_origin(&request->job.cause) ||
           (request->head.kind != CALL_ONEWAY && is_callback(request));
}

void call_requests_turn_away(void)
{
    is_ending = true;
    struct request *request;
    DL_FOREACH (queued, request)
        if (!is_awaited(request))
            turn_away(request);
}

static void run_request(struct sidl_job *job, bool cancelled)
{
    struct request *request = SIDL_OWNER_OF(job, struct request, job);
    sidl_loop_lock();
    DL_DELETE(queued, request);
    if (cancelled)
        turn_away(request);
    /* An object that its client gave up before this call is gone by the time that the call runs. */
    if (!request->is_turned_away)
        call_release_due();
    sidl_cause_enter(&job->cause);
    if (request->client->held && !request->is_turned_away)
        follow_held(request);
    sidl_loop_unlock();
    if (!request->is_turned_away)
        execute(request);
    sidl_cause_leave(&job->cause);
    sidl_release(request->object);
    request->object = NULL;
    sidl_loop_lock();
    if (job->cause.debts && request->client->channel) {
        job->cause.cleared = send_held_reply;
        DL_APPEND(request->client->held, request);
    } else {
        sidl_cause_cancel_debts(&job->cause);
        if (!request->is_turned_away)
            send_reply(request);
        end_request(request);
    }
    sidl_channel_settle();
    sidl_loop_unlock();
}

static bool read_cause(struct sidl_reader *from, const struct call_head *head, struct sidl_cause *cause)
{
    struct sidl_waiter caller = {
        .call = head->number, .process = head->process, .waiting = SIDL_PROCESS_WAITS};
    if (!sidl_chain_get(from, &cause->chain))
        return false;
    if (head->kind == CALL_ONEWAY || head->kind == CALL_NONBLOCKING) {
        caller.origin = sidl_get_u64(from);
        caller.waiting = SIDL_NOBODY_WAITS;
    }
    if (head->kind == CALL_ONEWAY)
        sidl_cause_set_oneway_caller(cause, caller);
    else
        cause->caller = caller;
    return !from->failed;
}

static bool parse(struct request *request)
{
    const struct call_head *head = &request->head;
    struct sidl_reader from = sidl_reader_of(request->intake.payload.data, head->size);
    request->target = sidl_get_text(&from);
    request->method = sidl_get_text(&from);
    if (from.failed || from.left < head->chain_size)
        return false;
    const size_t size = from.left - head->chain_size;
    sidl_decoder_aim((sidl_io_Deserializer)request->call, sidl_take(&from, size), size, SIDL_DIALECT_NATIVE);
    request->job = (struct sidl_job){.run = run_request};
    request->is_turned_away = false;
    return read_cause(&from, head, &request->job.cause);
}

/* Refuses the request unless its target may be reached. */
static bool admit(struct request *request)
{
    const uint64_t number = request->head.number;
    if (!parse(request)) {
        refuse(request->client, number, CALL_REFUSED,
               "the request is damaged, or calls are nested more than %zu deep (PRMI_MAX_DEPTH)",
               sidl_settings()->max_depth);
        return false;
    }
    if (request->head.kind == CALL_CREATE) {
        if (native_class_is_served(request->target))
            return true;
        refuse(request->client, number, CALL_NO_OBJECT,
               "the server does not serve the class %.200s; start `prmi serve` with the library that has it",
               request->target);
        return false;
    }
    request->object = native_is_exposed(request->target) ? sidl_instance_find(request->target) : NULL;
    if (!request->object)
        refuse(request->client, number, CALL_NO_OBJECT,
               "the server has no such object; it was released, or never published or handed out");
    return request->object != NULL;
}

static void request_arrived(struct call_intake *intake, bool whole)
{
    struct request *request = SIDL_OWNER_OF(intake, struct request, intake);
    if (whole && admit(request)) {
        if (request->object && sidl_exec_is_quiet(request->method)) {
            execute(request);
            send_reply(request);
        } else if (is_ending && !is_awaited(request)) {
            turn_away(request);
        } else {
            DL_APPEND(queued, request);
            sidl_upcalls_loaded()->submit(&request->job);
            return;
        }
    }
    end_request(request);
}

struct sidl_sink *call_request_take(struct call_client *client, const struct call_head *head,
                                    const void *header, size_t body_size)
{
    const struct sidl_settings *settings = sidl_settings();
    if (head->size > settings->max_header_bytes) {
        refuse(client, head->number, CALL_REFUSED,
               "the request has more than %zu bytes (PRMI_MAX_HEADER_BYTES)", settings->max_header_bytes);
        return NULL;
    }
    if (client->bytes > settings->max_queued_bytes) {
        refuse(client, head->number, CALL_REFUSED,
               "the server holds more than %zu bytes of this process's calls (PRMI_MAX_QUEUED_BYTES)",
               settings->max_queued_bytes);
        return NULL;
    }
    struct request *request = new_request();
    if (!request || !call_intake_reserve(&request->intake, head)) {
        free_request(request);
        refuse(client, head->number, CALL_REFUSED, "the server has no memory for the request");
        return NULL;
    }
    request->intake.arrived = request_arrived;
    request->client = client;
    request->head = *head;
    client->requests++;
    client->bytes += sizeof *request + head->size;
    return call_intake_start(&request->intake, header, body_size);
}
