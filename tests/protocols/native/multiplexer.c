/* Two ends of a link in one process, joined by a carrier that moves bytes when and how a seeded generator
 * says. The test holds the loop's lock throughout, and runs the links' tasks and timers itself. */
#include <sys/eventfd.h>

#include "protocols/native/link/channels.h"
#include "sidl/runtime/base/buffer.h"
#include "tests/support/random.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum {
    UNIT = SIDL_CHUNK_UNIT,
    MOST_CHANNELS = 64,
    MOST_MESSAGES = 24,
    LONGEST_PART = 20000,
    SHORT_HEADER = 60
};

/* Everything that an end does gets the next ticket, which also decides a message's bytes. */
struct message {
    struct sidl_source source;
    struct sidl_sink sink;
    unsigned ticket;
    size_t header_size, reached;
    bool is_source_live, is_sink_live, is_whole, closes_when_sent;
    unsigned char *bytes, *arrived; /* of the body */
    struct end *receiver;
};

struct end {
    struct sidl_channel *channel; /* while it is owned */
    struct end *other;
    int side;
    uint32_t number;
    unsigned open_ticket, close_ticket;
    bool keeps_order, only_short, has_lingered, is_lost;
    struct message sent[MOST_MESSAGES];
    size_t sent_count, received_count;
    char why[200];
};

static struct world {
    struct side {
        struct link *link;
        struct sidl_buffer wire; /* what it has written */
        size_t read, room;
        unsigned last_ordered, last_short; /* the tickets that have last arrived from it */
    } sides[2];
    struct end ends[2 * MOST_CHANNELS]; /* in pairs, the opener's first */
    size_t count;
    unsigned tickets;
    bool is_calm;     /* no handler closes, and nothing is cut */
    size_t most_open; /* unless 0, callbacks act as owners do */
} world;

static struct random generator;

static unsigned char byte_of(const struct message *message, size_t offset)
{
    return (unsigned char)(message->ticket * 131 + offset * 7 + offset / 251);
}

static size_t some_units(size_t most)
{
    return UNIT * (1 + random_below(&generator, most / UNIT));
}

static void close_end(struct end *end, bool linger)
{
    struct sidl_channel *channel = end->channel;
    end->channel = NULL;
    end->has_lingered = linger;
    end->close_ticket = ++world.tickets;
    sidl_channel_close(channel, linger);
    for (size_t i = 0; i < MOST_MESSAGES; i++)
        REQUIRE((linger || !end->sent[i].is_source_live) && !end->other->sent[i].is_sink_live);
}

static void close_now_and_then(struct end *end)
{
    if (!world.is_calm && random_one_in(&generator, 100))
        close_end(end, random_one_in(&generator, 2));
}

static void act(int side, struct link *link, size_t most_open);

static void act_now_and_then(int side)
{
    if (world.most_open > 0 && random_one_in(&generator, 3))
        act(side, world.sides[side].link, world.most_open);
}

static void pull(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    const struct message *message = SIDL_OWNER_OF(source, struct message, source);
    REQUIRE(message->is_source_live && offset + size <= source->size &&
            ((uintptr_t)to | offset | size) % UNIT == 0);
    memcpy(to, message->bytes + offset, size);
}

static size_t peek(struct sidl_source *source, size_t offset, const void **at)
{
    const struct message *message = SIDL_OWNER_OF(source, struct message, source);
    REQUIRE(message->is_source_live && offset < source->size);
    *at = message->bytes + offset;
    return source->size - offset;
}

static void end_source(struct sidl_source *source)
{
    struct message *message = SIDL_OWNER_OF(source, struct message, source);
    REQUIRE(message->is_source_live);
    message->is_source_live = false;
    free(message->bytes);
    if (message->closes_when_sent)
        close_end(message->receiver->other, false);
    act_now_and_then(message->receiver->other->side);
}

static void push(struct sidl_sink *sink, size_t offset, const void *from, size_t size)
{
    struct message *message = SIDL_OWNER_OF(sink, struct message, sink);
    REQUIRE(message->is_sink_live && offset >= message->reached && offset + size <= message->source.size);
    for (size_t i = 0; i < size; i++)
        REQUIRE(((const unsigned char *)from)[i] == byte_of(message, offset + i));
    memcpy(message->arrived + offset, from, size);
    message->reached = offset + size;
    close_now_and_then(message->receiver);
}

