/* Makes, moves, ends and renews the connections of links over UCX. */
#include "protocols/native/ucx/connection.h"

#include "protocols/native/link/sockets.h"
#include "sidl/runtime/base/descriptors.h"

#include <errno.h>
#include <sched.h>
#include <sodium.h>
#include <stdlib.h>
#include <utlist.h>

enum { MOST_FAILURES = 4, ENDPOINTS_PER_TURN = 64, LAST_TURNS = 1024 };
/* At first both ends connect, over each of up to three devices. */
enum { DESCRIPTORS_PER_CONNECTION = 6, DESCRIPTORS_PER_WORKER = 32 };

/* How long the loop stands still for packets that UCX should be done with. */
static const double PATIENCE_SECONDS = 0.1;

static struct ucx_connection *connections;
static bool may_await_neighbour; /* an answer from this host */

static struct ucx_connection *owner_of(struct ucx_endpoint *endpoint)
{
    return SIDL_OWNER_OF(endpoint, struct ucx_connection, endpoint);
}

static bool is_live(const struct ucx_connection *connection)
{
    return connection->endpoint.link && !connection->endpoint.link->has_ended;
}

static ucs_status_t hear_packet(void *unused, const void *header, size_t header_size, void *data, size_t size,
                                const ucp_am_recv_param_t *param)
{
    (void)unused;
    struct ucx_label label;
    if (header_size != sizeof label)
        return UCS_OK;
    memcpy(&label, header, sizeof label);
    struct ucx_endpoint *endpoint = ucx_endpoint_find(label.token);
    if (!endpoint || !is_live(owner_of(endpoint)))
        return UCS_OK;
    endpoint->is_young = false;
    owner_of(endpoint)->has_packet = true;
    if (ucx_is_before(endpoint->peers_arrived, label.arrived))
        endpoint->peers_arrived = label.arrived;
    ucx_endpoint_wake(endpoint);
    if (label.flags & UCX_RECEIPT)
        return UCS_OK;
    return ucx_receiver_hear(&owner_of(endpoint)->receiver, &label, data, size,
                             param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV);
}

/* Moves UCX, but no link, until the endpoint has no busy packet, or that one is not busy. The peer may be
 * waiting likewise, so its runs are fetched meanwhile. */
static bool wait_for(const struct ucx_endpoint *endpoint, const struct ucx_packet *packet)
{
    const double deadline = sidl_now() + PATIENCE_SECONDS;
    while (packet ? packet->is_busy : endpoint->busy_packets > 0) {
        for (struct ucx_endpoint *each = ucx_endpoint_first_awake(); each; each = each->next)
            ucx_receiver_fetch_aside(&owner_of(each)->receiver);
        if (ucx.worker_progress(ucx_worker.handle) == 0)
            sched_yield();
        if (sidl_now() > deadline)
            break;
    }
    sidl_loop_rearm();
    return packet ? !packet->is_busy : endpoint->busy_packets == 0;
}

/* Has UCX give up its packets, which it may take a while to do. What still arrives is dropped. */
static void hang_up(struct ucx_connection *connection)
{
    struct ucx_endpoint *endpoint = &connection->endpoint;
    const ucp_request_param_t at_once = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                         .flags = UCP_EP_CLOSE_FLAG_FORCE};
    ucx_endpoint_delist(endpoint);
    ucs_status_ptr_t request =
        endpoint->ep && !connection->endpoint.is_young ? ucx.ep_close_nbx(endpoint->ep, &at_once) : NULL;
    if (UCS_PTR_IS_PTR(request))
        ucx.request_free(request);
    endpoint->ep = NULL;
    ucx_receiver_decline(&connection->receiver);
}

/* Forgets a connection of which UCX holds nothing, and tells the peer how to make the next. */
static void begin_anew(struct ucx_connection *connection, enum ucx_notice_kind kind)
{
    struct ucx_endpoint *endpoint = &connection->endpoint;
    ucx_sender_cut(&connection->sender);
    ucx_receiver_cut(&connection->receiver);
    endpoint->busy_packets = 0;
    endpoint->error = UCS_OK;
    endpoint->is_young = false;
    connection->has_packet = false;
    connection->must_renew = false;
    if (endpoint->link && endpoint->link->has_ended)
        return;
    ucx_endpoint_delist(endpoint);
    connection->notices.out.failed |= !ucx_endpoint_enlist(endpoint);
    ucx_notices_queue(&connection->notices, endpoint, kind);
    connection->unanswered += kind != UCX_ANSWER;
    may_await_neighbour = true;
    ucx_endpoint_wake(endpoint);
}

