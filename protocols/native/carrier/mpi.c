/* Carries links over MPI. Each chunk of a link's stream is one message, tagged with the receiver's endpoint.
 *
 * The socket of the handshake stays open. A side that ends the link writes there how many messages it sent,
 * so the other side knows when it has them all. */
#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/mpi_state.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/interrupt.h"

#include <errno.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum { CHUNKS_IN_FLIGHT = 4, SENDS_IN_FLIGHT = 64, RECEIVES_IN_FLIGHT = 64 };

/* Where one end of a link receives. */
struct mpi_address {
    uint64_t world;
    int32_t rank, tag;
};
_Static_assert(sizeof(struct mpi_address) == sizeof(struct carrier_address), "the handshake has room for it");

struct chunk {
    MPI_Request request;
    size_t size;
    struct chunk *prev, *next;
    alignas(SIDL_CHUNK_UNIT) unsigned char bytes[];
};

/* One end of a link. It outlives the link until its requests are complete. */
struct endpoint {
    struct link *link;
    bool reserved; /* for a link to come */
    int tag;
    struct mpi_address peer;
    struct chunk *sends, *receives;
    size_t send_count, send_bytes;
    uint64_t sent, delivered;
    uint64_t peer_sent; /* as its socket tells at the end */
    size_t peer_sent_bytes;
    struct endpoint *prev, *next;
};

static bool poll_endpoints(struct sidl_poller *poller);

static struct {
    struct endpoint *all;
    struct endpoint strays; /* receives what was sent to endpoints that are gone */
    size_t reserved, receives;
    int last_tag;
    struct sidl_poller poller;
} endpoints = {.poller.poll = poll_endpoints};

static bool is_own_thread(void)
{
    return mpi_world.joined && pthread_equal(pthread_self(), mpi_world.thread);
}

static bool may_call_mpi(void)
{
    return mpi_world.thread_safe ? mpi_world.joined : is_own_thread();
}

static bool is_live(const struct endpoint *endpoint)
{
    return endpoint->link && !endpoint->link->has_ended;
}

static void fail(struct endpoint *endpoint, int status)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    struct native_failure failure;
    if (!endpoint->link)
        return;
    MPI_Error_string(status, text, &length);
    failure_set(&failure, SIDL_LOSS_CLOSED, "MPI failed on the link with %s: %s", endpoint->link->peer, text);
    link_fail(endpoint->link, &failure);
}