static size_t place(struct sidl_sink *sink, size_t offset, void **at)
{
    const struct message *message = SIDL_OWNER_OF(sink, struct message, sink);
    REQUIRE(message->is_sink_live && offset < message->source.size);
    *at = message->arrived + offset;
    return message->source.size - offset;
}

static void note_arrival(const struct end *sender, unsigned ticket)
{
    struct side *side = &world.sides[sender->side];
    if (!sender->keeps_order && !sender->only_short)
        return;
    unsigned *last = sender->keeps_order ? &side->last_ordered : &side->last_short;
    REQUIRE(ticket >= *last);
    *last = ticket;
}

static void end_sink(struct sidl_sink *sink, bool whole)
{
    struct message *message = SIDL_OWNER_OF(sink, struct message, sink);
    REQUIRE(message->is_sink_live);
    message->is_sink_live = false;
    message->is_whole = whole;
    for (size_t i = 0; whole && i < message->source.size; i++)
        REQUIRE(message->arrived[i] == byte_of(message, i));
    if (whole)
        note_arrival(message->receiver->other, message->ticket);
    free(message->arrived);
    act_now_and_then(message->receiver->side);
}

static struct sidl_sink *take_message(void *context, const void *header, size_t header_size, size_t body_size)
{
    struct end *end = context;
    REQUIRE(end->channel && !end->is_lost && end->received_count < end->other->sent_count);
    struct message *message = &end->other->sent[end->received_count++];
    REQUIRE(end->received_count == 1 || message[-1].is_whole);
    REQUIRE(header_size == message->header_size && body_size == message->source.size);
    for (size_t i = 0; i < header_size; i++)
        REQUIRE(((const unsigned char *)header)[i] == byte_of(message, i + 1));
    note_arrival(end->other, message->ticket);
    close_now_and_then(end);
    act_now_and_then(end->side);
    message->arrived = calloc(body_size + 1, 1);
    message->is_sink_live = true;
    return &message->sink;
}

static void take_loss(void *context, enum sidl_loss loss, const char *why)
{
    struct end *end = context;
    const struct end *other = end->other;
    REQUIRE(end->channel && !end->is_lost);
    end->is_lost = true;
    snprintf(end->why, sizeof end->why, "%s", why);
    for (size_t i = 0; i < MOST_MESSAGES; i++)
        REQUIRE(!end->sent[i].is_source_live || world.is_calm);
    if (world.is_calm)
        return;
    REQUIRE(loss == SIDL_LOSS_CLOSED && other->close_ticket != 0);
    note_arrival(other, other->close_ticket);
    for (size_t i = 0; i < other->sent_count; i++)
        REQUIRE(!other->sent[i].is_sink_live && (other->sent[i].is_whole || !other->has_lingered));
    if (random_one_in(&generator, 2))
        close_end(end, false);
    act_now_and_then(end->side);
}

static const struct sidl_channel_handler handler = {take_message, take_loss};

static bool accept_channel(struct sidl_channel *channel)
{
    size_t i = 0;
    while (world.ends[2 * i].number != channel_peers_number((struct link_channel *)channel))
        REQUIRE(++i < world.count);
    struct end *end = &world.ends[2 * i + 1];
    if (!end->keeps_order)
        note_arrival(end->other, end->other->open_ticket);
    end->channel = channel;
    channel->handler = &handler;
    channel->context = end;
    channel->keeps_order = end->keeps_order;
    return true;
}

static struct end *open_end(int side, struct link *link, enum sidl_service service, bool keeps_order)
{
    struct end *ends = &world.ends[2 * world.count++];
    const bool only_short = !world.is_calm && random_one_in(&generator, 3);
    for (int i = 0; i < 2; i++)
        ends[i] = (struct end){
            .other = &ends[!i], .side = side ^ i, .keeps_order = keeps_order, .only_short = only_short};
    ends->open_ticket = ++world.tickets;
    ends->channel = channel_open(link, service, &handler, ends);
    ends->channel->keeps_order = keeps_order;
    ends->number = ((struct link_channel *)ends->channel)->number;
    return ends;
}

