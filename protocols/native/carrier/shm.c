/* Carries a link through shared memory. Its socket only wakes a sleeping peer, passes descriptors, and tells
 * of the peer's end.
 *
 * No wake-up is lost because each side writes, then reads, in one total order: the sleeper what it awaits and
 * then the ring, the other side the ring and then what the sleeper awaits. */
#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/segment.h"
#include "protocols/native/direct/giver.h"
#include "protocols/native/direct/taker.h"
#include "protocols/native/link/channels.h"
#include "protocols/native/link/sockets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECORDS_PER_POLL = 256,
    LINES_AHEAD = 16,
    BULK_BUDGET = 8 << 20, /* for one direction of all of a process's links */
    SMALLEST_BULK = 256 << 10,
    SMALLEST_CHUNK = 32 << 10,
    CHUNKS_IN_FLIGHT = 4
};

struct shm {
    struct sidl_poller poller;
    struct link *link;
    struct ring *in, *out;
    uint64_t lines_read, lines_released, bulk_read;
    uint64_t lines_written, lines_limit;
    uint64_t lines_suspect;  /* from here on, each line began with a stamp when it was last written */
    uint64_t read_when_sent; /* `lines_read`, as of the last message that went straight into the ring */

    uint64_t bulk_written;
    size_t bulk_size, bulk_backed; /* of the part in use; 0 before the first chunk */
    size_t chunk_bytes;
    uint64_t progress_seen; /* the reader's, when room was last sought */
    unsigned char *bulk_in, *bulk_out;
    struct rings *rings;

    struct taker taker;
    struct giver giver;
    struct neighbour neighbour;
    bool is_left_to_peer; /* nothing else is to be sent */
};

static unsigned link_count;

__attribute__((noinline)) static void wake_peer(struct shm *shm)
{
    /* A full socket holds wake-ups enough, and a broken one is seen by its watch. */
    if (atomic_exchange(&shm->out->awaited, 0))
        socket_send(shm->link->socket.descriptor, "", 1, -1);
}

static inline void wake_peer_for(struct shm *shm, unsigned event)
{
    if (atomic_load(&shm->out->awaited) & event)
        wake_peer(shm);
}

