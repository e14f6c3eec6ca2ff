/* Takes connections through the handshake, until they have proved that they hold the key.
 *
 * The slots for that are few and fixed, so a stranger costs no memory. While all are taken, newcomers wait in
 * the kernel's queue. They take the slot of whoever has been silent for too long; a real client that loses
 * its slot tries again. */
#include "protocols/native/connect/handshake_server.h"

#include "protocols/native/connect/address.h"
#include "protocols/native/connect/handshake.h"
#include "protocols/native/connect/key.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utlist.h>

enum { SLOTS = 256, SHARE_OF_DESCRIPTORS = 4 };

static const double SURE_WAIT_SECONDS = 1;
static const double LONGEST_WAIT_SECONDS = 10;

struct handshake {
    struct sidl_watch watch;
    struct sidl_timer deadline;
    double began;
    bool is_in_use, local;
    struct greeting greeting;
    struct request request;
    size_t received;
    struct handshake *prev, *next;
};

static struct {
    struct handshake slots[SLOTS];
    struct handshake *waiting; /* the earliest first */
    size_t count;
} handshakes;

static void end(struct handshake *handshake)
{
    socket_close(&handshake->watch);
    sidl_timer_stop(&handshake->deadline);
    DL_DELETE(handshakes.waiting, handshake);
    handshakes.count--;
    handshake->is_in_use = false;
}

static void name_peer(const struct handshake *handshake, char name[LINK_PEER_SIZE])
{
    union address peer;
    char text[ADDRESS_TEXT_SIZE];
    if (handshake->local)
        snprintf(name, LINK_PEER_SIZE, "process %d", socket_own_peer(handshake->watch.descriptor));
    else if (address_of_peer(handshake->watch.descriptor, &peer))
        snprintf(name, LINK_PEER_SIZE, "the process at %s:%u", address_text(&peer, text),
                 address_port(&peer));
    else
        snprintf(name, LINK_PEER_SIZE, "a client");
}

/* A process that is out of descriptors takes them from those that have waited longer. */
static bool prepare(const struct carrier *carrier, const struct handshake *handshake,
                    struct carrier_setup *setup, struct native_failure *failure)
{
    errno = 0;
    while (carrier->prepare && !carrier->prepare(setup, failure))
        if (errno != EMFILE || handshakes.waiting == handshake || !handshakes_make_room())
            return false;
    return true;
}

static bool carry(struct link *link, const struct carrier *carrier, const struct handshake *handshake,
                  struct carrier_setup *setup, struct native_failure *failure)
{
    if (!prepare(carrier, handshake, setup, failure))
        return false;
    link->needs_caller = carrier->needs_caller;
    if (carrier->carry(link, setup, failure))
        return true;
    if (carrier->abandon)
        carrier->abandon(setup);
    return false;
}

