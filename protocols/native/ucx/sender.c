/* Cuts a link's stream into packets, and keeps them until they have arrived. */
#include "protocols/native/ucx/sender.h"

enum {
    WINDOW_CHUNKS = 4,
    SHORTEST_RUN_CHUNKS = 2,
    /* So much is delivered even if its sender ends before the receiver has looked. */
    LONGEST_EAGER_BYTES = 16 << 10,
    BYTES_PER_RECEIPT = 32 << 10,
    PACKETS_PER_RECEIPT = UCX_WINDOW_PACKETS / 2
};

static struct ucx_packet **place_of(struct ucx_sender *sender, uint32_t number)
{
    return &sender->kept[number % UCX_WINDOW_PACKETS];
}

static void note_sent(void *request, ucs_status_t status, void *packet)
{
    ucx_packet_end(packet, request, status);
}

static void post(struct ucx_packet *packet)
{
    struct ucx_endpoint *endpoint = packet->endpoint;
    const uint32_t eager = packet->size <= LONGEST_EAGER_BYTES ? UCP_AM_SEND_FLAG_EAGER : 0;
    const ucp_request_param_t param = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                       UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
                                       .flags = packet->label.flags & UCX_RUN ? UCP_AM_SEND_FLAG_RNDV : eager,
                                       .cb.send = note_sent,
                                       .user_data = packet};
    packet->label.token = endpoint->peers_token;
    packet->label.arrived = endpoint->arrived;
    endpoint->owes_receipt = false;
    ucx_packet_lend(packet);
    ucx_packet_begin(packet, ucx.am_send_nbx(endpoint->ep, UCX_MESSAGE, &packet->label, sizeof packet->label,
                                             packet->bytes, packet->size, &param));
}

static bool is_connected(const struct ucx_endpoint *endpoint)
{
    return endpoint->ep && endpoint->error == UCS_OK && !endpoint->link->has_ended;
}

static bool is_window_full(const struct ucx_sender *sender)
{
    return sender->kept_bytes >= WINDOW_CHUNKS * sender->chunk_bytes;
}

static bool has_room(const struct ucx_sender *sender)
{
    return !sender->is_cut && !sender->run && sender->next - sender->first < UCX_WINDOW_PACKETS &&
           !is_window_full(sender) && is_connected(sender->endpoint);
}

/* A full window always has a receipt coming. */
static void keep_and_post(struct ucx_sender *sender, struct ucx_packet *packet)
{
    packet->label.number = sender->next++;
    *place_of(sender, packet->label.number) = packet;
    sender->kept_bytes += packet->size;
    sender->unasked_bytes += packet->size;
    if (sender->next - sender->asked >= PACKETS_PER_RECEIPT || sender->unasked_bytes >= BYTES_PER_RECEIPT ||
        is_window_full(sender))
        packet->label.flags |= UCX_WANTS_RECEIPT;
    if (packet->label.flags & UCX_WANTS_RECEIPT) {
        sender->asked = sender->next;
        sender->unasked_bytes = 0;
    }
    post(packet);
}

/* The size of the run that the stream stands before, or 0. Only a body can be leased. */
static size_t find_run(const struct ucx_sender *sender, const void **at)
{
    const struct outbox *outbox = &sender->endpoint->link->outbox;
    const struct outgoing *message = outbox->waiting;
    if (!message->body || !message->body->direct || message->body->direct->is_declined ||
        message->sent < padded(message->header_size))
        return 0;
    const size_t size = smaller(outbox_peek(outbox, 0, at), UCX_LONGEST_PACKET);
    return size >= smaller(SHORTEST_RUN_CHUNKS * sender->chunk_bytes, UCX_LONGEST_PACKET) ? size : 0;
}

static void send_run(struct ucx_sender *sender, const void *at, size_t size)
{
    struct ucx_packet *run = ucx_packet_new(sender->endpoint, 0);
    if (!run)
        return;
    run->label.flags = UCX_RUN | UCX_WANTS_RECEIPT;
    run->bytes = (unsigned char *)at;
    run->size = size;
    sender->run = run;
    sender->source = sender->endpoint->link->outbox.waiting->body->direct;
    sender->source->lease = &sender->lease;
    keep_and_post(sender, run);
}

/* Sends what comes before the next run, which may be nothing. */
static void send_copy(struct ucx_sender *sender, uint32_t flags)
{
    struct outbox *outbox = &sender->endpoint->link->outbox;
    const size_t room = smaller(outbox->bytes, sender->chunk_bytes);
    struct ucx_packet *packet = ucx_packet_new(sender->endpoint, room);
    if (!packet)
        return;
    const void *unused;
    while (outbox->waiting && packet->size < room && !find_run(sender, &unused))
        packet->size += outbox_fill(outbox, packet->bytes + packet->size, room - packet->size);
    packet->label.flags = flags | (sender->voids_run ? UCX_VOIDS_RUN : 0);
    sender->owes_verdict = false;
    sender->voids_run = false;
    keep_and_post(sender, packet);
}