static inline void publish(struct shm *shm, uint64_t stamp, size_t lines)
{
    const uint64_t place = shm->lines_written;
    shm->lines_written += lines;
    if (lines > 1)
        shm->lines_suspect = shm->lines_written + RING_LINES;
    /* The reader looks there next, where an earlier lap may have left bytes that pass for a stamp. */
    if (shm->lines_written < shm->lines_suspect) {
        _Atomic uint64_t *next = &ring_record(shm->out, shm->lines_written)->stamp;
        const uint64_t stale = atomic_load_explicit(next, memory_order_relaxed);
        if (stamp_is_for(stale, shm->lines_written))
            atomic_store_explicit(next, ~stale, memory_order_relaxed);
    }
    /* An exchange would start only once the bytes are stored, and the reader's poll could take the line away
     * in between. */
    atomic_store_explicit(&ring_record(shm->out, place)->stamp, stamp_at(stamp, place), memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
    wake_peer_for(shm, AWAITS_RECORDS);
}

__attribute__((noinline)) static struct record *seek_room(struct shm *shm, size_t lines)
{
    const size_t to_end = RING_LINES - shm->lines_written % RING_LINES;
    const size_t skipped = lines > to_end ? to_end : 0;
    const uint64_t limit = atomic_load_explicit(&shm->out->lines_read, memory_order_acquire) + RING_LINES;
    shm->progress_seen = limit - RING_LINES;
    if (shm->lines_written + skipped + lines > limit)
        return NULL;
    if (skipped)
        publish(shm, stamp_of(RECORD_WRAP, 0, 0), skipped);
    const uint64_t lap_end = shm->lines_written + RING_LINES - shm->lines_written % RING_LINES;
    shm->lines_limit = limit < lap_end ? limit : lap_end;
    return ring_record(shm->out, shm->lines_written);
}

/* The next record, if that many lines are free in a row. */
static inline struct record *claim(struct shm *shm, size_t lines)
{
    if (shm->lines_written + lines > shm->lines_limit)
        return seek_room(shm, lines);
    return ring_record(shm->out, shm->lines_written);
}

static size_t write_bytes(struct shm *shm)
{
    struct outbox *outbox = &shm->link->outbox;
    size_t size = smaller(smaller(outbox->bytes, shm->chunk_bytes), RING_LONGEST_RECORD - RECORD_BYTES_AT);
    struct record *record = claim(shm, ring_lines_for(RECORD_BYTES_AT + size));
    if (!record)
        return 0;
    size = outbox_fill(outbox, (unsigned char *)record + RECORD_BYTES_AT, size);
    publish(shm, stamp_of(RECORD_BYTES, size, 0), ring_lines_for(RECORD_BYTES_AT + size));
    return size;
}

/* The more links either side has, the less of its bulk ring each one uses. */
static size_t choose_bulk_size(const struct shm *shm)
{
    const size_t theirs = atomic_load_explicit(&shm->out->links, memory_order_relaxed);
    const size_t count = theirs > link_count ? theirs : link_count;
    size_t size = RING_BULK_BYTES;
    while (size > SMALLEST_BULK && size * count > BULK_BUDGET)
        size /= 2;
    return size;
}

static bool back_bulk(struct shm *shm, size_t end)
{
    struct native_failure failure;
    if (segment_back(shm->bulk_out, &shm->bulk_backed, end, &failure))
        return true;
    link_fail(shm->link, &failure);
    return false;
}

/* A stretch goes in several chunks, so that the reader copies one while the writer copies the next. */
static size_t chunk_for(const struct shm *shm, size_t whole_size)
{
    size_t size = smaller(shm->chunk_bytes, shm->bulk_size / CHUNKS_IN_FLIGHT);
    while (size / 2 >= SMALLEST_CHUNK && size * 2 * CHUNKS_IN_FLIGHT > whole_size)
        size = whole_units(size / 2);
    return size;
}

static size_t write_bulk(struct shm *shm, size_t left, size_t whole_size)
{
    if (!shm->bulk_size)
        shm->bulk_size = choose_bulk_size(shm);
    const size_t offset = shm->bulk_written % shm->bulk_size;
    const size_t size = smaller(smaller(left, chunk_for(shm, whole_size)), shm->bulk_size - offset);
    const size_t room = ring_lines_for(size) * RING_LINE;
    shm->progress_seen = atomic_load_explicit(&shm->out->lines_read, memory_order_acquire);
    if (shm->bulk_written + room - atomic_load_explicit(&shm->out->bulk_read, memory_order_acquire) >
        shm->bulk_size)
        return 0;
    struct record *record = claim(shm, 1);
    if (!record || !back_bulk(shm, offset + room))
        return 0;
    outbox_fill(&shm->link->outbox, shm->bulk_out + offset, size);
    shm->bulk_written += room;
    record->bulk_offset = (uint32_t)offset;
    record->bulk_size = (uint32_t)size;
    publish(shm, stamp_of(RECORD_BULK, 0, 0), 1);
    return size;
}

/* Stops once `enough` bytes have gone. True if any did. */
static bool write_some(struct shm *shm, size_t enough)
{
    struct outbox *outbox = &shm->link->outbox;
    size_t written = 0;
    shm->is_left_to_peer = false;
    while (outbox->waiting && written < enough) {
        size_t offset;
        struct sidl_source *body = outbox_junction(outbox, &offset);
        const enum giver_turn turn = body ? giver_take_turn(&shm->giver, body, offset) : GIVER_STEERED;
        if (turn != GIVER_STEERED) {
            written += turn == GIVER_WROTE ? shm->giver.party.chunk_bytes : 0;
            shm->is_left_to_peer = !outbox_give_way(outbox) && turn == GIVER_WAITS;
            if (shm->is_left_to_peer)
                break;
            continue;
        }
        size_t whole_size = 0;
        const size_t left = outbox_stretch(outbox, &whole_size);
        const size_t size = left ? write_bulk(shm, left, whole_size) : write_bytes(shm);
        if (size == 0)
            return written > 0;
        written += size;
    }
    shm->progress_seen = UINT64_MAX;
    return written > 0;
}

static void flush(struct link *link)
{
    write_some(link->carrier_state, RING_BULK_BYTES / 2);
    if (link->outbox.waiting)
        sidl_loop_rearm();
}

/* In a stream each message would wait for its line. Where messages are answered, fetching ahead only slows
 * them. */
static inline void fetch_lines_to_write(struct shm *shm)
{
    const struct record *ahead = ring_record(shm->out, shm->lines_written + LINES_AHEAD);
    if (shm->lines_read == shm->read_when_sent)
#ifdef __x86_64__
        __asm__("prefetchw %0"
                :
                : "m"(*ahead)); /* the built-in fetches for reading, unless -march is given */
#else
        __builtin_prefetch(ahead, 1);
#endif
    shm->read_when_sent = shm->lines_read;
}

static void send_message(struct sidl_channel *channel, const void *header, size_t size,
                         struct sidl_source *body)
{
    const struct link_channel *own = (struct link_channel *)channel;
    const struct link *link = own->link;
    struct shm *shm = link->carrier_state;
    if (!body && size - 1 < RING_LONGEST_RECORD - RECORD_MESSAGE_AT && !link->outbox.waiting &&
        !link->is_mute) {
        const size_t lines = ring_lines_for(RECORD_MESSAGE_AT + size);
        struct record *record = claim(shm, lines);
        if (record) {
            memcpy((unsigned char *)record + RECORD_MESSAGE_AT, header, size);
            publish(shm, stamp_of(RECORD_MESSAGE, size, channel_peers_number(own)), lines);
            fetch_lines_to_write(shm);
            return;
        }
    }
    channel_send(channel, header, size, body);
}

static void release_room(struct shm *shm)
{
    shm->lines_released = shm->lines_read;
    atomic_store_explicit(&shm->in->bulk_read, shm->bulk_read, memory_order_release);
    atomic_store(&shm->in->lines_read, shm->lines_read);
    wake_peer_for(shm, AWAITS_ROOM);
}

/* False if the record is damaged. */
static bool read_bulk(struct shm *shm, const volatile struct record *record)
{
    const size_t offset = record->bulk_offset;
    const size_t size = record->bulk_size;
    if (offset % RING_LINE != 0 || size % SIDL_CHUNK_UNIT != 0 || offset + size > RING_BULK_BYTES)
        return false;
    inbox_feed(shm->link, shm->bulk_in + offset, size);
    shm->bulk_read += ring_lines_for(size) * RING_LINE;
    return true;
}

/* How many lines a record takes; 0 if it is damaged. */
static inline size_t read_record(struct shm *shm, const struct record *record, uint64_t stamp)
{
    struct link *link = shm->link;
    const unsigned char *start = (const unsigned char *)record;
    const size_t to_end = RING_LINES - shm->lines_read % RING_LINES;
    const size_t size = stamp_size(stamp);
    const enum record_kind kind = stamp_kind(stamp);
    if (kind == RECORD_MESSAGE && RECORD_MESSAGE_AT + size <= to_end * RING_LINE) {
        if (!link->is_deaf)
            inbox_deliver(link, stamp_channel(stamp), start + RECORD_MESSAGE_AT, size);
        return ring_lines_for(RECORD_MESSAGE_AT + size);
    }
    if (kind == RECORD_BYTES && size % SIDL_CHUNK_UNIT == 0 && RECORD_BYTES_AT + size <= to_end * RING_LINE) {
        inbox_feed(link, start + RECORD_BYTES_AT, size);
        return ring_lines_for(RECORD_BYTES_AT + size);
    }
    if (kind == RECORD_BULK)
        return read_bulk(shm, record) ? 1 : 0;
    return kind == RECORD_WRAP ? to_end : 0;
}

static inline bool has_record(struct shm *shm)
{
    return stamp_is_for(atomic_load(&ring_record(shm->in, shm->lines_read)->stamp), shm->lines_read);
}

/* Reads the records that are there, up to the first chunk of bulk. */
static void read_some(struct shm *shm)
{
    bool bulk = false;
    for (int count = 0; count < RECORDS_PER_POLL && !bulk && !shm->link->has_ended; count++) {
        const struct record *record = ring_record(shm->in, shm->lines_read);
        const uint64_t stamp = atomic_load_explicit(&record->stamp, memory_order_acquire);
        if (!stamp_is_for(stamp, shm->lines_read))
            break;
        const size_t lines = read_record(shm, record, stamp);
        if (lines == 0) {
            struct native_failure failure;
            failure_set(&failure, SIDL_LOSS_PROTOCOL, "%s wrote a damaged record", shm->link->peer);
            link_fail(shm->link, &failure);
        }
        shm->lines_read += lines;
        bulk = stamp_kind(stamp) == RECORD_BULK;
    }
    /* A writer that waits for lines has filled most of them, so they can be given back in batches. */
    if (bulk || shm->lines_read - shm->lines_released >= RING_LINES / 8)
        release_room(shm);
}

static bool read_directly(struct shm *shm)
{
    taker_read(&shm->taker);
    if (!shm->taker.reads)
        wake_peer_for(shm, AWAITS_ROOM);
    return true;
}

static void hear_offer(struct link *link, struct sidl_sink *sink, size_t body_size, uint64_t value)
{
    struct shm *shm = link->carrier_state;
    taker_hear_offer(&shm->taker, sink, body_size, value);
}

__attribute__((noinline)) static bool work(struct shm *shm)
{
    struct link *link = shm->link;
    bool worked = has_record(shm);
    if (worked)
        read_some(shm);
    else if (shm->taker.reads && !link->has_ended)
        worked = read_directly(shm);
    if (link->outbox.waiting && !link->has_ended && write_some(shm, SMALLEST_CHUNK)) {
        link_moved(link);
        worked = true;
    }
    return worked;
}

static bool poll_rings(struct sidl_poller *poller)
{
    struct shm *shm = SIDL_OWNER_OF(poller, struct shm, poller);
    return (has_record(shm) || shm->link->outbox.waiting || shm->taker.reads) && work(shm);
}

static bool arm(struct sidl_poller *poller, bool armed)
{
    struct shm *shm = SIDL_OWNER_OF(poller, struct shm, poller);
    if (!armed) {
        if (atomic_load_explicit(&shm->in->awaited, memory_order_relaxed))
            atomic_store_explicit(&shm->in->awaited, 0, memory_order_relaxed);
        return true;
    }
    const bool blocked = shm->link->outbox.waiting;
    atomic_store(&shm->in->awaited, AWAITS_RECORDS | (blocked ? AWAITS_ROOM : 0));
    if (has_record(shm) || shm->taker.reads)
        return false;
    if (blocked && shm->is_left_to_peer)
        return giver_waits(&shm->giver);
    return !blocked || atomic_load(&shm->out->lines_read) == shm->progress_seen;
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    struct link *link = SIDL_OWNER_OF(watch, struct link, socket);
    struct shm *shm = link->carrier_state;
    if (mappings_receive(&shm->neighbour.mappings))
        return;
    for (int polls = 0; polls < RING_LINES && has_record(shm) && !link->has_ended; polls++)
        read_some(shm);
    link_lose_peer(link, 0);
}

static void release(struct link *link)
{
    struct shm *shm = link->carrier_state;
    sidl_poller_stop(&shm->poller);
    sidl_direct_recall(shm->giver.party.direct);
    sidl_direct_recall(shm->taker.party.direct);
    mappings_clear(&shm->neighbour.mappings);
    if (!link->is_inherited)
        segment_unmap(shm->rings);
    free(shm);
    link_count--;
}

static bool prepare(struct carrier_setup *setup, struct native_failure *failure)
{
    if (setup->is_server)
        setup->descriptor = segment_create(failure);
    return !setup->is_server || setup->descriptor >= 0;
}

static void prepare_direct_copies(struct shm *shm, bool side)
{
    struct board *boards = shm->rings->boards;
    struct board_pages *pages = shm->rings->pages;
    shm->neighbour = (struct neighbour){{shm->link, boards[side].mapped, .peers = boards[!side].mapped},
                                        {&boards[side], &boards[!side]},
                                        .pages = {&pages[side], &pages[!side]}};
    giver_start(&shm->giver, &shm->neighbour);
    taker_start(&shm->taker, &shm->neighbour);
    shm->link->outbox.direct_bytes = smaller(2 * shm->chunk_bytes, sidl_settings()->direct_bytes);
}

static bool carry(struct link *link, struct carrier_setup *setup, struct native_failure *failure)
{
    static const struct carrier_ops ops = {
        .release = release, .flush = flush, .send = send_message, .hear_offer = hear_offer};
    struct rings *rings = segment_map(setup->descriptor, failure);
    if (!rings)
        return false;
    struct shm *shm = malloc(sizeof *shm);
    if (!shm) {
        segment_unmap(rings);
        return failure_from_system(failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot open a link");
    }
    const bool side = setup->is_server;
    *shm = (struct shm){.poller = {.poll = poll_rings, .arm = arm},
                        .link = link,
                        .in = &rings->rings[!side],
                        .out = &rings->rings[side],
                        .chunk_bytes = sidl_settings()->chunk_bytes,
                        .progress_seen = UINT64_MAX,
                        .bulk_in = rings->bulk[!side],
                        .bulk_out = rings->bulk[side],
                        .rings = rings};
    prepare_direct_copies(shm, side);
    atomic_store_explicit(&shm->in->links, ++link_count, memory_order_relaxed);
    link->socket.ready = answer_socket;
    link_set_carrier(link, &ops, shm);
    sidl_poller_start(&shm->poller);
    return true;
}

const struct carrier shm_carrier = {.number = 1,
                                    .transport = SIDL_TRANSPORT_SHM,
                                    .by_local_socket = true,
                                    .prepare = prepare,
                                    .carry = carry};
