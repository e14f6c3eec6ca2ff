/* Reads a reply: for whoever waits, or on the loop if nobody wants it any more. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocols/simple/client.h"
#include "protocols/simple/frame.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl_BaseException.h"

/* How long the end of the process waits for unwanted replies. */
static const double SECONDS_AT_EXIT = 5;

/* Enough of a reply for an exception's class and note. */
enum { KEPT_BYTES = 4096 };

struct unwanted {
    struct sidl_watch watch;
    unsigned char start[KEPT_BYTES];
    size_t received;
    struct sidl_logged_call logged; /* begun if a failure is to be reported */
    char method[];
};

/* The loop's lock guards these. */
static size_t unwanted_count;
static pid_t reading_process;

bool sidlx_exchange_read(struct sidlx_exchange *exchange, bool wait, sidl_BaseInterface *ex)
{
    struct sidl_buffer *frame = &exchange->frame;
    if (!sidlx_frame_read(&exchange->connection, frame, SIDLX_LENGTH_SIZE, wait, ex) ||
        !sidlx_frame_is_allowed(sidlx_frame_size(frame->data), ex) ||
        !sidlx_frame_read(&exchange->connection, frame, SIZE_MAX, wait, ex))
        return false;
    sidlx_connection_close(&exchange->connection);
    return true;
}

void sidlx_target_free(struct sidlx_target *target)
{
    if (target->call_log) {
        sidl_loop_lock();
        sidl_call_log_release(target->call_log);
        sidl_loop_unlock();
    }
    free(target->url);
    *target = (struct sidlx_target){0};
}

void sidlx_exchange_raised(const struct sidlx_exchange *exchange, sidl_BaseInterface *ex)
{
    struct sidl_call_log *call_log = exchange->target.call_log;
    if (call_log && exchange->connection.is_interrupted)
        call_log->is_interrupted = true;
    if (exchange->number > 0)
        sidl_call_log_collect(call_log, ex);
}

void sidlx_exchange_report(const struct sidlx_exchange *exchange, sidl_BaseInterface thrown)
{
    if (!thrown || exchange->number == 0)
        return;
    struct sidl_logged_call logged = {.number = exchange->number, .method = exchange->method};
    struct sidl_buffer report = {0};
    sidl_exception_encode(thrown, &report);
    sidl_loop_lock();
    sidl_logged_call_begin(&logged, exchange->target.call_log);
    if (report.failed)
        sidl_logged_call_fail(&logged, sidl_spare_exception(), false);
    else
        sidl_logged_call_end(&logged, sidl_reader_of(report.data, report.size), false);
    sidl_loop_unlock();
    sidl_buffer_free(&report);
}

static void add_bytes(struct unwanted *reply, const unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count && reply->received + i < sizeof reply->start; i++)
        reply->start[reply->received + i] = bytes[i];
    reply->received += count;
}

static bool is_whole(const struct unwanted *reply)
{
    return reply->received >= SIDLX_LENGTH_SIZE && reply->received >= sidlx_frame_size(reply->start);
}

/* Reads what has come; true if nothing more will. */
static bool discard(struct unwanted *reply)
{
    unsigned char bytes[16384];
    const ssize_t count = recv(reply->watch.descriptor, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count <= 0)
        return count == 0 || (errno != EAGAIN && errno != EINTR);
    add_bytes(reply, bytes, (size_t)count);
    return is_whole(reply);
}

/* The loop may not run a class's own unpackObj, so this has only the class's name, and the note that the
 * state of every sidl.SIDLException begins with. */
static sidl_BaseInterface read_class_and_note(sidl_io_Deserializer from, sidl_BaseInterface *ex)
{
    sidl_bool is_remote = FALSE;
    char *name = NULL;
    char *note = NULL;
    sidl_BaseInterface ignored = NULL;
    sidl_io_Deserializer_unpackBool(from, "_remote", &is_remote, ex);
    if (!*ex)
        sidl_io_Deserializer_unpackString(from, "_class", &name, ex);
    if (!*ex && !is_remote)
        sidl_io_Deserializer_unpackString(from, "_note", &note, &ignored);
    const char *const names[] = {name && !is_remote ? name : "sidl.SIDLException"};
    sidl_BaseException thrown = *ex ? NULL : sidl_stand_in_create(names, 1, ex);
    if (thrown)
        sidl_BaseException_setNote(thrown, note, ex);
    sidl_release(ignored);
    free(name);
    free(note);
    return (sidl_BaseInterface)thrown;
}

