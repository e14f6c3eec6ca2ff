/* Carries a link over TCP, in clear or through TLS. Long runs go straight from and to their owners' memory;
 * the rest is staged. */
#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/tls.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/io/blocks.h"

#include <errno.h>
#include <linux/sockios.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

enum {
    MOST_RUNS = 128,
    BYTES_PER_TURN = 1 << 20,
    LONG_WRITE_BYTES = 128 << 10,
    ARRIVALS_BYTES = 256 << 10,
    SMALL_STAGE_BYTES = 1024,
    UNIT = SIDL_CHUNK_UNIT
};

static const double FIRST_LOOK_SECONDS = 1e-3;
static const double LONGEST_LOOK_SECONDS = 1;

struct tcp {
    struct link *link;
    struct tls *tls; /* or NULL */
    size_t chunk_bytes;
    unsigned char *stage; /* bytes that have left the outbox and not the process */
    size_t stage_from, stage_to;
    size_t unit_bytes;      /* how much of a unit has arrived */
    int write_error;        /* reported only once all that the peer sent has been read */
    int end_bytes;          /* once it is shut: what TCP counts for the end, which is not worth waiting for */
    struct sidl_timer look; /* at whether the last bytes were acknowledged */
    double look_seconds;
    alignas(UNIT) unsigned char unit[UNIT];
    alignas(UNIT) unsigned char small_stage[SMALL_STAGE_BYTES];
};

struct runs {
    struct iovec runs[MOST_RUNS];
    size_t count, bytes;
};

static void add_run(struct runs *runs, const void *start, size_t size)
{
    runs->runs[runs->count++] = (struct iovec){(void *)start, size};
    runs->bytes += size;
}

/* The address of the byte at that offset. */
static const unsigned char *find_byte(const struct runs *runs, size_t offset)
{
    const struct iovec *run = runs->runs;
    while (offset >= run->iov_len)
        offset -= run++->iov_len;
    return (const unsigned char *)run->iov_base + offset;
}

static void clear_stage(struct tcp *tcp)
{
    if (tcp->stage != tcp->small_stage)
        sidl_block_give(tcp->stage);
    tcp->stage = tcp->small_stage;
    tcp->stage_from = 0;
    tcp->stage_to = 0;
}

/* Stages what comes before the next run. Without memory for more, the small stage does. */
static void fill_stage(struct tcp *tcp)
{
    struct outbox *outbox = &tcp->link->outbox;
    const void *at;
    if (outbox_peek(outbox, 0, &at))
        return;
    size_t capacity = smaller(outbox->bytes, tcp->chunk_bytes);
    unsigned char *block = capacity > SMALL_STAGE_BYTES ? sidl_block_take(capacity) : NULL;
    if (block)
        tcp->stage = block;
    else
        capacity = smaller(capacity, SMALL_STAGE_BYTES);
    do
        tcp->stage_to += outbox_fill(outbox, tcp->stage + tcp->stage_to, capacity - tcp->stage_to);
    while (outbox->waiting && tcp->stage_to < capacity && !outbox_peek(outbox, 0, &at));
}

static bool can_send_frames(const struct tcp *tcp)
{
    return (tcp->stage_to > 0 || tcp->link->outbox.waiting) && (!tcp->tls || tls_is_open(tcp->tls));
}

static void gather(struct tcp *tcp, struct runs *runs)
{
    runs->count = 0;
    runs->bytes = 0;
    if (!can_send_frames(tcp))
        return;
    if (tcp->stage_to == 0)
        fill_stage(tcp);
    const size_t in_stage = tcp->stage_to - tcp->stage_from;
    if (in_stage)
        add_run(runs, tcp->stage + tcp->stage_from, in_stage);
    while (runs->count < MOST_RUNS && runs->bytes - in_stage < BYTES_PER_TURN) {
        const void *at;
        const size_t size = outbox_peek(&tcp->link->outbox, runs->bytes - in_stage, &at);
        if (size == 0)
            break;
        add_run(runs, at, smaller(size, BYTES_PER_TURN));
    }
}

static void account_for(struct tcp *tcp, const struct runs *runs, size_t sent)
{
    const size_t in_stage = tcp->stage_to - tcp->stage_from;
    if (sent < in_stage) {
        tcp->stage_from += sent;
        return;
    }
    clear_stage(tcp);
    const size_t in_place = sent - in_stage;
    /* The outbox moves in whole units, so the rest of a broken one is staged. */
    tcp->stage_to = padded(in_place) - in_place;
    if (tcp->stage_to)
        memcpy(tcp->stage, find_byte(runs, sent), tcp->stage_to);
    if (in_place)
        outbox_skip(&tcp->link->outbox, padded(in_place));
}

static bool has_output(const struct tcp *tcp)
{
    return !tcp->write_error && (can_send_frames(tcp) || (tcp->tls && tls_has_output(tcp->tls)));
}

