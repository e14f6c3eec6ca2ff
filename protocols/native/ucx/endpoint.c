/* The table of endpoints, and what sending and receiving a packet have in common. */
#include "protocols/native/ucx/endpoint.h"

#include "sidl/runtime/io/blocks.h"

#include <utlist.h>

enum { HEAD_BYTES = 64, SMALL_BYTES = 256, MOST_SPARES = 2 * UCX_WINDOW_PACKETS };
_Static_assert(sizeof(struct ucx_packet) <= HEAD_BYTES, "a packet's bytes begin at a cache line");

static struct {
    struct ucx_packet *packets[MOST_SPARES];
    size_t count;
} spares;

static struct {
    struct ucx_endpoint *by_token, *awake;
    uint32_t last_token;
} endpoints;

struct ucx_endpoint *ucx_endpoint_find(uint32_t token)
{
    struct ucx_endpoint *endpoint;
    HASH_FIND_BYHASHVALUE(hh, endpoints.by_token, &token, sizeof token, token, endpoint);
    return endpoint;
}

bool ucx_endpoint_enlist(struct ucx_endpoint *endpoint)
{
    do
        endpoint->token = ++endpoints.last_token;
    while (ucx_endpoint_find(endpoint->token));
    HASH_ADD_BYHASHVALUE(hh, endpoints.by_token, token, sizeof endpoint->token, endpoint->token, endpoint);
    return endpoint->hh.tbl != NULL;
}

void ucx_endpoint_delist(struct ucx_endpoint *endpoint)
{
    if (ucx_endpoint_find(endpoint->token) == endpoint)
        HASH_DEL(endpoints.by_token, endpoint);
}

void ucx_endpoint_wake(struct ucx_endpoint *endpoint)
{
    if (endpoint->is_awake)
        return;
    endpoint->is_awake = true;
    DL_APPEND(endpoints.awake, endpoint);
    sidl_loop_rearm();
}

void ucx_endpoint_fail(struct ucx_endpoint *endpoint, ucs_status_t error)
{
    if (endpoint->error == UCS_OK)
        endpoint->error = error;
    ucx_endpoint_wake(endpoint);
}

struct ucx_endpoint *ucx_endpoint_first_awake(void)
{
    return endpoints.awake;
}

void ucx_endpoint_lull(struct ucx_endpoint *endpoint)
{
    if (endpoint->is_awake)
        DL_DELETE(endpoints.awake, endpoint);
    endpoint->is_awake = false;
}

struct ucx_packet *ucx_packet_new(struct ucx_endpoint *endpoint, size_t room)
{
    const bool is_small = room <= SMALL_BYTES;
    struct ucx_packet *packet = is_small && spares.count > 0
                                    ? spares.packets[--spares.count]
                                    : sidl_block_take(HEAD_BYTES + (is_small ? SMALL_BYTES : room));
    if (packet)
        *packet = (struct ucx_packet){
            .endpoint = endpoint, .bytes = (unsigned char *)packet + HEAD_BYTES, .is_small = is_small};
    else
        link_fail_for_memory(endpoint->link);
    return packet;
}

void ucx_packet_free(struct ucx_packet *packet)
{
    if (packet && packet->is_small && spares.count < MOST_SPARES)
        spares.packets[spares.count++] = packet;
    else
        sidl_block_give(packet);
}

void ucx_packets_free(void)
{
    while (spares.count > 0)
        sidl_block_give(spares.packets[--spares.count]);
}

void ucx_packet_lend(struct ucx_packet *packet)
{
    packet->is_busy = true;
    packet->is_moved = false;
    packet->endpoint->busy_packets++;
}

static void take_back(struct ucx_packet *packet, ucs_status_t status)
{
    packet->is_busy = false;
    packet->is_moved = status == UCS_OK;
    packet->endpoint->busy_packets--;
    if (status != UCS_OK)
        ucx_endpoint_fail(packet->endpoint, status);
}

void ucx_packet_begin(struct ucx_packet *packet, ucs_status_ptr_t request)
{
    if (UCS_PTR_IS_PTR(request))
        sidl_loop_rearm();
    else
        take_back(packet, UCS_PTR_STATUS(request));
}

void ucx_packet_end(struct ucx_packet *packet, void *request, ucs_status_t status)
{
    ucx.request_free(request);
    take_back(packet, status);
    ucx_endpoint_wake(packet->endpoint);
}