/* NULL if the method returned. Runs no user code. */
static sidl_BaseInterface failure_of(struct unwanted *reply)
{
    const struct sidl_buffer frame = {.data = reply->start,
                                      .size = reply->received < KEPT_BYTES ? reply->received : KEPT_BYTES};
    sidl_BaseInterface ex = NULL;
    sidl_bool threw = FALSE;
    char *id = NULL;
    char *method = NULL;
    sidl_io_Deserializer from =
        is_whole(reply) && sidlx_frame_size(reply->start) ? sidl_decoder_create(&ex) : NULL;
    if (from && sidlx_header_get(sidlx_frame_open(&frame, from), "RESP", &id, &method))
        sidl_io_Deserializer_unpackBool(from, "_threw", &threw, &ex);
    else
        sidl_raise(&ex, "sidlx.rmi.UnexpectedCloseException",
                   "%s closed the connection without a whole reply", reply->logged.call_log->url);
    sidl_BaseInterface thrown = threw && !ex ? read_class_and_note(from, &ex) : NULL;
    sidl_release(from);
    sidl_release(thrown ? ex : NULL);
    free(id);
    free(method);
    return thrown ? thrown : ex;
}

static void end_reply(struct unwanted *reply)
{
    struct sidl_call_log *call_log = reply->logged.call_log;
    sidl_BaseInterface thrown = call_log ? failure_of(reply) : NULL;
    if (thrown)
        sidl_logged_call_fail(&reply->logged, thrown, !is_whole(reply));
    else if (call_log)
        sidl_logged_call_end(&reply->logged, (struct sidl_reader){0}, false);
    sidl_call_log_release(call_log);
    free(reply);
}

static void on_ready(struct sidl_watch *watch, SIDL_UNUSED uint32_t events)
{
    struct unwanted *reply = SIDL_OWNER_OF(watch, struct unwanted, watch);
    if (!discard(reply))
        return;
    sidl_watch_stop(watch);
    close(watch->descriptor);
    end_reply(reply);
    unwanted_count--;
}

static bool none_is_left(SIDL_UNUSED void *context)
{
    return unwanted_count == 0;
}

static void finish_at_exit(void)
{
    if (reading_process != getpid() || !sidl_loop_lock_at_exit())
        return;
    sidl_loop_wait(none_is_left, NULL, SECONDS_AT_EXIT);
    sidl_loop_unlock();
}

/* Takes the connection's descriptor, unless the reply is over or cannot be watched. */
static void read_in_background(struct sidlx_exchange *exchange, bool is_reported)
{
    const size_t size = strlen(exchange->method) + 1;
    struct unwanted *reply = calloc(1, sizeof *reply + size);
    if (!reply)
        return;
    reply->watch = (struct sidl_watch){.ready = on_ready, .descriptor = exchange->connection.descriptor};
    reply->logged = (struct sidl_logged_call){.number = exchange->number,
                                              .method = memcpy(reply->method, exchange->method, size)};
    add_bytes(reply, exchange->frame.data, exchange->frame.size);
    const bool is_over = discard(reply);
    sidl_loop_lock();
    if (is_reported) {
        exchange->target.call_log->users++;
        sidl_logged_call_begin(&reply->logged, exchange->target.call_log);
    }
    if (!is_over && sidl_watch_start(&reply->watch, EPOLLIN)) {
        exchange->connection.descriptor = -1;
        unwanted_count++;
        if (!reading_process && atexit(finish_at_exit) == 0)
            reading_process = getpid();
        sidl_loop_hand_over();
    } else {
        end_reply(reply);
    }
    sidl_loop_unlock();
}

void sidlx_exchange_abandon(struct sidlx_exchange *exchange)
{
    read_in_background(exchange, exchange->number > 0);
    sidlx_connection_close(&exchange->connection);
}

void sidlx_exchange_free(struct sidlx_exchange *exchange)
{
    const struct sidl_buffer *frame = &exchange->frame;
    const bool over = frame->size >= SIDLX_LENGTH_SIZE && frame->size >= sidlx_frame_size(frame->data);
    if (exchange->connection.descriptor >= 0 && !over)
        read_in_background(exchange, false);
    sidlx_connection_close(&exchange->connection);
    sidl_buffer_free(&exchange->frame);
    sidlx_target_free(&exchange->target);
    free(exchange->method);
    *exchange = (struct sidlx_exchange){.connection.descriptor = -1};
}