/* A link with a carrier, or NULL. */
static struct link *make_link(const struct carrier *carrier, const struct handshake *handshake,
                              struct carrier_setup *setup, struct native_failure *failure)
{
    if (links_accepted() >= sidl_settings()->max_connections) {
        failure_set(failure, SIDL_LOSS_PROTOCOL,
                    "it has its limit of %zu connections; raise PRMI_MAX_CONNECTIONS there",
                    sidl_settings()->max_connections);
        return NULL;
    }
    char name[LINK_PEER_SIZE];
    name_peer(handshake, name);
    struct link *link = link_new(name, true);
    if (!link) {
        failure_from_system(failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot open a link");
        return NULL;
    }
    if (carry(link, carrier, handshake, setup, failure))
        return link;
    link_fail(link, failure);
    return NULL;
}

static void admit(struct handshake *handshake, struct transcript *transcript, const unsigned char *key)
{
    struct native_failure failure;
    struct carrier_setup setup = {.is_server = true, .peer = handshake->request.address, .descriptor = -1};
    struct verdict *verdict = &transcript->verdict;
    *verdict = (struct verdict){.identity = handshake_identity(),
                                .kind = VERDICT_OPEN,
                                .wish = handshake_wish(handshake->watch.descriptor)};
    const struct carrier *carrier = carrier_find(handshake->request.carrier, handshake->local);
    struct link *link = NULL;
    if (!carrier)
        failure_set(&failure, SIDL_LOSS_PROTOCOL, "it has no such transport");
    else if (handshake_settle(transcript, carrier, key, &setup, &failure))
        link = make_link(carrier, handshake, &setup, &failure);
    verdict->address = setup.own;
    if (!link) {
        verdict->kind = failure.loss == SIDL_LOSS_RESOURCE ? VERDICT_EXHAUSTED : VERDICT_REFUSED;
        snprintf(verdict->reason, sizeof verdict->reason, "%.*s", REASON_BYTES - 1, failure.text);
    }
    handshake_prove(transcript, PROVER_SERVER, key);
    const bool sent =
        socket_send(handshake->watch.descriptor, verdict, sizeof *verdict, link ? setup.descriptor : -1);
    if (link && !sent)
        link_lose_peer(link, errno);
    if (setup.descriptor >= 0)
        close(setup.descriptor);
    if (link)
        handshake_start_link(link, &handshake->watch, &handshake->request.identity);
}

static void check_request(struct handshake *handshake)
{
    struct native_failure failure;
    struct transcript transcript = {.greeting = handshake->greeting, .request = handshake->request};
    const unsigned char *key = key_get(&failure);
    if (key && handshake_verify(&transcript, PROVER_CLIENT, key)) {
        if (handshake->request.version == HANDSHAKE_VERSION)
            admit(handshake, &transcript, key);
        return;
    }
    transcript.verdict.kind = VERDICT_UNTRUSTED;
    socket_send(handshake->watch.descriptor, &transcript.verdict, sizeof transcript.verdict, -1);
}

static void read_request(struct handshake *handshake)
{
    unsigned char *request = (unsigned char *)&handshake->request;
    const ssize_t size = recv(handshake->watch.descriptor, request + handshake->received,
                              sizeof handshake->request - handshake->received, 0);
    if (size < 0 && socket_must_wait(errno))
        return;
    handshake->received += size > 0 ? (size_t)size : 0;
    if (size > 0 && memcmp(request, HANDSHAKE_MAGIC, smaller(handshake->received, MAGIC_BYTES)) == 0) {
        if (handshake->received < sizeof handshake->request)
            return;
        check_request(handshake);
    }
    end(handshake);
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    read_request(SIDL_OWNER_OF(watch, struct handshake, watch));
}

/* A request that has arrived is still answered. */
static void cut_short(struct handshake *handshake)
{
    read_request(handshake);
    if (handshake->is_in_use)
        end(handshake);
}

static void expire(struct sidl_timer *timer)
{
    cut_short(SIDL_OWNER_OF(timer, struct handshake, deadline));
}

bool handshakes_make_room(void)
{
    if (!handshakes.waiting)
        return false;
    cut_short(handshakes.waiting);
    return true;
}

static size_t capacity(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return SLOTS;
    return smaller(SLOTS, limit.rlim_cur / SHARE_OF_DESCRIPTORS + 1);
}

bool handshakes_have_room(void)
{
    return handshakes.count < capacity() || sidl_now() - handshakes.waiting->began >= SURE_WAIT_SECONDS;
}

void handshakes_accept(int socket, bool local)
{
    if (local && socket_own_peer(socket) < 0) {
        close(socket);
        return;
    }
    if (handshakes.count >= capacity())
        handshakes_make_room();
    struct handshake *handshake = handshakes.slots;
    while (handshake->is_in_use)
        handshake++;
    *handshake = (struct handshake){.watch = {.ready = answer_socket, .descriptor = socket},
                                    .deadline.fire = expire,
                                    .began = sidl_now(),
                                    .is_in_use = true,
                                    .local = local,
                                    .greeting = {.magic = HANDSHAKE_MAGIC, .version = HANDSHAKE_VERSION}};
    DL_APPEND(handshakes.waiting, handshake);
    handshakes.count++;
    randombytes_buf(handshake->greeting.nonce, sizeof handshake->greeting.nonce);
    if (socket_send(socket, &handshake->greeting, sizeof handshake->greeting, -1) &&
        sidl_watch_start(&handshake->watch, EPOLLIN))
        sidl_timer_start(&handshake->deadline, LONGEST_WAIT_SECONDS);
    else
        end(handshake);
}

void handshakes_refuse_busy(int socket)
{
    const struct greeting greeting = {.magic = HANDSHAKE_MAGIC, .version = HANDSHAKE_VERSION, .busy = 1};
    socket_send(socket, &greeting, sizeof greeting, -1);
    close(socket);
}

void handshakes_end(void)
{
    while (handshakes.waiting)
        end(handshakes.waiting);
}
