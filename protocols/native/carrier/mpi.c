/* Carries links over MPI. Each chunk of a link's stream is one message, tagged with the receiver's lane.
 *
 * The socket of the handshake stays open. A side that ends the link writes there how many messages it sent,
 * so the other side knows when it has them all. */
#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/mpi_world.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/interrupt.h"

#include <errno.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <utlist.h>

enum { CHUNKS_IN_FLIGHT = 4, SENDS_IN_FLIGHT = 64, RECEIVES_IN_FLIGHT = 64 };

struct parcel {
    MPI_Request request;
    size_t size;
    struct parcel *prev, *next;
    alignas(SIDL_CHUNK_UNIT) unsigned char bytes[];
};

/* It outlives its link until its requests are complete. */
struct lane {
    struct link *link;
    bool reserved; /* for a link to come */
    int tag;
    struct mpi_end peer;
    struct parcel *sends, *receives;
    size_t send_count, send_bytes;
    uint64_t sent, delivered;
    uint64_t farewell; /* the peer's `sent` */
    size_t farewell_bytes;
    struct lane *prev, *next;
};

static bool poll_lanes(struct sidl_poller *poller);

static struct {
    struct lane *all;
    struct lane strays; /* receives what was sent to lanes that are gone */
    size_t reserved, receives;
    int last_tag;
    struct sidl_poller poller;
} lanes = {.poller.poll = poll_lanes};

static bool is_own_thread(void)
{
    return mpi_world.joined && pthread_equal(pthread_self(), mpi_world.thread);
}

static bool may_call_mpi(void)
{
    return mpi_world.thread_safe ? mpi_world.joined : is_own_thread();
}

static bool is_live(const struct lane *lane)
{
    return lane->link && !lane->link->ended;
}

static void fail(struct lane *lane, int status)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    struct native_failure failure;
    if (!lane->link)
        return;
    MPI_Error_string(status, text, &length);
    failure_set(&failure, SIDL_LOSS_CLOSED, "MPI failed on the link with %s: %s", lane->link->peer, text);
    link_fail(lane->link, &failure);
}

