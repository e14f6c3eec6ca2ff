/* Feeds parcels to channels. */
#include "prmi/plan/sender.h"

#include <stdlib.h>

#include "prmi/plan/pool.h"
#include "prmi/wire/method.h"
#include "sidl/runtime/io/loop.h"

static void pack(const struct prmi_load *load, size_t offset, unsigned char *to, size_t size)
{
    prmi_parcel_pack(load->parcel, load->shipment->views, load->shipment->head.orders, offset, to, size);
}

static void pull(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    struct prmi_load *load = SIDL_OWNER_OF(source, struct prmi_load, source);
    if (load->copy)
        memcpy(to, load->copy + (offset - load->copied_from), size);
    else if (load->shipment->is_void)
        memset(to, 0, size);
    else
        pack(load, offset, to, size);
    load->reached = load->asked = offset + size;
}

static size_t peek(struct sidl_source *source, size_t offset, const void **at)
{
    struct prmi_load *load = SIDL_OWNER_OF(source, struct prmi_load, source);
    load->asked = offset;
    if (load->copy) {
        *at = load->copy + (offset - load->copied_from);
        return source->size - offset;
    }
    if (load->shipment->is_void)
        return 0;
    void *run = NULL;
    const size_t size =
        prmi_parcel_run(load->parcel, load->shipment->views, load->shipment->head.orders, offset, &run);
    *at = run;
    return size;
}

static void drop_arrays(struct prmi_shipment *shipment)
{
    for (size_t i = 0; i < shipment->schedule->slot_count; i++) {
        sidl__array_deleteRef(shipment->arrays[i]);
        shipment->arrays[i] = NULL;
    }
}

static void done(struct sidl_source *source)
{
    struct prmi_load *load = SIDL_OWNER_OF(source, struct prmi_load, source);
    prmi_pool_give(load->copy);
    load->copy = NULL;
    load->finished = true;
    load->shipment->loads_left--;
    prmi_shipment_release(load->shipment);
}

struct prmi_shipment *prmi_shipment_create(struct prmi_schedule *schedule, const struct sidl_method *method,
                                           const struct redist_view views[], struct prmi_piece_head head)
{
    const size_t count = schedule->parcel_count;
    const size_t slots = schedule->slot_count;
    struct prmi_shipment *shipment = calloc(1, sizeof *shipment + count * sizeof(struct prmi_load) +
                                                   slots * (sizeof *views + sizeof(struct sidl__array *)));
    if (!shipment)
        return NULL;
    shipment->references = count + 1;
    shipment->loads_left = count;
    shipment->head = head;
    shipment->schedule = prmi_schedule_retain(schedule);
    shipment->views = (struct redist_view *)(void *)&shipment->loads[count];
    shipment->arrays = (struct sidl__array **)(void *)&shipment->views[slots];
    memcpy(shipment->views, views, slots * sizeof *views);
    for (size_t i = 0; i < slots && i < 32; i++) {
        const struct redist_plan *plan = schedule->slots[prmi_primal(method, i)].plan;
        const enum redist_order receivers =
            method->params[i].ordering == sidl_row_major_order ? REDIST_LAST_FASTEST : REDIST_FIRST_FASTEST;
        if (plan && redist_plan_pieces(plan) > 0)
            shipment->head.orders |= (uint64_t)redist_order_towards(plan, &views[i], receivers) << 2 * i;
    }
    for (size_t i = 0; i < count; i++)
        shipment->loads[i] = (struct prmi_load){.source = {schedule->parcels[i].size, pull, peek, done},
                                                .shipment = shipment,
                                                .parcel = &schedule->parcels[i]};
    return shipment;
}

void prmi_shipment_release(struct prmi_shipment *shipment)
{
    if (!shipment || --shipment->references > 0)
        return;
    drop_arrays(shipment);
    prmi_schedule_release(shipment->schedule);
    free(shipment);
}

size_t prmi_shipment_left(const struct prmi_shipment *shipment)
{
    size_t left = 0;
    for (size_t i = 0; i < shipment->schedule->parcel_count; i++) {
        const struct prmi_load *load = &shipment->loads[i];
        left += load->finished ? 0 : load->source.size - load->asked;
    }
    return left;
}

bool prmi_shipment_detach(struct prmi_shipment *shipment)
{
    for (size_t i = 0; i < shipment->schedule->parcel_count; i++) {
        struct prmi_load *load = &shipment->loads[i];
        if (load->finished || load->copy)
            continue;
        const size_t left = load->source.size - load->reached;
        unsigned char *copy = prmi_pool_take(left);
        if (!copy)
            return false;
        pack(load, load->reached, copy, left);
        load->copy = copy;
        load->copied_from = load->reached;
    }
    drop_arrays(shipment);
    return true;
}
