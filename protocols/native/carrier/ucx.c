/* Carries a link through UCX, and so by RDMA where the fabric has it. The parts are in ../ucx/. */
#include "protocols/native/carrier/ucx.h"

#include "protocols/native/carrier/carriers.h"
#include "protocols/native/ucx/connection.h"

_Static_assert(sizeof(struct carrier_address) == UCX_HASH_BYTES, "the handshake's proofs cover the hash");

/* A run ends with its slice, and the next waits for a round trip. */
enum { CHUNKS_PER_LONG_SLICE = 32 };

static struct ucx_connection *connection_of(const struct link *link)
{
    return link->carrier_state;
}

static void flush(struct link *link)
{
    ucx_sender_flush(&connection_of(link)->sender);
}

static void send_message(struct sidl_channel *channel, const void *header, size_t size,
                         struct sidl_source *body)
{
    struct link_channel *own = (struct link_channel *)channel;
    if (body || !ucx_sender_send(&connection_of(own->link)->sender, own, header, size))
        channel_send(channel, header, size, body);
}

static size_t staged(const struct link *link)
{
    return ucx_sender_staged(&connection_of(link)->sender);
}

static size_t unsafe(struct link *link)
{
    return ucx_sender_unsafe(&connection_of(link)->sender);
}

static void release(struct link *link)
{
    ucx_connection_free(connection_of(link));
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    ucx_connection_answer(connection_of(SIDL_OWNER_OF(watch, struct link, socket)));
}

static bool prepare(struct carrier_setup *setup, struct native_failure *failure)
{
    setup->state = ucx_connection_new(setup->own.bytes, failure);
    return setup->state;
}

static void abandon(struct carrier_setup *setup)
{
    ucx_connection_free(setup->state);
}

static bool carry(struct link *link, struct carrier_setup *setup, struct native_failure *failure)
{
    static const struct carrier_ops ops = {
        .release = release, .flush = flush, .send = send_message, .staged = staged, .unsafe = unsafe};
    if (!ucx_connection_start(setup->state, link, setup->peer.bytes, failure))
        return false;
    link->outbox.slice_bytes =
        smaller(CHUNKS_PER_LONG_SLICE * sidl_settings()->chunk_bytes, UCX_LONGEST_PACKET);
    link->socket.ready = answer_socket;
    link_set_carrier(link, &ops, setup->state);
    return true;
}

const struct carrier ucx_carrier = {.number = UCX_CARRIER_NUMBER,
                                    .transport = SIDL_TRANSPORT_UCX,
                                    .by_local_socket = true,
                                    .by_tcp = true,
                                    .prepare = prepare,
                                    .abandon = abandon,
                                    .carry = carry};

void ucx_carrier_stop(void)
{
    ucx_connections_end();
}

void ucx_carrier_disown(void)
{
    ucx_worker_disown();
}
