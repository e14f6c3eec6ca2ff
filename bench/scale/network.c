/* Queues the messages of simulated channels, and counts them. */
#include "bench/scale/network.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "bench/measure.h"

struct message {
    struct message *prev, *next;
    size_t size, body_size;
    unsigned char *body;
    unsigned char header[];
};

struct end {
    struct sidl_channel channel;
    struct end *peer;
    int node;
    struct message *inbox;
    bool is_orphan; /* its node has died, and has not closed it */
    bool is_closed, is_cut, is_told,
        is_busy; /* cut: the peer sends no more; busy: among those with something to deliver */
};

struct node nodes[NETWORK_NODES];
int network_running = NETWORK_NOBODY;
static struct end **ends, **busy;
static size_t end_count, busy_count, room;
static int node_count; /* those beyond are untouched */

/* As realloc and free, on no node's account. */
static void *resize(void *memory, size_t size)
{
    const int running = network_running;
    network_running = NETWORK_NOBODY;
    if (size == 0)
        free(memory);
    memory = size > 0 ? realloc(memory, size) : NULL;
    require(memory || size == 0, "out of memory");
    network_running = running;
    return memory;
}

static void stir(struct end *end)
{
    if (!end->is_busy)
        busy[busy_count++] = end;
    end->is_busy = true;
}

static void send(struct sidl_channel *channel, const void *header, size_t size, struct sidl_source *body)
{
    struct end *end = (struct end *)channel;
    if (!end->peer->is_cut) {
        struct message *message = resize(NULL, sizeof *message + size);
        *message = (struct message){.size = size};
        memcpy(message->header, header, size);
        if (body) {
            message->body = resize(NULL, message->body_size = body->size);
            body->pull(body, 0, message->body, body->size);
        }
        DL_APPEND(end->peer->inbox, message);
        stir(end->peer);
        nodes[end->node].sent++;
        nodes[end->node].bytes += (int64_t)(size + message->body_size);
    }
    if (body)
        body->done(body);
}

static size_t queued(const struct sidl_channel *channel)
{
    (void)channel;
    return 0;
}

static void close_end(struct sidl_channel *channel, bool linger)
{
    struct end *end = (struct end *)channel;
    (void)linger;
    end->is_orphan = false;
    end->is_closed = end->peer->is_cut = true;
    stir(end->peer);
}

struct sidl_channel *network_open(int from, int to, const struct sidl_channel_handler *handler, void *context,
                                  struct sidl_channel **far)
{
    static const struct sidl_channel_ops ops = {send, queued, close_end};
    if (end_count == room) {
        room = 2 * room + 2;
        ends = (struct end **)resize((void *)ends, room * sizeof *ends);
        busy = (struct end **)resize((void *)busy, room * sizeof *busy);
    }
    node_count = MAX(node_count, MAX(from, to) + 1);
    struct end *near = ends[end_count++] = resize(NULL, sizeof *near);
    struct end *other = ends[end_count++] = resize(NULL, sizeof *other);
    *near = (struct end){{&ops, handler, context, .asynchronous = true}, other, .node = from};
    *other = (struct end){{&ops, .asynchronous = true}, near, .node = to};
    nodes[from].remotes++;
    nodes[to].remotes++;
    if (nodes[to].is_dead)
        close_end(&other->channel, false);
    *far = &other->channel;
    return &near->channel;
}

static void drop(struct end *end, struct message *message)
{
    DL_DELETE(end->inbox, message);
    resize(message->body, 0);
    resize(message, 0);
}

int network_deliver(double choice)
{
    while (busy_count > 0) {
        /* The square makes some channels much slower than others. */
        const size_t place = (size_t)(choice * choice * (double)busy_count);
        struct end *end = busy[place];
        const struct sidl_channel *channel = &end->channel;
        struct message *message = end->is_closed ? NULL : end->inbox;
        network_running = end->node;
        if (message) {
            nodes[end->node].received++;
            nodes[end->node].bytes += (int64_t)(message->size + message->body_size);
            struct sidl_sink *sink = channel->handler->message(channel->context, message->header,
                                                               message->size, message->body_size);
            if (sink) {
                sink->push(sink, 0, message->body, message->body_size);
                sink->done(sink, true);
            }
            drop(end, message);
            return end->node;
        }
        end->is_busy = false;
        busy[place] = busy[--busy_count];
        if (end->is_cut && !end->is_closed && !end->is_told) {
            end->is_told = true;
            channel->handler->lost(channel->context, SIDL_LOSS_CLOSED, "it has gone");
            return end->node;
        }
    }
    return network_running = NETWORK_NOBODY;
}

void network_kill(int node, uint64_t luck)
{
    nodes[node].is_dead = true;
    node_count = MAX(node_count, node + 1);
    for (size_t i = 0; i < end_count; i++) {
        if (ends[i]->node != node)
            continue;
        const bool was_open = !ends[i]->is_closed;
        close_end(&ends[i]->channel, false);
        ends[i]->is_orphan = was_open;
        while (ends[i]->peer->inbox && (luck = luck << 1 | luck >> 63) % 2)
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a dropped one has left the list */
            drop(ends[i]->peer, ends[i]->peer->inbox->prev);
    }
}

void network_reset(void)
{
    for (size_t i = 0; i < end_count; i++)
        if (ends[i]->is_orphan)
            ends[i]->channel.handler->lost(ends[i]->channel.context, SIDL_LOSS_CLOSED, "it has died");
    for (size_t i = 0; i < end_count; i++) {
        while (ends[i]->inbox)
            drop(ends[i], ends[i]->inbox);
        resize(ends[i], 0);
    }
    end_count = busy_count = 0;
    memset(nodes, 0, (size_t)node_count * sizeof *nodes);
    node_count = 0;
    network_running = NETWORK_NOBODY;
}