static void fail_for_memory(struct lane *lane)
{
    struct native_failure failure;
    failure_from_system(&failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot hold a message for MPI");
    if (lane->link)
        link_fail(lane->link, &failure);
}

static bool is_complete(struct lane *lane, struct parcel *parcel)
{
    int done = 0;
    const int status = MPI_Test(&parcel->request, &done, MPI_STATUS_IGNORE);
    if (status != MPI_SUCCESS)
        fail(lane, status);
    return done || status != MPI_SUCCESS;
}

static bool reap_sends(struct lane *lane)
{
    const size_t before = lane->send_count;
    while (lane->sends && is_complete(lane, lane->sends)) {
        struct parcel *parcel = lane->sends;
        DL_DELETE(lane->sends, parcel);
        lane->send_count--;
        lane->send_bytes -= parcel->size;
        sidl_block_give(parcel);
    }
    return lane->send_count != before;
}

static void post_one(struct lane *lane, size_t chunk_bytes)
{
    struct outbox *outbox = &lane->link->outbox;
    const size_t size = smaller(outbox->bytes, chunk_bytes);
    struct parcel *parcel = sidl_block_take(sizeof *parcel + size);
    if (!parcel) {
        fail_for_memory(lane);
        return;
    }
    for (parcel->size = 0; parcel->size < size;)
        parcel->size += outbox_fill(outbox, parcel->bytes + parcel->size, size - parcel->size);
    const int status = MPI_Isend(parcel->bytes, (int)size, MPI_BYTE, lane->peer.rank, lane->peer.tag,
                                 mpi_world.comm, &parcel->request);
    if (status != MPI_SUCCESS) {
        sidl_block_give(parcel);
        fail(lane, status);
        return;
    }
    DL_APPEND(lane->sends, parcel);
    lane->send_count++;
    lane->send_bytes += size;
    lane->sent++;
    mpi_world.sent[lane->peer.rank]++;
}

/* Unless it posts everything, it keeps so little in flight that the chunks stay in the cache. */
static bool post(struct lane *lane, bool everything)
{
    const uint64_t before = lane->sent;
    while (is_live(lane) && lane->link->outbox.waiting) {
        const size_t chunk_bytes = sidl_settings()->chunk_bytes;
        if (!everything &&
            (lane->send_count >= SENDS_IN_FLIGHT || lane->send_bytes >= CHUNKS_IN_FLIGHT * chunk_bytes))
            break;
        post_one(lane, chunk_bytes);
    }
    return lane->sent != before;
}

static void heed_farewell(struct lane *lane)
{
    if (is_live(lane) && lane->farewell_bytes == sizeof lane->farewell && lane->delivered >= lane->farewell)
        link_lose_peer(lane->link, 0);
}

static bool deliver(struct lane *lane)
{
    const uint64_t before = lane->delivered;
    while (!lane->reserved && lane->receives && is_complete(lane, lane->receives)) {
        struct parcel *parcel = lane->receives;
        DL_DELETE(lane->receives, parcel);
        lanes.receives--;
        lane->delivered++;
        if (lane->link)
            inbox_feed(lane->link, parcel->bytes, whole_units(parcel->size));
        sidl_block_give(parcel);
        heed_farewell(lane);
    }
    return lane->delivered != before;
}

static struct lane *find_lane(int tag)
{
    struct lane *lane;
    DL_SEARCH_SCALAR(lanes.all, lane, tag, tag);
    return lane;
}

/* Starts to receive one message, if there is any. */
static bool probe(void)
{
    int found = 0;
    int size = 0;
    MPI_Message message;
    MPI_Status status;
    if (lanes.receives >= RECEIVES_IN_FLIGHT ||
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, mpi_world.comm, &found, &message, &status) != MPI_SUCCESS ||
        !found)
        return false;
    mpi_world.received++;
    MPI_Get_count(&status, MPI_BYTE, &size);
    struct lane *lane = find_lane(status.MPI_TAG);
    if (!lane || (!lane->reserved && lane->peer.rank != status.MPI_SOURCE))
        lane = &lanes.strays;
    struct parcel *parcel = sidl_block_take(sizeof *parcel + (size_t)size);
    if (!parcel) {
        /* Receiving too little is an error, but lets the sender go on. */
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        fail_for_memory(lane);
        return true;
    }
    *parcel = (struct parcel){.request = MPI_REQUEST_NULL, .size = (size_t)size};
    const int error = MPI_Imrecv(parcel->bytes, size, MPI_BYTE, &message, &parcel->request);
    if (error != MPI_SUCCESS)
        fail(lane, error);
    DL_APPEND(lane->receives, parcel);
    lanes.receives++;
    deliver(lane);
    return true;
}

bool lanes_poll(void)
{
    bool moved = probe();
    moved |= deliver(&lanes.strays);
    struct lane *lane;
    struct lane *next;
    DL_FOREACH_SAFE (lanes.all, lane, next) {
        moved |= deliver(lane);
        moved |= reap_sends(lane);
        if (post(lane, false)) {
            link_moved(lane->link);
            moved = true;
        }
        if (!lane->link && !lane->reserved && !lane->sends && !lane->receives) {
            DL_DELETE(lanes.all, lane);
            free(lane);
        }
    }
    return moved;
}

bool lanes_are_idle(void)
{
    return !lanes.all && lanes.receives == 0;
}

static bool poll_lanes(struct sidl_poller *poller)
{
    if (!may_call_mpi())
        return false;
    const bool moved = lanes_poll();
    if (lanes_are_idle())
        sidl_poller_stop(poller);
    return moved;
}

static bool all_have_opened(void *unused)
{
    (void)unused;
    return lanes.reserved == 0;
}

static bool is_open_or_interrupted(void *mark)
{
    return all_have_opened(NULL) || sidl_is_interrupted(*(const unsigned *)mark);
}

