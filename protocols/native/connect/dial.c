/* Takes a new link through the handshake. A dial stands in for the link's carrier until then. */
#include "protocols/native/connect/dial.h"

#include "protocols/native/connect/handshake.h"
#include "protocols/native/connect/key.h"
#include "protocols/native/connect/resolver.h"
#include "protocols/native/connect/route.h"
#include "protocols/native/link/directory.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { HANG_UPS_WITHOUT_GREETING = 3 };

static const double FIRST_RETRY_SECONDS = 2e-3;
static const double LONGEST_RETRY_SECONDS = 0.25;

struct dial {
    struct link *link;
    unsigned port;
    struct lookup *lookup;
    struct route route;
    struct sidl_timer deadline, retry;
    unsigned hang_ups;
    bool greeted; /* ever */

    struct sidl_watch watch;
    bool local;
    struct transcript transcript;
    size_t known;                  /* bytes of the transcript */
    const struct carrier *carrier; /* once it is prepared, and until the link has it */
    struct carrier_setup setup;
};

static void hang_up(struct dial *dial)
{
    socket_close(&dial->watch);
    if (dial->setup.descriptor >= 0)
        close(dial->setup.descriptor);
    dial->setup.descriptor = -1;
}

static void abandon_carrier(struct dial *dial)
{
    if (dial->carrier && dial->carrier->abandon)
        dial->carrier->abandon(&dial->setup);
    dial->carrier = NULL;
}

static bool prepare_carrier(struct dial *dial, const struct carrier *carrier, struct native_failure *failure)
{
    if (carrier == dial->carrier)
        return true;
    abandon_carrier(dial);
    dial->link->needs_caller = carrier->needs_caller;
    if (carrier->prepare && !carrier->prepare(&dial->setup, failure))
        return false;
    dial->carrier = carrier;
    return true;
}

static void free_dial(struct dial *dial)
{
    hang_up(dial);
    route_stop(&dial->route);
    sidl_timer_stop(&dial->deadline);
    sidl_timer_stop(&dial->retry);
    if (dial->lookup)
        lookup_cancel(dial->lookup);
    abandon_carrier(dial);
    free(dial);
}

static void give_up(struct dial *dial, const struct native_failure *cause)
{
    struct native_failure failure;
    failure_set(&failure, cause->loss, "cannot connect to %s: %s", dial->link->peer, cause->text);
    link_fail(dial->link, &failure);
}

static void give_up_for(struct dial *dial, int error)
{
    struct native_failure failure;
    failure_from_system(&failure, error == ETIMEDOUT ? SIDL_LOSS_TIMEOUT : SIDL_LOSS_UNREACHABLE, error,
                        "cannot connect to %s", dial->link->peer);
    link_fail(dial->link, &failure);
}

/* A crowded server hangs up on those that it has not heard yet. A dead one refuses the next try. */
static void try_again(struct dial *dial)
{
    hang_up(dial);
    if (++dial->hang_ups >= HANG_UPS_WITHOUT_GREETING && !dial->greeted)
        give_up_for(dial, ECONNRESET);
    else
        sidl_timer_start(&dial->retry, fmin(dial->hang_ups * FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS));
}

static bool check_greeting(const struct dial *dial, struct native_failure *failure)
{
    const struct greeting *greeting = &dial->transcript.greeting;
    if (memcmp(greeting->magic, HANDSHAKE_MAGIC, smaller(dial->known, MAGIC_BYTES)) != 0)
        return failure_set(failure, SIDL_LOSS_PROTOCOL, "what listens there does not speak this protocol");
    if (dial->known < offsetof(struct greeting, busy))
        return true;
    if (greeting->version == __builtin_bswap32(HANDSHAKE_VERSION))
        return failure_set(failure, SIDL_LOSS_PROTOCOL, "its machine has another byte order");
    if (greeting->version != HANDSHAKE_VERSION)
        return failure_set(
            failure, SIDL_LOSS_PROTOCOL,
            "it speaks version %u of the protocol, and this process version %d. Use one release "
            "of prmi on both sides",
            greeting->version, HANDSHAKE_VERSION);
    if (dial->known == sizeof *greeting && greeting->busy)
        return failure_from_system(failure, SIDL_LOSS_RESOURCE, EMFILE, "it refuses");
    return true;
}

static const struct carrier *demanded_carrier(const struct dial *dial)
{
    return dial->link->is_aside ? NULL : carrier_demanded();
}