static void replace_worker(void)
{
    struct ucx_connection *connection;
    DL_FOREACH (connections, connection)
        hang_up(connection);
    DL_FOREACH (connections, connection)
        if (connection->endpoint.link && !wait_for(&connection->endpoint, NULL))
            break;
    struct native_failure failure;
    const bool is_open = ucx_worker_replace(&failure);
    DL_FOREACH (connections, connection) {
        if (!is_open && connection->endpoint.link)
            link_fail(connection->endpoint.link, &failure);
        begin_anew(connection, UCX_QUESTION);
        if (is_live(connection))
            ucx_notices_flush(&connection->notices, connection->endpoint.link);
    }
}

static void cut(struct ucx_connection *connection, enum ucx_notice_kind kind)
{
    hang_up(connection);
    if (connection->endpoint.is_young || !wait_for(&connection->endpoint, NULL)) {
        replace_worker();
        if (kind != UCX_ANSWER)
            return;
    }
    begin_anew(connection, kind);
}

/* UCX pairs the endpoints of two workers in the order in which each side has made them, which need not be by
 * link. So the other links with that process may depend on this one's. One that is young is left to grow up
 * first: it would take the worker with it, and version 1.13's tcp may abort a peer that is connecting to
 * that. */
static void cut_with_siblings(struct ucx_connection *connection, enum ucx_notice_kind kind)
{
    const struct link *link = connection->endpoint.link;
    cut(connection, kind);
    struct ucx_connection *other;
    DL_FOREACH (connections, other) {
        if (!other->endpoint.ep || !is_live(other) || other->endpoint.link->process != link->process)
            continue;
        if (other->endpoint.is_young)
            other->must_renew = true;
        else
            cut(other, UCX_QUESTION);
    }
}

static void recall_source(struct sidl_lease *lease)
{
    struct ucx_connection *connection = SIDL_OWNER_OF(lease, struct ucx_connection, sender.lease);
    if (!wait_for(&connection->endpoint, connection->sender.run))
        cut_with_siblings(connection, UCX_QUESTION);
    ucx_sender_let_go(&connection->sender);
}

static void recall_sink(struct sidl_lease *lease)
{
    struct ucx_connection *connection = SIDL_OWNER_OF(lease, struct ucx_connection, receiver.lease);
    if (!wait_for(&connection->endpoint, *connection->receiver.placed))
        cut_with_siblings(connection, UCX_QUESTION);
    ucx_receiver_let_go(&connection->receiver);
}

/* Only the receiver can hurry a run. */
static void leave_to_peer(struct sidl_lease *lease)
{
    (void)lease;
}

static void give_up(struct ucx_connection *connection)
{
    struct link *link = connection->endpoint.link;
    struct native_failure failure;
    failure_set(&failure, connection->packets_at_failure == 0 ? SIDL_LOSS_UNREACHABLE : SIDL_LOSS_CLOSED,
                "UCX fails on the link with %s: %s. Give both sides a transport in common (UCX_TLS, "
                "UCX_NET_DEVICES), or choose another PRMI_TRANSPORT",
                link->peer, ucx.status_string(connection->last_error));
    link_fail(link, &failure);
}

/* Each new try needs the peer's answer, so a dead peer never gets as far as the last. */
static void recover(struct ucx_connection *connection)
{
    const struct ucx_endpoint *endpoint = &connection->endpoint;
    const uint32_t packets = endpoint->arrived + endpoint->peers_arrived;
    connection->failures = packets == connection->packets_at_failure ? connection->failures + 1 : 1;
    connection->packets_at_failure = packets;
    connection->last_error = endpoint->error;
    connection->endpoint.is_young = false;
    if (connection->failures < MOST_FAILURES)
        cut_with_siblings(connection, UCX_COMPLAINT);
    else
        give_up(connection);
}