static struct message *send_message(struct end *end, size_t header_size, size_t body_size)
{
    struct message *message = &end->sent[end->sent_count++];
    *message =
        (struct message){.source = {body_size, pull, peek, end_source, .is_rare = world.tickets % 5 == 0},
                         .sink = {push, place, .done = end_sink},
                         .ticket = ++world.tickets,
                         .header_size = header_size,
                         .is_source_live = body_size > 0,
                         .bytes = body_size ? malloc(body_size) : NULL,
                         .receiver = end->other};
    unsigned char *header = malloc(header_size + 1);
    for (size_t i = 0; i < header_size; i++)
        header[i] = byte_of(message, i + 1);
    for (size_t i = 0; i < body_size; i++)
        message->bytes[i] = byte_of(message, i);
    sidl_channel_send(end->channel, header, header_size, body_size ? &message->source : NULL);
    free(header);
    return message;
}

/* Writes as much as there is room for, by copy or in place. */
static void flush(struct link *link)
{
    static alignas(UNIT) unsigned char chunk[LONGEST_PART];
    struct side *side = link->carrier_state;
    while (link->outbox.waiting && side->room > 0) {
        const size_t most = smaller(side->room, some_units(sizeof chunk));
        const void *at;
        size_t size = random_one_in(&generator, 2) ? smaller(outbox_peek(&link->outbox, 0, &at), most) : 0;
        if (size > 0) {
            sidl_put(&side->wire, at, size);
            outbox_skip(&link->outbox, size);
        } else {
            size = outbox_fill(&link->outbox, chunk, most);
            sidl_put(&side->wire, chunk, size);
        }
        side->room -= size;
    }
}

static void release(struct link *link)
{
    (void)link;
}

static void run_task(struct link *link)
{
    if (!link->task.queued)
        return;
    sidl_task_cancel(&link->task);
    link->task.run(&link->task);
}

static void write_some(int index, size_t room)
{
    world.sides[index].room = room;
    run_task(world.sides[index].link);
    link_flush(world.sides[index].link);
}

static void read_some(int writer, size_t most)
{
    struct side *side = &world.sides[writer];
    struct link *link = world.sides[!writer].link;
    size_t size = smaller(most, side->wire.size - side->read);
    void *at;
    const size_t placed = random_one_in(&generator, 2) ? smaller(inbox_place(link, 0, &at), size) : 0;
    if (placed > 0) {
        size = placed;
        memcpy(at, side->wire.data + side->read, size);
        inbox_skip(link, size);
    } else if (size > 0) {
        unsigned char *copy = memcpy(aligned_alloc(UNIT, size), side->wire.data + side->read, size);
        inbox_feed(link, copy, size);
        free(copy);
    }
    side->read += size;
    if (side->link->has_ended && side->read == side->wire.size)
        link_lose_peer(link, 0);
}

static bool is_quiet(const struct side *side)
{
    return side->read == side->wire.size && !side->link->outbox.waiting && !side->link->task.queued;
}

static void move_all(void)
{
    while (!is_quiet(&world.sides[0]) || !is_quiet(&world.sides[1])) {
        for (int index = 0; index < 2; index++)
            read_some(index, LONGEST_PART);
        for (int index = 0; index < 2; index++)
            write_some(index, LONGEST_PART);
    }
}

static struct link *new_link(size_t slice_bytes)
{
    struct link *link = link_new("the other end", false);
    link->outbox.slice_bytes = slice_bytes;
    link->users++;
    return link;
}

static void free_link(struct link *link)
{
    link_lose_peer(link, 0);
    REQUIRE(link->users == 1);
    link_release(link);
    run_task(link);
}

static void start_world(size_t slice_bytes, bool is_calm)
{
    static const struct carrier_ops ops[] = {{release, .flush = flush},
                                             {release, .flush = flush, .flush_is_costly = true}};
    memset(&world, 0, sizeof world);
    world.is_calm = is_calm;
    sidl_channel_serve(SIDL_SERVICE_TREE, accept_channel);
    for (struct side *side = world.sides; side < world.sides + 2; side++) {
        side->link = new_link(slice_bytes);
        side->link->socket.descriptor = eventfd(0, EFD_CLOEXEC);
        link_set_carrier(side->link, &ops[random_below(&generator, 2)], side);
    }
}