static bool send_request(struct dial *dial, struct native_failure *failure)
{
    const unsigned char *key = key_get(failure);
    const struct carrier *demanded = demanded_carrier(dial);
    if (!key || !prepare_carrier(dial, demanded ? demanded : carrier_best(dial->local), failure))
        return false;
    struct request *request = &dial->transcript.request;
    *request = (struct request){.magic = HANDSHAKE_MAGIC,
                                .version = HANDSHAKE_VERSION,
                                .carrier = dial->carrier->number,
                                .wish = handshake_wish(dial->watch.descriptor),
                                .identity = handshake_identity(),
                                .address = dial->setup.own};
    randombytes_buf(request->nonce, sizeof request->nonce);
    handshake_prove(&dial->transcript, PROVER_CLIENT, key);
    dial->greeted = true;
    dial->known = offsetof(struct transcript, verdict);
    if (!socket_send(dial->watch.descriptor, (const char *)request + MAGIC_BYTES,
                     sizeof *request - MAGIC_BYTES, -1))
        try_again(dial);
    return true;
}

static bool check_verdict(struct dial *dial, struct native_failure *failure)
{
    const struct verdict *verdict = &dial->transcript.verdict;
    const unsigned char *key = key_get(failure);
    if (!key)
        return false;
    if (!handshake_verify(&dial->transcript, PROVER_SERVER, key))
        return failure_set(
            failure, SIDL_LOSS_UNTRUSTED,
            "it does not hold the key in %s. Give both sides the same key file (PRMI_KEY_FILE)", key_file());
    if (verdict->kind != VERDICT_OPEN)
        return failure_set(failure,
                           verdict->kind == VERDICT_EXHAUSTED ? SIDL_LOSS_RESOURCE : SIDL_LOSS_PROTOCOL,
                           "it refuses: %.*s", REASON_BYTES, verdict->reason);
    return handshake_settle(&dial->transcript, dial->carrier, key, &dial->setup, failure);
}

/* May free the dial, unless it fails. */
static bool open_link(struct dial *dial, struct native_failure *failure)
{
    struct link *link = dial->link;
    const struct verdict *verdict = &dial->transcript.verdict;
    if (directory_awaits_answer(verdict->identity.process)) {
        try_again(dial);
        return true;
    }
    if (directory_merge(link, verdict->identity.process)) {
        link_lose_peer(link, 0);
        return true;
    }
    dial->setup.peer = verdict->address;
    if (!dial->carrier->carry(link, &dial->setup, failure))
        return false;
    dial->carrier = NULL;
    handshake_start_link(link, &dial->watch, &verdict->identity);
    free_dial(dial);
    return true;
}

static bool advance(struct dial *dial, struct native_failure *failure)
{
    if (dial->known <= sizeof(struct greeting))
        return check_greeting(dial, failure) &&
               (dial->known < sizeof(struct greeting) || send_request(dial, failure));
    return dial->known < sizeof dial->transcript ||
           (check_verdict(dial, failure) && open_link(dial, failure));
}

static void answer_socket(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    struct dial *dial = SIDL_OWNER_OF(watch, struct dial, watch);
    if (dial->link->has_ended)
        return;
    const size_t end =
        dial->known < sizeof(struct greeting) ? sizeof(struct greeting) : sizeof dial->transcript;
    const ssize_t size = socket_receive(watch->descriptor, (char *)&dial->transcript + dial->known,
                                        end - dial->known, &dial->setup.descriptor);
    struct native_failure failure;
    if (size > 0) {
        dial->known += (size_t)size;
        if (!advance(dial, &failure))
            give_up(dial, &failure);
    } else if (size == 0 || errno == ECONNRESET) {
        try_again(dial);
    } else if (!socket_must_wait(errno)) {
        give_up_for(dial, errno);
    }
}

static void take_socket(struct route *route, int socket, bool local)
{
    struct dial *dial = SIDL_OWNER_OF(route, struct dial, route);
    dial->watch.descriptor = socket;
    dial->local = local;
    dial->known = 0;
    if (!sidl_watch_start(&dial->watch, EPOLLIN))
        give_up_for(dial, errno);
}

