/* Reads a reply: for whoever waits, or on the loop if nobody wants it any more. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocols/simple/client.h"
#include "protocols/simple/frame.h"
#include "sidl/runtime/loop.h"

/* How long the end of the process waits for unwanted replies. */
static const double SECONDS_AT_EXIT = 5;

struct unwanted {
    struct sidl_watch watch;
    unsigned char length[SIDLX_LENGTH_SIZE];
    size_t received;
};

/* The loop's lock guards these. */
static size_t unwanted_count;
static pid_t reading_process;

bool sidlx_exchange_read(struct sidlx_exchange *exchange, bool wait, sidl_BaseInterface *ex)
{
    struct sidl_buffer *frame = &exchange->frame;
    if (!sidlx_frame_read(&exchange->link, frame, SIDLX_LENGTH_SIZE, wait, ex) ||
        !sidlx_frame_is_allowed(sidlx_frame_size(frame->data), ex) ||
        !sidlx_frame_read(&exchange->link, frame, SIZE_MAX, wait, ex))
        return false;
    sidlx_link_close(&exchange->link);
    return true;
}

static void add_bytes(struct unwanted *reply, const unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count && reply->received + i < sizeof reply->length; i++)
        reply->length[reply->received + i] = bytes[i];
    reply->received += count;
}

/* Reads what has come; true if nothing more will. */
static bool discard(struct unwanted *reply)
{
    unsigned char bytes[16384];
    const ssize_t count = recv(reply->watch.descriptor, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count <= 0)
        return count == 0 || (errno != EAGAIN && errno != EINTR);
    add_bytes(reply, bytes, (size_t)count);
    return reply->received >= sizeof reply->length && reply->received >= sidlx_frame_size(reply->length);
}

static void on_ready(struct sidl_watch *watch, SIDL_UNUSED uint32_t events)
{
    struct unwanted *reply = SIDL_OWNER_OF(watch, struct unwanted, watch);
    if (!discard(reply))
        return;
    sidl_watch_stop(watch);
    close(watch->descriptor);
    free(reply);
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

/* Takes the link's descriptor, unless the reply is over or cannot be watched. */
static void read_in_background(struct sidlx_exchange *exchange)
{
    struct unwanted *reply = calloc(1, sizeof *reply);
    if (!reply)
        return;
    reply->watch = (struct sidl_watch){.ready = on_ready, .descriptor = exchange->link.descriptor};
    add_bytes(reply, exchange->frame.data, exchange->frame.size);
    if (discard(reply)) {
        free(reply);
        return;
    }
    sidl_loop_lock();
    if (sidl_watch_start(&reply->watch, EPOLLIN)) {
        exchange->link.descriptor = -1;
        unwanted_count++;
        if (!reading_process && atexit(finish_at_exit) == 0)
            reading_process = getpid();
        sidl_loop_hand_over();
    } else {
        free(reply);
    }
    sidl_loop_unlock();
}

void sidlx_exchange_free(struct sidlx_exchange *exchange)
{
    const struct sidl_buffer *frame = &exchange->frame;
    const bool over = frame->size >= SIDLX_LENGTH_SIZE && frame->size >= sidlx_frame_size(frame->data);
    if (exchange->link.descriptor >= 0 && !over)
        read_in_background(exchange);
    sidlx_link_close(&exchange->link);
    sidl_buffer_free(&exchange->frame);
    free(exchange->target.url);
    free(exchange->method);
    *exchange = (struct sidlx_exchange){.link.descriptor = -1};
}
