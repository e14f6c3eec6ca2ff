/* Gathers the callers' offers, and looks up those that were only named. */
#include "prmi/plan/caller_layouts.h"

#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/base/settings.h"

struct range {
    struct prmi_ranks ranks;
    uint64_t plan;
};

void prmi_offers_add_others(struct prmi_offers *offers, struct prmi_ranks ranks, uint64_t plan)
{
    sidl_put(&offers->others, &(struct range){ranks, plan}, sizeof(struct range));
}

void prmi_offers_add(struct prmi_offers *offers, int32_t rank, struct sidl_reader offer)
{
    sidl_put_u32(&offers->sent, (uint32_t)rank);
    sidl_put_block(&offers->sent, offer.at, offer.left);
}

void prmi_offers_put(const struct prmi_offers *offers, struct sidl_buffer *to)
{
    sidl_put_u64(to, offers->usual);
    sidl_put_block(to, offers->others.data, offers->others.size);
    sidl_put_block(to, offers->sent.data, offers->sent.size);
}

void prmi_offers_merge(struct prmi_offers *offers, struct sidl_reader *from, struct prmi_ranks ranks)
{
    prmi_offers_name(offers, ranks, sidl_get_u64(from));
    const struct sidl_reader others = sidl_get_block(from);
    const struct sidl_reader sent = sidl_get_block(from);
    sidl_put(&offers->others, others.at, others.left);
    sidl_put(&offers->sent, sent.at, sent.left);
}

void prmi_fault_too_large(struct sidl_buffer *faults, size_t size)
{
    prmi_fault_say(
        faults, PRMI_FAULT_PROTOCOL,
        "the layouts of all ranks have %zu bytes or more, which is over PRMI_MAX_HEADER_BYTES. Raise "
        "that on both sides.",
        size);
}

bool prmi_offers_check(const struct prmi_offers *offers, struct sidl_buffer *faults)
{
    if (offers->others.failed || offers->sent.failed)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "the callee has no memory for the layouts of all ranks.");
    else if (offers->sent.size > sidl_settings()->max_header_bytes)
        prmi_fault_too_large(faults, offers->sent.size);
    else
        return true;
    return false;
}

struct source {
    uint64_t plan;
    struct sidl_reader offer;
};

/* Takes from a list of offers those of the ranks that named `plan`. */
static void take_offers(struct source sources[], int32_t callers, uint64_t plan, struct sidl_reader list)
{
    while (list.left > 0) {
        const uint32_t rank = sidl_get_u32(&list);
        const struct sidl_reader offer = sidl_get_block(&list);
        if (rank < (uint32_t)callers && sources[rank].plan == plan)
            sources[rank].offer = offer;
    }
}

static void assign_plans(const struct prmi_offers *offers, struct source sources[], int32_t callers)
{
    for (int32_t rank = 0; rank < callers; rank++)
        sources[rank].plan = offers->usual;
    for (struct sidl_reader others = prmi_bytes_of(&offers->others); others.left > 0;) {
        struct range range;
        sidl_get(&others, &range, sizeof range);
        for (int32_t rank = range.ranks.first; rank >= 0 && rank < range.ranks.end && rank < callers; rank++)
            sources[rank].plan = range.plan;
    }
}

bool prmi_offers_resolve(const struct prmi_offers *offers, int32_t callers, uint64_t key,
                         const struct prmi_plan *(*find)(void *context, uint64_t id), void *context,
                         struct sidl_buffer *to, struct sidl_buffer *faults)
{
    struct source *sources = calloc((size_t)callers, sizeof *sources);
    if (!sources) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its plan.");
        return false;
    }
    assign_plans(offers, sources, callers);
    take_offers(sources, callers, 0, prmi_bytes_of(&offers->sent));
    for (int32_t rank = 0; rank < callers && !prmi_faulty(faults); rank++) {
        const struct prmi_plan *plan = sources[rank].offer.at ? NULL : find(context, sources[rank].plan);
        if (plan && plan->key == key)
            take_offers(sources, callers, plan->id, prmi_bytes_of(&plan->offers));
        if (!sources[rank].offer.at)
            prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "caller rank %d names a plan that was never made.",
                           rank);
        sidl_put_u32(to, (uint32_t)rank);
        sidl_put_block(to, sources[rank].offer.at, sources[rank].offer.left);
    }
    free(sources);
    return !prmi_faulty(faults);
}

void prmi_offers_free(struct prmi_offers *offers)
{
    sidl_buffer_free(&offers->others);
    sidl_buffer_free(&offers->sent);
    *offers = (struct prmi_offers){0};
}