static void take_error(struct route *route, int error)
{
    struct dial *dial = SIDL_OWNER_OF(route, struct dial, route);
    struct native_failure failure;
    if (error == ECONNRESET) {
        try_again(dial);
    } else if (error == 0) {
        failure_set(&failure, SIDL_LOSS_UNREACHABLE,
                    "PRMI_TRANSPORT is shm, but the server is on another host or is another user's");
        give_up(dial, &failure);
    } else if (error == ECONNREFUSED) {
        const bool is_shm = route->transport == SIDL_TRANSPORT_SHM;
        failure_set(&failure, is_shm ? SIDL_LOSS_UNREACHABLE : SIDL_LOSS_VACANT, "nothing listens there%s",
                    is_shm ? " for shared memory, which PRMI_TRANSPORT demands"
                           : ". The server has ended, or is on another host and needs PRMI_LISTEN");
        give_up(dial, &failure);
    } else {
        give_up_for(dial, error);
    }
}

static void retry(struct sidl_timer *timer)
{
    route_seek(&SIDL_OWNER_OF(timer, struct dial, retry)->route);
}

static void expire(struct sidl_timer *timer)
{
    struct dial *dial = SIDL_OWNER_OF(timer, struct dial, deadline);
    const char *state = dial->lookup ? "its name was not resolved" : "it did not answer";
    if (dial->watch.descriptor >= 0 || route_is_connected(&dial->route))
        state = "it took the connection, but did not finish the handshake";
    struct native_failure failure;
    failure_set(&failure, SIDL_LOSS_TIMEOUT, "%s within %g s (PRMI_CONNECT_SECONDS)", state,
                sidl_settings()->connect_seconds);
    give_up(dial, &failure);
}

static void take_addresses(void *context, const struct addresses *addresses, const char *error)
{
    struct dial *dial = context;
    dial->lookup = NULL;
    if (error) {
        struct native_failure failure;
        failure_set(&failure, SIDL_LOSS_UNREACHABLE, "its host is unknown: %s", error);
        give_up(dial, &failure);
        return;
    }
    route_set(&dial->route, addresses, dial->port);
    route_seek(&dial->route);
}

static void release(struct link *link)
{
    free_dial(link->carrier_state);
}

static bool start(struct dial *dial, const char *text, struct native_failure *failure)
{
    const struct sidl_settings *settings = sidl_settings();
    struct url url;
    struct addresses addresses;
    if (settings->error)
        return failure_set(failure, SIDL_LOSS_UNREACHABLE, "%s", settings->error);
    if (!url_parse(text, &url))
        return failure_set(failure, SIDL_LOSS_UNREACHABLE,
                           "a URL has the form " NATIVE_SCHEME "host:port/id");
    snprintf(dial->link->peer, LINK_PEER_SIZE, NATIVE_SCHEME "%.140s:%hu", url.host,
             (unsigned short)url.port);
    if (!key_get(failure))
        return false;
    /* Its channels then know from the start whether they need a user's thread. */
    if (demanded_carrier(dial) && !prepare_carrier(dial, demanded_carrier(dial), failure))
        return false;
    dial->port = url.port;
    sidl_timer_start(&dial->deadline, settings->connect_seconds);
    if (addresses_parse(url.host, &addresses)) {
        take_addresses(dial, &addresses, NULL);
        return true;
    }
    dial->lookup = lookup_start(url.host, take_addresses, dial);
    return dial->lookup || failure_from_system(failure, SIDL_LOSS_RESOURCE, errno, "cannot look its host up");
}

struct link *dial_start(const char *url, bool is_aside)
{
    static const struct carrier_ops ops = {.release = release};
    struct dial *dial = malloc(sizeof *dial);
    if (!dial)
        return NULL;
    struct link *link = is_aside ? link_new_aside(url) : link_new(url, false);
    if (!link) {
        free(dial);
        return NULL;
    }
    const enum sidl_transport demanded = sidl_settings()->transport;
    const enum sidl_transport transport =
        is_aside && demanded == SIDL_TRANSPORT_SHM ? SIDL_TRANSPORT_AUTO : demanded;
    *dial = (struct dial){.link = link,
                          .route = {.found = take_socket, .failed = take_error, .transport = transport},
                          .deadline.fire = expire,
                          .retry.fire = retry,
                          .watch = {.ready = answer_socket, .descriptor = -1},
                          .setup.descriptor = -1};
    link_set_carrier(link, &ops, dial);
    struct native_failure failure;
    if (!directory_add(link, url))
        link_fail_for_memory(link);
    else if (!start(dial, url, &failure))
        give_up(dial, &failure);
    return link;
}