static void fail_for_memory(struct endpoint *endpoint)
{
    struct native_failure failure;
    failure_from_system(&failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot hold a message for MPI");
    if (endpoint->link)
        link_fail(endpoint->link, &failure);
}

static bool is_complete(struct endpoint *endpoint, struct chunk *chunk)
{
    int done = 0;
    const int status = MPI_Test(&chunk->request, &done, MPI_STATUS_IGNORE);
    if (status != MPI_SUCCESS)
        fail(endpoint, status);
    return done || status != MPI_SUCCESS;
}

static bool reap_sends(struct endpoint *endpoint)
{
    const size_t before = endpoint->send_count;
    while (endpoint->sends && is_complete(endpoint, endpoint->sends)) {
        struct chunk *chunk = endpoint->sends;
        DL_DELETE(endpoint->sends, chunk);
        endpoint->send_count--;
        endpoint->send_bytes -= chunk->size;
        sidl_block_give(chunk);
    }
    return endpoint->send_count != before;
}

static void post_one(struct endpoint *endpoint, size_t chunk_bytes)
{
    struct outbox *outbox = &endpoint->link->outbox;
    const size_t size = smaller(outbox->bytes, chunk_bytes);
    struct chunk *chunk = sidl_block_take(sizeof *chunk + size);
    if (!chunk) {
        fail_for_memory(endpoint);
        return;
    }
    for (chunk->size = 0; outbox->waiting && chunk->size < size;)
        chunk->size += outbox_fill(outbox, chunk->bytes + chunk->size, size - chunk->size);
    const int status = MPI_Isend(chunk->bytes, (int)chunk->size, MPI_BYTE, endpoint->peer.rank,
                                 endpoint->peer.tag, mpi_world.comm, &chunk->request);
    if (status != MPI_SUCCESS) {
        sidl_block_give(chunk);
        fail(endpoint, status);
        return;
    }
    DL_APPEND(endpoint->sends, chunk);
    endpoint->send_count++;
    endpoint->send_bytes += chunk->size;
    endpoint->sent++;
    mpi_world.sent[endpoint->peer.rank]++;
}

/* Unless it posts everything, it keeps so little in flight that the chunks stay in the cache. */
static bool post(struct endpoint *endpoint, bool everything)
{
    const uint64_t before = endpoint->sent;
    while (is_live(endpoint) && endpoint->link->outbox.waiting) {
        const size_t chunk_bytes = sidl_settings()->chunk_bytes;
        if (!everything && (endpoint->send_count >= SENDS_IN_FLIGHT ||
                            endpoint->send_bytes >= CHUNKS_IN_FLIGHT * chunk_bytes))
            break;
        post_one(endpoint, chunk_bytes);
    }
    return endpoint->sent != before;
}

static void end_if_all_came(struct endpoint *endpoint)
{
    if (is_live(endpoint) && endpoint->peer_sent_bytes == sizeof endpoint->peer_sent &&
        endpoint->delivered >= endpoint->peer_sent)
        link_lose_peer(endpoint->link, 0);
}

static bool deliver(struct endpoint *endpoint)
{
    const uint64_t before = endpoint->delivered;
    while (!endpoint->reserved && endpoint->receives && is_complete(endpoint, endpoint->receives)) {
        struct chunk *chunk = endpoint->receives;
        DL_DELETE(endpoint->receives, chunk);
        endpoints.receives--;
        endpoint->delivered++;
        if (endpoint->link)
            inbox_feed(endpoint->link, chunk->bytes, whole_units(chunk->size));
        sidl_block_give(chunk);
        end_if_all_came(endpoint);
    }
    return endpoint->delivered != before;
}

static struct endpoint *find_endpoint(int tag)
{
    struct endpoint *endpoint;
    DL_SEARCH_SCALAR(endpoints.all, endpoint, tag, tag);
    return endpoint;
}

/* Starts to receive one message, if there is any. */
static bool probe(void)
{
    int found = 0;
    int size = 0;
    MPI_Message message;
    MPI_Status status;
    if (endpoints.receives >= RECEIVES_IN_FLIGHT ||
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, mpi_world.comm, &found, &message, &status) != MPI_SUCCESS ||
        !found)
        return false;
    mpi_world.received++;
    MPI_Get_count(&status, MPI_BYTE, &size);
    struct endpoint *endpoint = find_endpoint(status.MPI_TAG);
    if (!endpoint || (!endpoint->reserved && endpoint->peer.rank != status.MPI_SOURCE))
        endpoint = &endpoints.strays;
    struct chunk *chunk = sidl_block_take(sizeof *chunk + (size_t)size);
    if (!chunk) {
        /* Receiving too little is an error, but lets the sender go on. */
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        fail_for_memory(endpoint);
        return true;
    }
    *chunk = (struct chunk){.request = MPI_REQUEST_NULL, .size = (size_t)size};
    const int error = MPI_Imrecv(chunk->bytes, size, MPI_BYTE, &message, &chunk->request);
    if (error != MPI_SUCCESS)
        fail(endpoint, error);
    DL_APPEND(endpoint->receives, chunk);
    endpoints.receives++;
    deliver(endpoint);
    return true;
}

bool endpoints_poll(void)
{
    bool moved = probe();
    moved |= deliver(&endpoints.strays);
    struct endpoint *endpoint;
    struct endpoint *next;
    DL_FOREACH_SAFE (endpoints.all, endpoint, next) {
        moved |= deliver(endpoint);
        moved |= reap_sends(endpoint);
        if (post(endpoint, false)) {
            link_moved(endpoint->link);
            moved = true;
        }
        if (!endpoint->link && !endpoint->reserved && !endpoint->sends && !endpoint->receives) {
            DL_DELETE(endpoints.all, endpoint);
            free(endpoint);
        }
    }
    return moved;
}

bool endpoints_are_idle(void)
{
    return !endpoints.all && endpoints.receives == 0;
}

static bool poll_endpoints(struct sidl_poller *poller)
{
    if (!may_call_mpi())
        return false;
    const bool moved = endpoints_poll();
    if (endpoints_are_idle())
        sidl_poller_stop(poller);
    return moved;
}

static bool all_have_opened(void *unused)
{
    (void)unused;
    return endpoints.reserved == 0;
}

static bool is_open_or_interrupted(void *mark)
{
    return all_have_opened(NULL) || sidl_is_interrupted(*(const unsigned *)mark);
}

void endpoints_settle(void)
{
    if (!all_have_opened(NULL)) {
        sidl_loop_wait(is_open_or_interrupted, &(unsigned){sidl_interrupt_mark()}, INFINITY);
        sidl_loop_wait(all_have_opened, NULL, NATIVE_GRACE_SECONDS);
    }
    if (!may_call_mpi())
        return;
    struct endpoint *endpoint;
    DL_FOREACH (endpoints.all, endpoint)
        if (post(endpoint, true))
            link_moved(endpoint->link);
}