void ucx_sender_let_go(struct ucx_sender *sender)
{
    if (sender->source)
        sender->source->lease = NULL;
    sender->source = NULL;
}

static void discard(struct ucx_sender *sender, struct ucx_packet *packet)
{
    if (packet == sender->run) {
        ucx_sender_let_go(sender);
        sender->run = NULL;
    }
    sender->kept_bytes -= packet->size;
    ucx_packet_free(packet);
}

/* A run that UCX has reported as sent was read while its lease held. */
static void discard_arrived(struct ucx_sender *sender)
{
    const struct ucx_endpoint *endpoint = sender->endpoint;
    while (sender->first != sender->next && ucx_is_before(sender->first, endpoint->peers_arrived) &&
           !(*place_of(sender, sender->first))->is_busy) {
        struct ucx_packet *packet = *place_of(sender, sender->first++);
        const bool is_run = packet == sender->run;
        const size_t passed = is_run && packet->is_moved ? packet->size : 0;
        discard(sender, packet);
        if (is_run) {
            sender->owes_verdict = true;
            sender->voids_run = passed == 0;
        }
        if (passed)
            outbox_skip(&endpoint->link->outbox, passed);
    }
}

/* On a new connection, sends again what has not arrived. A run is still in the outbox. */
static void resume(struct ucx_sender *sender)
{
    sender->is_cut = false;
    if (sender->run) {
        discard(sender, sender->run);
        sender->asked = --sender->next;
    }
    for (uint32_t number = sender->first; number != sender->next; number++) {
        struct ucx_packet *packet = *place_of(sender, number);
        packet->label.flags |= UCX_WANTS_RECEIPT;
        post(packet);
    }
}

void ucx_sender_flush(struct ucx_sender *sender)
{
    struct ucx_endpoint *endpoint = sender->endpoint;
    const struct outbox *outbox = &endpoint->link->outbox;
    if (!is_connected(endpoint))
        return;
    discard_arrived(sender);
    if (sender->is_cut && !endpoint->is_young)
        resume(sender);
    while ((outbox->waiting || sender->owes_verdict) && has_room(sender)) {
        const void *at;
        const size_t size = sender->owes_verdict ? 0 : find_run(sender, &at);
        if (size)
            send_run(sender, at, size);
        else
            send_copy(sender, 0);
    }
    if (endpoint->owes_receipt && !sender->receipt.is_busy && is_connected(endpoint)) {
        sender->receipt = (struct ucx_packet){.label.flags = UCX_RECEIPT, .endpoint = endpoint};
        post(&sender->receipt);
    }
}

bool ucx_sender_send(struct ucx_sender *sender, struct link_channel *channel, const void *header, size_t size)
{
    if (size - 1 >= smaller(sender->chunk_bytes, LONGEST_EAGER_BYTES) || channel->link->outbox.waiting ||
        channel->link->is_mute || sender->owes_verdict || !has_room(sender))
        return false;
    const struct frame frame = {channel_peers_number(channel), (uint32_t)padded(size) + FRAME_MESSAGE, size};
    struct ucx_packet *packet = ucx_packet_new(sender->endpoint, sizeof frame + padded(size));
    if (!packet)
        return false;
    packet->size = sizeof frame + padded(size);
    memset(packet->bytes + packet->size - SIDL_CHUNK_UNIT, 0, SIDL_CHUNK_UNIT);
    memcpy(packet->bytes, &frame, sizeof frame);
    memcpy(packet->bytes + sizeof frame, header, size);
    outbox_note_bypass(&channel->link->outbox, channel, packet->size);
    keep_and_post(sender, packet);
    return true;
}

size_t ucx_sender_staged(const struct ucx_sender *sender)
{
    size_t bytes = 0;
    for (uint32_t number = sender->first; sender->endpoint->busy_packets && number != sender->next;
         number++) {
        const struct ucx_packet *packet = sender->kept[number % UCX_WINDOW_PACKETS];
        bytes += packet->is_busy && packet != sender->run ? packet->size : 0;
    }
    return bytes;
}

/* An empty packet may be a run's verdict, so each counts for a byte more. */
size_t ucx_sender_unsafe(struct ucx_sender *sender)
{
    if (sender->first != sender->next && sender->asked != sender->next &&
        !sender->endpoint->link->outbox.waiting && has_room(sender))
        send_copy(sender, UCX_WANTS_RECEIPT);
    return sender->kept_bytes + (sender->next - sender->first) + sender->owes_verdict;
}

void ucx_sender_cut(struct ucx_sender *sender)
{
    ucx_sender_let_go(sender);
    sender->is_cut = true;
    sender->receipt.is_busy = false;
    for (uint32_t number = sender->first; number != sender->next; number++)
        (*place_of(sender, number))->is_busy = false;
}

void ucx_sender_free(struct ucx_sender *sender)
{
    while (sender->first != sender->next)
        discard(sender, *place_of(sender, sender->first++));
}
