/* Fetches a link's packets, and puts them in order. */
#include "protocols/native/ucx/receiver.h"

#include <string.h>

static struct ucx_packet **place_of(struct ucx_receiver *receiver, uint32_t number)
{
    return &receiver->coming[number % UCX_WINDOW_PACKETS];
}

static void note_fetched(void *request, ucs_status_t status, size_t size, void *packet)
{
    (void)size;
    ucx_packet_end(packet, request, status);
}

static void fetch(struct ucx_packet *packet, void *offer)
{
    const ucp_request_param_t param = {.op_attr_mask =
                                           UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                       .cb.recv_am = note_fetched,
                                       .user_data = packet};
    ucx_packet_lend(packet);
    ucx_packet_begin(packet,
                     ucx.am_recv_data_nbx(ucx_worker.handle, offer, packet->bytes, packet->size, &param));
}

static bool fits(struct ucx_receiver *receiver, const struct ucx_label *label, size_t size, bool is_offer)
{
    return label->number - receiver->endpoint->arrived < UCX_WINDOW_PACKETS &&
           !*place_of(receiver, label->number) && size % SIDL_CHUNK_UNIT == 0 && size <= UCX_LONGEST_PACKET &&
           (!(label->flags & UCX_RUN) || (is_offer && !receiver->offered));
}

ucs_status_t ucx_receiver_hear(struct ucx_receiver *receiver, const struct ucx_label *label, void *data,
                               size_t size, bool is_offer)
{
    struct ucx_endpoint *endpoint = receiver->endpoint;
    if (!fits(receiver, label, size, is_offer)) {
        struct native_failure failure;
        failure_set(&failure, SIDL_LOSS_PROTOCOL, "%s sent a damaged packet", endpoint->link->peer);
        link_fail(endpoint->link, &failure);
        return UCS_OK;
    }
    const bool is_run = label->flags & UCX_RUN;
    struct ucx_packet *packet = ucx_packet_new(endpoint, is_run ? 0 : size);
    if (!packet)
        return UCS_OK;
    packet->label = *label;
    packet->size = size;
    *place_of(receiver, label->number) = packet;
    if (!is_offer) {
        if (size)
            memcpy(packet->bytes, data, size);
        packet->is_moved = true;
        return UCS_OK;
    }
    if (is_run) {
        receiver->offer = data;
        receiver->offered = place_of(receiver, label->number);
    } else {
        fetch(packet, data);
    }
    return UCS_INPROGRESS;
}

/* Replaces a run by a packet that has room for its bytes. */
static bool set_aside(struct ucx_packet **place)
{
    struct ucx_packet *run = *place;
    struct ucx_packet *packet = ucx_packet_new(run->endpoint, run->size);
    if (!packet)
        return false;
    packet->label = run->label;
    packet->size = run->size;
    packet->is_moved = run->is_moved;
    if (run->is_moved)
        memcpy(packet->bytes, run->bytes, run->size);
    ucx_packet_free(run);
    *place = packet;
    return true;
}

static void fetch_offered(struct ucx_receiver *receiver)
{
    struct ucx_packet *run = *receiver->offered;
    receiver->offered = NULL;
    fetch(run, receiver->offer);
}

void ucx_receiver_fetch_aside(struct ucx_receiver *receiver)
{
    if (receiver->offered && set_aside(receiver->offered))
        fetch_offered(receiver);
}

/* The inbox stands just before the run. Only a body's sink can be leased. */
static void fetch_run(struct ucx_receiver *receiver)
{
    struct link *link = receiver->endpoint->link;
    struct ucx_packet *run = *receiver->offered;
    const struct sidl_sink *sink = link->inbox.channel ? link->inbox.channel->in.sink : NULL;
    void *at;
    if (!sink || !sink->direct || inbox_place(link, 0, &at) < run->size) {
        ucx_receiver_fetch_aside(receiver);
        return;
    }
    run->bytes = at;
    receiver->placed = receiver->offered;
    receiver->sink = sink->direct;
    receiver->sink->lease = &receiver->lease;
    fetch_offered(receiver);
}

static void end_lease(struct ucx_receiver *receiver)
{
    receiver->sink->lease = NULL;
    receiver->sink = NULL;
    receiver->placed = NULL;
}

static void discard(struct ucx_receiver *receiver, struct ucx_packet **place)
{
    if (place == receiver->placed)
        end_lease(receiver);
    ucx_packet_free(*place);
    *place = NULL;
}

void ucx_receiver_let_go(struct ucx_receiver *receiver)
{
    if (!receiver->placed)
        return;
    set_aside(receiver->placed);
    end_lease(receiver);
}

/* Whatever the inbox calls may end the connection, so the packet is out of the receiver by then. */
static void feed(struct ucx_packet *packet)
{
    inbox_feed(packet->endpoint->link, packet->bytes, packet->size);
    ucx_packet_free(packet);
}

static void conclude_run(struct ucx_receiver *receiver, bool counts)
{
    struct ucx_packet *run = receiver->run;
    const size_t size = run->size;
    if (counts && receiver->placed != &receiver->run) {
        receiver->run = NULL;
        feed(run);
        return;
    }
    discard(receiver, &receiver->run);
    if (counts)
        inbox_skip(receiver->endpoint->link, size);
}

static void take(struct ucx_receiver *receiver, struct ucx_packet **place)
{
    struct ucx_packet *packet = *place;
    *place = NULL;
    receiver->endpoint->arrived++;
    receiver->endpoint->owes_receipt |= (packet->label.flags & UCX_WANTS_RECEIPT) != 0;
    if (!(packet->label.flags & UCX_RUN)) {
        feed(packet);
        return;
    }
    receiver->run = packet;
    if (receiver->placed)
        receiver->placed = &receiver->run;
}

void ucx_receiver_deliver(struct ucx_receiver *receiver)
{
    const struct ucx_endpoint *endpoint = receiver->endpoint;
    while (!endpoint->link->has_ended) {
        struct ucx_packet **place = place_of(receiver, endpoint->arrived);
        if (!*place)
            return;
        if (receiver->run)
            conclude_run(receiver, !((*place)->label.flags & UCX_VOIDS_RUN));
        else if (place == receiver->offered)
            fetch_run(receiver);
        else if ((*place)->is_moved)
            take(receiver, place);
        else
            return;
    }
}

void ucx_receiver_decline(struct ucx_receiver *receiver)
{
    if (receiver->offered)
        ucx.am_data_release(ucx_worker.handle, receiver->offer);
    receiver->offered = NULL;
}

void ucx_receiver_cut(struct ucx_receiver *receiver)
{
    for (uint32_t number = 0; number < UCX_WINDOW_PACKETS; number++)
        discard(receiver, place_of(receiver, number));
}

void ucx_receiver_free(struct ucx_receiver *receiver)
{
    ucx_receiver_cut(receiver);
    discard(receiver, &receiver->run);
}