void endpoints_stop(void)
{
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_CLOSED, "the mpi transport has stopped");
    struct endpoint *endpoint;
    DL_FOREACH (endpoints.all, endpoint)
        if (endpoint->link)
            link_fail(endpoint->link, &failure);
    sidl_poller_stop(&endpoints.poller);
}

/* The helper thread may get here too, so other threads leave the posting to the poller. */
static void flush(struct link *link)
{
    struct endpoint *endpoint = link->carrier_state;
    if (!is_own_thread() || !link->socket.started) {
        sidl_loop_rearm();
        return;
    }
    if (endpoint->send_count >= SENDS_IN_FLIGHT / 2)
        reap_sends(endpoint);
    post(endpoint, false);
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    struct link *link = SIDL_OWNER_OF(watch, struct link, socket);
    struct endpoint *endpoint = link->carrier_state;
    const ssize_t size = recv(watch->descriptor, (char *)&endpoint->peer_sent + endpoint->peer_sent_bytes,
                              sizeof endpoint->peer_sent - endpoint->peer_sent_bytes, 0);
    if (size <= 0) {
        if (size == 0 || !socket_must_wait(errno))
            link_lose_peer(link, size == 0 ? 0 : errno);
        return;
    }
    endpoint->peer_sent_bytes += (size_t)size;
    if (endpoint->peer_sent_bytes == sizeof endpoint->peer_sent) {
        sidl_watch_stop(watch);
        end_if_all_came(endpoint);
    }
}

static void release(struct link *link)
{
    struct endpoint *endpoint = link->carrier_state;
    if (!link->is_inherited && link->socket.descriptor >= 0)
        socket_send(link->socket.descriptor, &endpoint->sent, sizeof endpoint->sent, -1);
    endpoint->link = NULL;
}

/* The endpoint receives from now on. */
static bool prepare(struct carrier_setup *setup, struct native_failure *failure)
{
    if (!mpi_world.running)
        return failure_set(
            failure, SIDL_LOSS_PROTOCOL,
            "the mpi transport is not running. It needs PRMI_TRANSPORT=mpi in every program of one MPI "
            "launch, and each to start the library");
    int tag = endpoints.last_tag;
    do
        tag = tag % mpi_world.largest_tag + 1;
    while (find_endpoint(tag) && tag != endpoints.last_tag);
    struct endpoint *endpoint = find_endpoint(tag) ? NULL : malloc(sizeof *endpoint);
    if (!endpoint)
        return failure_set(failure, SIDL_LOSS_RESOURCE, "there is no memory or MPI tag left for a link");
    *endpoint = (struct endpoint){.reserved = true, .tag = tag};
    setup->state = endpoint;
    memcpy(&setup->own, &(struct mpi_address){mpi_world.id, mpi_world.rank, tag}, sizeof setup->own);
    DL_APPEND(endpoints.all, endpoint);
    endpoints.last_tag = tag;
    endpoints.reserved++;
    sidl_poller_start(&endpoints.poller);
    return true;
}

static void end_reservation(struct carrier_setup *setup)
{
    struct endpoint *endpoint = setup->state;
    endpoint->reserved = false;
    endpoints.reserved--;
}

static bool carry(struct link *link, struct carrier_setup *setup, struct native_failure *failure)
{
    static const struct carrier_ops ops = {.release = release, .flush = flush};
    struct endpoint *endpoint = setup->state;
    const struct mpi_address *peer = memcpy(&endpoint->peer, &setup->peer, sizeof *peer);
    if (!mpi_world.running)
        return failure_set(failure, SIDL_LOSS_CLOSED, "the mpi transport has stopped");
    if (peer->world != mpi_world.id || peer->rank < 0 || peer->rank >= mpi_world.size || peer->tag < 0)
        return failure_set(failure, SIDL_LOSS_PROTOCOL,
                           "PRMI_TRANSPORT is mpi, but the two programs are not in one MPI world. Start them "
                           "with one mpiexec, or choose another transport");
    end_reservation(setup);
    endpoint->link = link;
    link->socket.ready = answer_socket;
    link_set_carrier(link, &ops, endpoint);
    return true;
}

const struct carrier mpi_carrier = {.number = 3,
                                    .transport = SIDL_TRANSPORT_MPI,
                                    .by_local_socket = true,
                                    .by_tcp = true,
                                    .needs_caller = true,
                                    .prepare = prepare,
                                    .abandon = end_reservation,
                                    .carry = carry};