void lanes_settle(void)
{
    if (!all_have_opened(NULL)) {
        sidl_loop_wait(is_open_or_interrupted, &(unsigned){sidl_interrupt_mark()}, INFINITY);
        sidl_loop_wait(all_have_opened, NULL, NATIVE_GRACE_SECONDS);
    }
    if (!may_call_mpi())
        return;
    struct lane *lane;
    DL_FOREACH (lanes.all, lane)
        if (post(lane, true))
            link_moved(lane->link);
}

void lanes_stop(void)
{
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_CLOSED, "the mpi transport has stopped");
    struct lane *lane;
    DL_FOREACH (lanes.all, lane)
        if (lane->link)
            link_fail(lane->link, &failure);
    sidl_poller_stop(&lanes.poller);
}

/* The helper thread may get here too, so other threads leave the posting to the poller. */
static void flush(struct link *link)
{
    struct lane *lane = link->carriage;
    if (!is_own_thread() || !link->socket.started) {
        sidl_loop_rouse();
        return;
    }
    if (lane->send_count >= SENDS_IN_FLIGHT / 2)
        reap_sends(lane);
    post(lane, false);
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    struct link *link = SIDL_OWNER_OF(watch, struct link, socket);
    struct lane *lane = link->carriage;
    const ssize_t size = recv(watch->descriptor, (char *)&lane->farewell + lane->farewell_bytes,
                              sizeof lane->farewell - lane->farewell_bytes, 0);
    if (size <= 0) {
        if (size == 0 || !socket_must_wait(errno))
            link_lose_peer(link, size == 0 ? 0 : errno);
        return;
    }
    lane->farewell_bytes += (size_t)size;
    if (lane->farewell_bytes == sizeof lane->farewell) {
        sidl_watch_stop(watch);
        heed_farewell(lane);
    }
}

static void release(struct link *link)
{
    struct lane *lane = link->carriage;
    if (!link->inherited && link->socket.descriptor >= 0)
        socket_send(link->socket.descriptor, &lane->sent, sizeof lane->sent, -1);
    lane->link = NULL;
}

static const struct carrier carrier = {
    .ops = {link_send, link_queued, link_close}, .flush = flush, .release = release};

struct lane *mpi_reserve(struct mpi_end *end, struct native_failure *failure)
{
    if (!mpi_world.running) {
        failure_set(
            failure, SIDL_LOSS_PROTOCOL,
            "the mpi transport is not running. It needs PRMI_TRANSPORT=mpi in every program of one MPI "
            "launch, and each to start the library");
        return NULL;
    }
    int tag = lanes.last_tag;
    do
        tag = tag % mpi_world.largest_tag + 1;
    while (find_lane(tag) && tag != lanes.last_tag);
    struct lane *lane = find_lane(tag) ? NULL : malloc(sizeof *lane);
    if (!lane) {
        failure_set(failure, SIDL_LOSS_RESOURCE, "there is no memory or MPI tag left for a link");
        return NULL;
    }
    *lane = (struct lane){.reserved = true, .tag = tag};
    *end = (struct mpi_end){.world = mpi_world.id, .rank = mpi_world.rank, .tag = tag};
    DL_APPEND(lanes.all, lane);
    lanes.last_tag = tag;
    lanes.reserved++;
    sidl_poller_start(&lanes.poller);
    return lane;
}

void mpi_abandon(struct lane *lane)
{
    lane->reserved = false;
    lanes.reserved--;
}

bool mpi_carry(struct link *link, struct lane *lane, const struct mpi_end *peer,
               struct native_failure *failure)
{
    if (!mpi_world.running)
        return failure_set(failure, SIDL_LOSS_CLOSED, "the mpi transport has stopped");
    if (peer->world != mpi_world.id || peer->rank < 0 || peer->rank >= mpi_world.size || peer->tag < 0)
        return failure_set(failure, SIDL_LOSS_PROTOCOL,
                           "PRMI_TRANSPORT is mpi, but the two programs are not in one MPI world. Start them "
                           "with one mpiexec, or choose another transport");
    lane->reserved = false;
    lanes.reserved--;
    lane->link = link;
    lane->peer = *peer;
    link->channel.needs_caller = true;
    link->socket.ready = answer_socket;
    link_set_carrier(link, &carrier, lane);
    return true;
}