static void end_world(void)
{
    move_all();
    for (struct end *end = world.ends; end < world.ends + 2 * world.count; end++) {
        if (!end->channel)
            continue;
        REQUIRE(sidl_channel_queued(end->channel) == 0);
        REQUIRE(end->is_lost || (!end->other->close_ticket && end->received_count == end->other->sent_count));
        close_end(end, true);
        move_all();
    }
    for (struct side *side = world.sides; side < world.sides + 2; side++) {
        REQUIRE(side->link->outbox.bytes == 0 && side->link->outbox.lingering == 0);
        free_link(side->link);
        sidl_buffer_free(&side->wire);
    }
    for (struct end *end = world.ends; end < world.ends + 2 * world.count; end++)
        for (size_t i = 0; i < end->sent_count; i++)
            REQUIRE(!end->sent[i].is_source_live && !end->sent[i].is_sink_live);
}

/* One thing that an owner does. */
static void act(int side, struct link *link, size_t most_open)
{
    size_t open = 0;
    struct end *end = NULL;
    for (struct end *each = world.ends; each < world.ends + 2 * world.count; each++)
        if (each->channel && each->side == side && random_one_in(&generator, ++open))
            end = each;
    if (open < most_open && random_one_in(&generator, 4)) {
        if (world.count < MOST_CHANNELS && !link->is_leaving && !link->is_mute)
            open_end(side, link, SIDL_SERVICE_TREE, random_one_in(&generator, 2));
    } else if (end && (end->sent_count == MOST_MESSAGES || random_one_in(&generator, 1 + most_open))) {
        close_end(end, random_one_in(&generator, 2));
    } else if (end) {
        const bool is_long = !end->only_short && random_one_in(&generator, 8);
        const bool has_body = !end->only_short && random_one_in(&generator, 3);
        send_message(end, random_below(&generator, is_long ? LONGEST_PART : SHORT_HEADER),
                     has_body ? some_units(random_one_in(&generator, 2) ? 100 : LONGEST_PART) : 0);
    }
}

/* The first channels are made on a link that is being dialled, and move. */
static void dial_and_move(size_t slice_bytes, size_t most_open)
{
    struct link *dialled = new_link(slice_bytes);
    for (size_t steps = random_below(&generator, 30); steps > 0; steps--)
        act(0, dialled, most_open);
    REQUIRE(channels_move(world.sides[0].link, dialled));
    free_link(dialled);
}

static void start_test(void)
{
    generator = random_start();
    sidl_loop_lock();
}

static void end_test(void)
{
    CU_ASSERT(links_first() == NULL);
    sidl_loop_unlock();
    test_keep_descriptors();
}

TEST(random_channels_keep_their_promises)
{
    unsigned idle_ends = 0;
    start_test();
    for (int round = 0; round < 300; round++) {
        const size_t slice_bytes = 64 + some_units(8000);
        const size_t most_open = round % 2 ? 1 : 8;
        start_world(slice_bytes, false);
        dial_and_move(slice_bytes, most_open);
        world.most_open = round % 4 < 2 ? most_open : 0;
        for (int step = 0; step < 600; step++) {
            const int side = (int)random_below(&generator, 2);
            struct link *link = world.sides[side].link;
            const size_t choice = random_below(&generator, 8);
            if (choice < 2)
                act(side, link, most_open);
            else if (choice < 4)
                write_some(side, some_units(random_one_in(&generator, 2) ? 64 : LONGEST_PART));
            else if (choice < 7)
                read_some(side, some_units(random_one_in(&generator, 3) ? 64 : LONGEST_PART));
            else
                link->idle.fire(&link->idle);
        }
        world.most_open = 0;
        idle_ends += world.sides[0].link->has_ended;
        end_world();
    }
    CU_ASSERT(idle_ends > 0);
    end_test();
}