static void watch_socket(struct tcp *tcp)
{
    sidl_watch_start(&tcp->link->socket, has_output(tcp) ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

/* A long write ends in a short segment, which TCP_NODELAY would send at once. Where more of a message
 * follows, the next write can fill it instead. */
static int choose_flags(const struct tcp *tcp, const struct runs *runs)
{
    const struct outgoing *next = tcp->link->outbox.waiting;
    const size_t in_place = runs->bytes - (tcp->stage_to - tcp->stage_from);
    const bool continues = runs->bytes >= LONG_WRITE_BYTES && next && next->sent + in_place < next->size;
    return continues ? MSG_NOSIGNAL | MSG_MORE : MSG_NOSIGNAL;
}

static ssize_t send_runs(struct tcp *tcp, struct runs *runs)
{
    const int socket = tcp->link->socket.descriptor;
    const struct msghdr message = {.msg_iov = runs->runs, .msg_iovlen = runs->count};
    const int flags = choose_flags(tcp, runs);
    if (tcp->tls)
        return tls_send(tcp->tls, &message, flags);
    return runs->count == 1 ? send(socket, runs->runs[0].iov_base, runs->bytes, flags)
                            : sendmsg(socket, &message, flags);
}

static void write_some(struct tcp *tcp)
{
    for (size_t written = 0; has_output(tcp) && written < BYTES_PER_TURN;) {
        struct runs runs;
        gather(tcp, &runs);
        const ssize_t sent = send_runs(tcp, &runs);
        if (sent < 0) {
            tcp->write_error = socket_must_wait(errno) ? 0 : errno;
            break;
        }
        if (sent > 0)
            account_for(tcp, &runs, (size_t)sent);
        if ((size_t)sent < runs.bytes)
            break;
        written += runs.bytes;
    }
    /* Whatever the error was, reading now comes to an end. */
    if (tcp->write_error)
        shutdown(tcp->link->socket.descriptor, SHUT_RDWR);
    watch_socket(tcp);
    sidl_watch_expect();
}

static void flush(struct link *link)
{
    if (link->socket.started)
        write_some(link->carrier_state);
}

/* The rest of a broken unit, then where the owner wants the bytes behind it. False if it names no place. */
static bool scatter(struct tcp *tcp, struct runs *runs)
{
    runs->count = 0;
    runs->bytes = 0;
    if (tcp->unit_bytes)
        add_run(runs, tcp->unit + tcp->unit_bytes, UNIT - tcp->unit_bytes);
    const size_t first = runs->count;
    while (runs->count < MOST_RUNS && runs->bytes < BYTES_PER_TURN) {
        void *at;
        const size_t size = inbox_place(tcp->link, tcp->unit_bytes + runs->bytes, &at);
        if (size == 0)
            break;
        add_run(runs, at, smaller(size, BYTES_PER_TURN));
    }
    return runs->count > first;
}

static ssize_t receive_runs(struct tcp *tcp, struct iovec *runs, size_t count)
{
    const int socket = tcp->link->socket.descriptor;
    struct msghdr message = {.msg_iov = runs, .msg_iovlen = count};
    if (tcp->tls)
        return tls_receive(tcp->tls, &message);
    return count == 1 ? recv(socket, runs->iov_base, runs->iov_len, 0) : recvmsg(socket, &message, 0);
}

static ssize_t read_in_place(struct tcp *tcp, struct runs *runs)
{
    const ssize_t received = receive_runs(tcp, runs->runs, runs->count);
    if (received <= 0)
        return received;
    const size_t size = tcp->unit_bytes + (size_t)received;
    alignas(UNIT) unsigned char first[UNIT];
    const bool has_first = tcp->unit_bytes && size >= UNIT;
    memcpy(first, tcp->unit, UNIT);
    /* Before any callback, which may take the places away. */
    tcp->unit_bytes = size % UNIT;
    if (tcp->unit_bytes && tcp->unit_bytes <= (size_t)received)
        memmove(tcp->unit, find_byte(runs, (size_t)received - tcp->unit_bytes), tcp->unit_bytes);
    if (has_first)
        inbox_feed(tcp->link, first, UNIT);
    inbox_skip(tcp->link, whole_units(size) - (has_first ? UNIT : 0));
    return received;
}

static ssize_t read_staged(struct tcp *tcp, size_t *asked)
{
    /* Handlers never drive the loop, so all links can share this. */
    static alignas(64) unsigned char arrivals[ARRIVALS_BYTES];
    /* What follows the start of a slice may have a place to go to. */
    *asked = (inbox_expects_slice(&tcp->link->inbox) ? UNIT : smaller(sizeof arrivals, tcp->chunk_bytes)) -
             tcp->unit_bytes;
    const ssize_t received = receive_runs(tcp, &(struct iovec){arrivals + tcp->unit_bytes, *asked}, 1);
    if (received <= 0)
        return received;
    memcpy(arrivals, tcp->unit, tcp->unit_bytes);
    const size_t size = tcp->unit_bytes + (size_t)received;
    tcp->unit_bytes = size % UNIT;
    memcpy(tcp->unit, arrivals + whole_units(size), tcp->unit_bytes);
    inbox_feed(tcp->link, arrivals, whole_units(size));
    return received;
}

static void lose_peer(struct tcp *tcp, int error)
{
    if (tcp->tls)
        tls_lose_peer(tcp->tls, error);
    else
        link_lose_peer(tcp->link, error);
}

/* True if anything came. */
static bool read_some(struct tcp *tcp)
{
    size_t total = 0;
    for (bool goes_on = true; goes_on && !tcp->link->has_ended;) {
        struct runs runs;
        const ssize_t received =
            scatter(tcp, &runs) ? read_in_place(tcp, &runs) : read_staged(tcp, &runs.bytes);
        if (received == 0)
            lose_peer(tcp, tcp->write_error);
        else if (received < 0 && !socket_must_wait(errno))
            lose_peer(tcp, errno);
        total += received > 0 ? (size_t)received : 0;
        goes_on = (received == (ssize_t)runs.bytes && total < BYTES_PER_TURN) ||
                  (tcp->tls && tls_has_input(tcp->tls));
    }
    /* TLS's handshake may have an answer to send, or be over. */
    if (tcp->tls && !tcp->link->has_ended)
        watch_socket(tcp);
    return total > 0;
}

static bool try_socket(struct sidl_watch *watch)
{
    return read_some(SIDL_OWNER_OF(watch, struct link, socket)->carrier_state);
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    struct link *link = SIDL_OWNER_OF(watch, struct link, socket);
    if (events & ~(uint32_t)EPOLLOUT)
        read_some(link->carrier_state);
    if (events & EPOLLOUT && !link->has_ended) {
        write_some(link->carrier_state);
        link_moved(link);
    }
}

static void look_again(struct sidl_timer *timer)
{
    link_moved(SIDL_OWNER_OF(timer, struct tcp, look)->link);
}

static size_t staged(const struct link *link)
{
    const struct tcp *tcp = link->carrier_state;
    return tcp->stage_to - tcp->stage_from + (tcp->tls ? tls_staged(tcp->tls) : 0);
}

/* Ends the stream once all has been sent. What waits for TLS's handshake is no output yet. */
static void shut(struct tcp *tcp)
{
    if (tcp->link->outbox.waiting)
        return;
    if (tcp->tls && !has_output(tcp)) {
        tls_close(tcp->tls);
        write_some(tcp);
    }
    if (has_output(tcp))
        return;
    shutdown(tcp->link->socket.descriptor, SHUT_WR);
    tcp->end_bytes = 1 + (tcp->tls ? TLS_CLOSE_BYTES : 0);
}

/* Closing a socket that still gets bytes resets it, which drops what the peer's host has not acknowledged. */
static size_t unsafe(struct link *link)
{
    struct tcp *tcp = link->carrier_state;
    if (!tcp->end_bytes && link->is_mute && link->socket.started)
        shut(tcp);
    if (tcp->write_error)
        return 0;
    int unacknowledged = 0;
    if (ioctl(link->socket.descriptor, SIOCOUTQ, &unacknowledged) != 0 || unacknowledged <= tcp->end_bytes)
        return staged(link);
    if (tcp->end_bytes && !tcp->look.started) {
        tcp->look_seconds = fmin(fmax(2 * tcp->look_seconds, FIRST_LOOK_SECONDS), LONGEST_LOOK_SECONDS);
        sidl_timer_start(&tcp->look, tcp->look_seconds);
    }
    return staged(link) + (size_t)(unacknowledged - tcp->end_bytes);
}

static void release(struct link *link)
{
    struct tcp *tcp = link->carrier_state;
    sidl_timer_stop(&tcp->look);
    clear_stage(tcp);
    if (tcp->tls)
        tls_free(tcp->tls);
    free(tcp);
}

static bool carry(struct link *link, struct carrier_setup *setup, struct native_failure *failure)
{
    static const struct carrier_ops ops = {
        .release = release, .flush = flush, .staged = staged, .unsafe = unsafe, .flush_is_costly = true};
    struct tcp *tcp = malloc(sizeof *tcp);
    if (!tcp)
        return failure_from_system(failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot open a link");
    *tcp = (struct tcp){.link = link,
                        .chunk_bytes = sidl_settings()->chunk_bytes,
                        .stage = tcp->small_stage,
                        .look.fire = look_again};
    if (setup->is_encrypted && !(tcp->tls = tls_new(link, setup, failure))) {
        free(tcp);
        return false;
    }
    link->socket.ready = answer_socket;
    link->socket.eager = try_socket;
    link_set_carrier(link, &ops, tcp);
    return true;
}

const struct carrier tcp_carrier = {
    .number = 2, .transport = SIDL_TRANSPORT_TCP, .by_tcp = true, .can_encrypt = true, .carry = carry};
