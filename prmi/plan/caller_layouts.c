/* Gathers the caller ranks' layouts, and looks up in earlier plans those that were not sent again. */
#include "prmi/plan/caller_layouts.h"

#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/base/settings.h"

struct range {
    struct prmi_ranks ranks;
    uint64_t plan;
};

void prmi_caller_layouts_add_others(struct prmi_caller_layouts *gathered, struct prmi_ranks ranks,
                                    uint64_t plan)
{
    sidl_put(&gathered->others, &(struct range){ranks, plan}, sizeof(struct range));
}

void prmi_caller_layouts_add(struct prmi_caller_layouts *gathered, int32_t rank, struct sidl_reader layout)
{
    sidl_put_u32(&gathered->sent, (uint32_t)rank);
    sidl_put_block(&gathered->sent, layout.at, layout.left);
}

void prmi_caller_layouts_put(const struct prmi_caller_layouts *gathered, struct sidl_buffer *to)
{
    sidl_put_u64(to, gathered->usual);
    sidl_put_block(to, gathered->others.data, gathered->others.size);
    sidl_put_block(to, gathered->sent.data, gathered->sent.size);
}

void prmi_caller_layouts_merge(struct prmi_caller_layouts *gathered, struct sidl_reader *from,
                               struct prmi_ranks ranks)
{
    prmi_caller_layouts_name(gathered, ranks, sidl_get_u64(from));
    const struct sidl_reader others = sidl_get_block(from);
    const struct sidl_reader sent = sidl_get_block(from);
    sidl_put(&gathered->others, others.at, others.left);
    sidl_put(&gathered->sent, sent.at, sent.left);
}

void prmi_fault_too_large(struct sidl_buffer *faults, size_t size)
{
    prmi_fault_say(
        faults, PRMI_FAULT_PROTOCOL,
        "the layouts of all ranks have %zu bytes or more, which is over PRMI_MAX_HEADER_BYTES. Raise "
        "that on both sides.",
        size);
}

bool prmi_caller_layouts_check(const struct prmi_caller_layouts *gathered, struct sidl_buffer *faults)
{
    if (gathered->others.failed || gathered->sent.failed)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "the callee has no memory for the layouts of all ranks.");
    else if (gathered->sent.size > sidl_settings()->max_header_bytes)
        prmi_fault_too_large(faults, gathered->sent.size);
    else
        return true;
    return false;
}

/* Where one rank's layout comes from: a plan, or with 0 the rank itself. */
struct source {
    uint64_t plan;
    struct sidl_reader layout;
};

/* Takes the layouts of the ranks that named `plan` from a list of ranks and their layouts. */
static void take_layouts(struct source sources[], int32_t callers, uint64_t plan, struct sidl_reader list)
{
    while (list.left > 0) {
        const uint32_t rank = sidl_get_u32(&list);
        const struct sidl_reader layout = sidl_get_block(&list);
        if (rank < (uint32_t)callers && sources[rank].plan == plan)
            sources[rank].layout = layout;
    }
}

static void assign_plans(const struct prmi_caller_layouts *gathered, struct source sources[], int32_t callers)
{
    for (int32_t rank = 0; rank < callers; rank++)
        sources[rank].plan = gathered->usual;
    for (struct sidl_reader others = prmi_bytes_of(&gathered->others); others.left > 0;) {
        struct range range;
        sidl_get(&others, &range, sizeof range);
        for (int32_t rank = range.ranks.first; rank >= 0 && rank < range.ranks.end && rank < callers; rank++)
            sources[rank].plan = range.plan;
    }
}

bool prmi_caller_layouts_resolve(const struct prmi_caller_layouts *gathered, int32_t callers, uint64_t key,
                                 const struct prmi_plan *(*find)(void *context, uint64_t id), void *context,
                                 struct sidl_buffer *to, struct sidl_buffer *faults)
{
    struct source *sources = calloc((size_t)callers, sizeof *sources);
    if (!sources) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its plan.");
        return false;
    }
    assign_plans(gathered, sources, callers);
    take_layouts(sources, callers, 0, prmi_bytes_of(&gathered->sent));
    for (int32_t rank = 0; rank < callers && !prmi_faulty(faults); rank++) {
        const struct prmi_plan *plan = sources[rank].layout.at ? NULL : find(context, sources[rank].plan);
        if (plan && plan->key == key)
            take_layouts(sources, callers, plan->id, prmi_bytes_of(&plan->caller_layouts));
        if (!sources[rank].layout.at)
            prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "caller rank %d names a plan that was never made.",
                           rank);
        sidl_put_u32(to, (uint32_t)rank);
        sidl_put_block(to, sources[rank].layout.at, sources[rank].layout.left);
    }
    free(sources);
    return !prmi_faulty(faults);
}

void prmi_caller_layouts_free(struct prmi_caller_layouts *gathered)
{
    sidl_buffer_free(&gathered->others);
    sidl_buffer_free(&gathered->sent);
    *gathered = (struct prmi_caller_layouts){0};
}