TEST(a_short_message_waits_for_one_slice_of_each_long_one)
{
    start_test();
    start_world(1024, true);
    struct end *ends[3];
    for (int i = 0; i < 3; i++)
        ends[i] = open_end(0, world.sides[0].link, SIDL_SERVICE_TREE, false);
    for (int i = 0; i < MOST_MESSAGES; i++) {
        send_message(ends[0], 16, 1024);
        send_message(ends[1], LONGEST_PART, 0);
    }
    const struct message *last = send_message(ends[2], 16, 0);
    CU_ASSERT(sidl_channel_queued(ends[2]->channel) < 64);
    write_some(0, 2 * 1024 + 16 * UNIT);
    while (world.sides[0].read < world.sides[0].wire.size)
        read_some(0, LONGEST_PART);
    CU_ASSERT(last->is_whole && sidl_channel_queued(ends[2]->channel) == 0);
    CU_ASSERT(sidl_channel_queued(ends[1]->channel) > LONGEST_PART);
    end_world();
    end_test();
}

TEST(a_limit_or_a_refusal_ends_only_its_channel)
{
    setenv("PRMI_MAX_HEADER_BYTES", "1000", 1);
    setenv("PRMI_MAX_QUEUED_BYTES", "5000", 1);
    start_test();
    start_world(1024, true);
    struct link *link = world.sides[0].link;
    struct end *unserved = open_end(0, link, SIDL_SERVICE_COUNT, false);
    struct end *too_long = open_end(0, link, SIDL_SERVICE_TREE, false);
    struct end *flooded = open_end(0, link, SIDL_SERVICE_TREE, false);
    struct end *unlimited = open_end(0, link, SIDL_SERVICE_TREE, false);
    move_all();
    unlimited->channel->is_unlimited = unlimited->other->channel->is_unlimited = true;
    world.sides[0].room = 0;
    send_message(too_long, 1001, 4096);
    for (int i = 0; i < 10; i++) {
        send_message(flooded, 1000, 16);
        send_message(unlimited, 2000, 16);
    }
    CU_ASSERT(!flooded->is_lost);
    move_all();
    CU_ASSERT(strstr(unserved->why, "does not take this kind of call") != NULL);
    CU_ASSERT(strstr(too_long->why, "PRMI_MAX_HEADER_BYTES") &&
              strstr(too_long->other->why, "PRMI_MAX_HEADER_BYTES"));
    CU_ASSERT(!strstr(too_long->why, "link") && !strstr(too_long->other->why, "link"));
    CU_ASSERT(strstr(flooded->why, "PRMI_MAX_QUEUED_BYTES") && flooded->other->is_lost);
    CU_ASSERT(!unlimited->is_lost && unlimited->sent[9].is_whole);
    end_world();
    end_test();
}

TEST(a_first_message_is_queued_whatever_its_size)
{
    setenv("PRMI_MAX_QUEUED_BYTES", "5000", 1);
    start_test();
    start_world(1024, true);
    struct end *end = open_end(0, world.sides[0].link, SIDL_SERVICE_TREE, false);
    const struct message *message = send_message(end, LONGEST_PART, 0);
    move_all();
    CU_ASSERT(message->is_whole && !end->is_lost);
    end_world();
    end_test();
}

TEST(a_source_may_close_its_channel_within_a_later_send)
{
    start_test();
    start_world(1024, true);
    struct end *end = open_end(0, world.sides[0].link, SIDL_SERVICE_TREE, false);
    send_message(end, 16, 16)->closes_when_sent = true;
    world.sides[0].room = LONGEST_PART;
    send_message(end, 16, 16);
    CU_ASSERT(end->channel == NULL);
    end_world();
    end_test();
}

TEST(a_lost_link_tells_each_channel)
{
    start_test();
    start_world(1024, true);
    for (int i = 0; i < 8; i++)
        send_message(open_end(i % 2, world.sides[i % 2].link, SIDL_SERVICE_TREE, false), 16, LONGEST_PART);
    for (int side = 0; side < 2; side++) {
        write_some(side, 6000);
        read_some(side, 6000);
    }
    for (int side = 0; side < 2; side++) {
        link_lose_peer(world.sides[side].link, 0);
        run_task(world.sides[side].link);
    }
    for (struct end *end = world.ends; end < world.ends + 2 * world.count; end++)
        CU_ASSERT(end->is_lost && !end->sent->is_source_live && !end->sent->is_sink_live &&
                  !end->sent->is_whole);
    end_world();
    end_test();
}
