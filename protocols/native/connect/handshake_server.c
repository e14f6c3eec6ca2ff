/* Where connections wait until they have proved that they hold the key.
 *
 * The places are few and fixed, so a stranger costs no memory. A newcomer takes the place of whoever has
 * waited longest; a real client that loses its place tries again. */
#include "protocols/native/connect/handshake_server.h"

#include "protocols/native/carrier/segment.h"
#include "protocols/native/link/sockets.h"
#include "protocols/native/connect/address.h"
#include "protocols/native/connect/handshake.h"
#include "protocols/native/connect/key.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utlist.h>

enum { PLACES = 256, SHARE_OF_DESCRIPTORS = 4 };

static const double LONGEST_WAIT_SECONDS = 10;

struct guest {
    struct sidl_watch watch;
    struct sidl_timer deadline;
    bool present, local;
    struct greeting greeting;
    struct request request;
    size_t received;
    struct guest *prev, *next;
};

static struct {
    struct guest places[PLACES];
    struct guest *waiting; /* the earliest first */
    size_t count;
} lobby;

static void leave(struct guest *guest)
{
    socket_close(&guest->watch);
    sidl_timer_stop(&guest->deadline);
    DL_DELETE(lobby.waiting, guest);
    lobby.count--;
    guest->present = false;
}

static void name_peer(const struct guest *guest, char name[LINK_PEER_SIZE])
{
    union address peer = {0};
    socklen_t size = sizeof peer;
    char text[ADDRESS_TEXT_SIZE];
    if (guest->local)
        snprintf(name, LINK_PEER_SIZE, "process %d", socket_own_peer(guest->watch.descriptor));
    else if (getpeername(guest->watch.descriptor, &peer.any, &size) == 0)
        snprintf(name, LINK_PEER_SIZE, "the process at %s:%u", address_text(&peer, text),
                 address_port(&peer));
    else
        snprintf(name, LINK_PEER_SIZE, "a client");
}

static bool carry_over_mpi(struct link *link, struct transcript *transcript, struct native_failure *failure)
{
    struct lane *lane = mpi_reserve(&transcript->verdict.mpi, failure);
    if (!lane)
        return false;
    if (mpi_carry(link, lane, &transcript->request.mpi, failure))
        return true;
    mpi_abandon(lane);
    return false;
}

static bool carry(struct link *link, const struct guest *guest, struct transcript *transcript, int *segment,
                  struct native_failure *failure)
{
    const uint32_t carrier = transcript->request.carrier;
    if (carrier == CARRIER_MPI)
        return carry_over_mpi(link, transcript, failure);
    if (carrier != (guest->local ? CARRIER_SHM : CARRIER_TCP))
        return failure_set(failure, SIDL_LOSS_PROTOCOL, "it has no such transport");
    if (carrier == CARRIER_TCP)
        return tcp_carry(link, failure);
    *segment = segment_create(failure);
    while (*segment < 0 && errno == EMFILE && lobby.waiting != guest)
        *segment = lobby_make_room() ? segment_create(failure) : -1;
    return *segment >= 0 && shm_carry(link, *segment, failure);
}