static void move(struct ucx_connection *connection)
{
    struct link *link = connection->endpoint.link;
    ucx_receiver_deliver(&connection->receiver);
    if (connection->endpoint.error != UCS_OK && !link->has_ended)
        recover(connection);
    if (connection->must_renew && !connection->endpoint.is_young && !link->has_ended)
        cut(connection, UCX_QUESTION);
    ucx_notices_flush(&connection->notices, link);
    ucx_sender_flush(&connection->sender);
    link_moved(link);
}

static bool move_awake(void)
{
    int count = 0;
    for (struct ucx_endpoint *each; count < ENDPOINTS_PER_TURN && (each = ucx_endpoint_first_awake());
         count++) {
        ucx_endpoint_lull(each);
        if (is_live(owner_of(each)))
            move(owner_of(each));
    }
    return count > 0;
}

static bool is_any_awake(void)
{
    return ucx_endpoint_first_awake();
}

static void note_error(void *endpoint, ucp_ep_h ep, ucs_status_t status)
{
    (void)ep;
    ucx_endpoint_fail(endpoint, status);
}

static void connect_to(struct ucx_connection *connection, const struct ucx_notice *notice)
{
    struct ucx_endpoint *endpoint = &connection->endpoint;
    endpoint->peers_token = notice->token;
    if (ucx_is_before(endpoint->peers_arrived, notice->arrived))
        endpoint->peers_arrived = notice->arrived;
    const ucs_status_t status =
        ucx_worker_connect(notice + 1, (ucp_err_handler_t){note_error, endpoint}, &endpoint->ep);
    endpoint->is_young = status == UCS_OK && !connection->has_packet;
    endpoint->owes_receipt = true;
    if (status != UCS_OK)
        ucx_endpoint_fail(endpoint, status);
    ucx_endpoint_wake(endpoint);
}

static void hash_address(unsigned char hash[UCX_HASH_BYTES], const void *address, size_t size)
{
    crypto_generichash(hash, UCX_HASH_BYTES, address, size, NULL, 0);
}

static bool is_expected(const struct ucx_connection *connection, const struct ucx_notice *notice)
{
    if (connection->has_heard)
        return notice->address_size > 0 &&
               (notice->kind == UCX_ANSWER ? connection->unanswered > 0 : notice->kind <= UCX_COMPLAINT);
    unsigned char hash[UCX_HASH_BYTES];
    hash_address(hash, notice + 1, notice->address_size);
    return notice->kind == UCX_ANSWER && memcmp(hash, connection->peers_hash, sizeof hash) == 0;
}

static void hear_notice(struct ucx_connection *connection, const struct ucx_notice *notice)
{
    if (!is_expected(connection, notice)) {
        struct native_failure failure;
        failure_set(&failure, SIDL_LOSS_PROTOCOL, "the UCX address of %s was changed on its way",
                    connection->endpoint.link->peer);
        link_fail(connection->endpoint.link, &failure);
        return;
    }
    connection->has_heard = true;
    if (notice->kind == UCX_QUESTION)
        connection->failures = 0;
    if (notice->kind == UCX_ANSWER) {
        connection->unanswered--;
    } else {
        connection->endpoint.is_young = false;
        cut(connection, UCX_ANSWER);
    }
    ucx_notices_flush(&connection->notices, connection->endpoint.link);
    if (connection->unanswered == 0 && is_live(connection) &&
        !ucx_notice_is_stale(notice, connection->endpoint.link))
        connect_to(connection, notice);
}

/* What the peer has sent before its end may still be with UCX. */
static void lose_peer(struct ucx_connection *connection, int error)
{
    ucx_worker_suspect();
    connection->endpoint.is_young = false;
    for (int turn = 0; turn < LAST_TURNS && is_live(connection); turn++) {
        const unsigned moved = ucx.worker_progress(ucx_worker.handle);
        ucx_receiver_deliver(&connection->receiver);
        if (moved == 0)
            break;
    }
    /* Then it is the peer that has given up first. */
    if (connection->failures >= MOST_FAILURES / 2 &&
        connection->packets_at_failure == connection->endpoint.arrived + connection->endpoint.peers_arrived)
        give_up(connection);
    link_lose_peer(connection->endpoint.link, error);
}