/* A link with an owner, or NULL. */
static struct link *make_link(const struct guest *guest, struct transcript *transcript, int *segment,
                              struct native_failure *failure)
{
    if (links_accepted() >= sidl_settings()->max_connections) {
        failure_set(failure, SIDL_LOSS_RESOURCE,
                    "it has its limit of %zu connections; raise PRMI_MAX_CONNECTIONS there",
                    sidl_settings()->max_connections);
        return NULL;
    }
    char name[LINK_PEER_SIZE];
    name_peer(guest, name);
    struct link *link = link_new(name, true);
    if (!link) {
        failure_from_system(failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot open a link");
        return NULL;
    }
    if (carry(link, guest, transcript, segment, failure)) {
        if (sidl_channel_accept((enum sidl_service)transcript->request.service, &link->channel))
            return link;
        failure_set(failure, SIDL_LOSS_PROTOCOL, "it does not take this kind of call now");
    }
    link_close(&link->channel, false);
    return NULL;
}

static void admit(struct guest *guest, struct transcript *transcript, const unsigned char *key)
{
    struct native_failure failure;
    struct verdict *verdict = &transcript->verdict;
    int segment = -1;
    struct link *link = make_link(guest, transcript, &segment, &failure);
    if (link) {
        verdict->kind = VERDICT_OPEN;
    } else {
        verdict->kind = failure.loss == SIDL_LOSS_RESOURCE ? VERDICT_EXHAUSTED : VERDICT_REFUSED;
        snprintf(verdict->reason, sizeof verdict->reason, "%.*s", REASON_BYTES - 1, failure.text);
    }
    handshake_prove(transcript, PROVER_SERVER, key);
    const int socket = guest->watch.descriptor;
    const bool sent = socket_send(socket, verdict, sizeof *verdict, link ? segment : -1);
    if (link && !sent)
        link_lose_peer(link, errno);
    if (segment >= 0)
        close(segment);
    if (link) {
        sidl_watch_stop(&guest->watch);
        guest->watch.descriptor = -1;
        link_start(link, socket);
    }
}

static void judge(struct guest *guest)
{
    struct native_failure failure;
    struct transcript transcript = {.greeting = guest->greeting, .request = guest->request};
    const unsigned char *key = key_get(&failure);
    if (key && handshake_verify(&transcript, PROVER_CLIENT, key)) {
        if (guest->request.version == HANDSHAKE_VERSION)
            admit(guest, &transcript, key);
        return;
    }
    transcript.verdict.kind = VERDICT_UNTRUSTED;
    socket_send(guest->watch.descriptor, &transcript.verdict, sizeof transcript.verdict, -1);
}

static void listen_to(struct guest *guest)
{
    unsigned char *request = (unsigned char *)&guest->request;
    const ssize_t size =
        recv(guest->watch.descriptor, request + guest->received, sizeof guest->request - guest->received, 0);
    if (size < 0 && socket_must_wait(errno))
        return;
    guest->received += size > 0 ? (size_t)size : 0;
    if (size > 0 && memcmp(request, HANDSHAKE_MAGIC, smaller(guest->received, MAGIC_BYTES)) == 0) {
        if (guest->received < sizeof guest->request)
            return;
        judge(guest);
    }
    leave(guest);
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    listen_to(SIDL_OWNER_OF(watch, struct guest, watch));
}

/* A request that has arrived is still answered. */
static void hear_out(struct guest *guest)
{
    listen_to(guest);
    if (guest->present)
        leave(guest);
}

static void expire(struct sidl_timer *timer)
{
    hear_out(SIDL_OWNER_OF(timer, struct guest, deadline));
}

bool lobby_make_room(void)
{
    if (!lobby.waiting)
        return false;
    hear_out(lobby.waiting);
    return true;
}

static size_t capacity(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return PLACES;
    return smaller(PLACES, limit.rlim_cur / SHARE_OF_DESCRIPTORS + 1);
}

void lobby_enter(int socket, bool local)
{
    if (local && socket_own_peer(socket) < 0) {
        close(socket);
        return;
    }
    if (lobby.count >= capacity())
        lobby_make_room();
    struct guest *guest = lobby.places;
    while (guest->present)
        guest++;
    *guest = (struct guest){.watch = {.ready = answer_socket, .descriptor = socket},
                            .deadline.fire = expire,
                            .present = true,
                            .local = local,
                            .greeting = {.magic = HANDSHAKE_MAGIC, .version = HANDSHAKE_VERSION}};
    DL_APPEND(lobby.waiting, guest);
    lobby.count++;
    randombytes_buf(guest->greeting.nonce, sizeof guest->greeting.nonce);
    if (socket_send(socket, &guest->greeting, sizeof guest->greeting, -1) &&
        sidl_watch_start(&guest->watch, EPOLLIN))
        sidl_timer_start(&guest->deadline, LONGEST_WAIT_SECONDS);
    else
        leave(guest);
}

void lobby_turn_away(int socket)
{
    const struct greeting greeting = {.magic = HANDSHAKE_MAGIC, .version = HANDSHAKE_VERSION, .busy = 1};
    socket_send(socket, &greeting, sizeof greeting, -1);
    close(socket);
}

void lobby_clear(void)
{
    while (lobby.waiting)
        leave(lobby.waiting);
}