/* False if the socket has nothing yet. */
static bool read_notice(struct ucx_connection *connection)
{
    int error = EAGAIN;
    const struct ucx_notice *notice =
        ucx_notices_read(&connection->notices, connection->endpoint.link, &error);
    if (notice)
        hear_notice(connection, notice);
    else if (!socket_must_wait(error))
        lose_peer(connection, error);
    return notice || !socket_must_wait(error);
}

/* A neighbour's answer is on the socket before its UCX asks this one to connect, and must be seen first. Else
 * UCX replies from an endpoint of its own making, and version 1.13 aborts if that ends with the reply unsent.
 */
static bool hear_neighbours(void)
{
    if (!may_await_neighbour)
        return false;
    may_await_neighbour = false;
    struct ucx_connection *connection;
    DL_FOREACH (connections, connection) {
        if (connection->unanswered == 0 || !is_live(connection) ||
            !connection->endpoint.link->is_on_this_host)
            continue;
        may_await_neighbour = true;
        if (read_notice(connection))
            return true;
    }
    return false;
}

static bool open_worker(struct native_failure *failure)
{
    static const struct ucx_worker_owner owner = {hear_packet, hear_neighbours, move_awake, is_any_awake,
                                                  replace_worker};
    return ucx_worker_open(&owner, failure);
}

void ucx_connection_answer(struct ucx_connection *connection)
{
    if (is_live(connection) && !read_notice(connection))
        ucx_notices_flush(&connection->notices, connection->endpoint.link);
}

/* UCX's tcp aborts the process if it cannot accept a socket, which it does when its peers please. */
static bool reserve_descriptors(struct native_failure *failure)
{
    size_t count = DESCRIPTORS_PER_WORKER + DESCRIPTORS_PER_CONNECTION;
    const struct ucx_connection *connection;
    DL_FOREACH (connections, connection)
        count += connection->has_packet ? 0 : DESCRIPTORS_PER_CONNECTION;
    return sidl_reserve_descriptors(count) ||
           failure_from_system(failure, SIDL_LOSS_RESOURCE, EMFILE, "cannot open a link over UCX");
}

struct ucx_connection *ucx_connection_new(unsigned char hash[UCX_HASH_BYTES], struct native_failure *failure)
{
    if (!reserve_descriptors(failure) || !open_worker(failure))
        return NULL;
    struct ucx_connection *connection = malloc(sizeof *connection);
    if (!connection) {
        failure_from_system(failure, SIDL_LOSS_RESOURCE, ENOMEM, "cannot open a link");
        return NULL;
    }
    *connection = (struct ucx_connection){
        .sender = {.endpoint = &connection->endpoint,
                   .lease = {recall_source, leave_to_peer},
                   .chunk_bytes = smaller(sidl_settings()->chunk_bytes, UCX_LONGEST_PACKET)},
        .receiver = {.endpoint = &connection->endpoint, .lease.end = recall_sink},
        .unanswered = 1};
    DL_APPEND(connections, connection);
    begin_anew(connection, UCX_ANSWER);
    hash_address(hash, ucx_worker.address, ucx_worker.address_size);
    return connection;
}

bool ucx_connection_start(struct ucx_connection *connection, struct link *link,
                          const unsigned char peers_hash[UCX_HASH_BYTES], struct native_failure *failure)
{
    if (!open_worker(failure))
        return false;
    connection->endpoint.link = link;
    may_await_neighbour = true;
    memcpy(connection->peers_hash, peers_hash, UCX_HASH_BYTES);
    ucx_endpoint_wake(&connection->endpoint);
    return true;
}

void ucx_connection_free(struct ucx_connection *connection)
{
    if (connection->endpoint.link && ucx_worker.handle)
        cut_with_siblings(connection, UCX_QUESTION);
    ucx_endpoint_delist(&connection->endpoint);
    ucx_endpoint_lull(&connection->endpoint);
    ucx_sender_free(&connection->sender);
    ucx_receiver_free(&connection->receiver);
    ucx_notices_free(&connection->notices);
    DL_DELETE(connections, connection);
    free(connection);
}

void ucx_connections_end(void)
{
    if (!connections)
        ucx_worker_end();
    ucx_packets_free();
}
