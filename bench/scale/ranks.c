/* Sets parts, greets callers and serves, as bos/ does. */
#include "bench/scale/ranks.h"

#include "bench/measure.h"
#include "prmi/callee/dispatch/from_callers.h"
#include "prmi/callee/dispatch/next.h"
#include "prmi/callee/dispatch/pick.h"
#include "sidl/runtime/object/object.h"

void rank_set_part(struct prmi_parts *parts, struct redist_part *part, struct common_part common)
{
    struct prmi_setting *setting = allocate(1, sizeof *setting);
    *setting = (struct prmi_setting){1,
                                     strdup(common.name),
                                     redist_seal(part),
                                     common.hash,
                                     common.ranks,
                                     .has_rules = true,
                                     .has_boxes = common.has_boxes};
    prmi_parts_set(parts, setting);
}

struct prmi_opening rank_read_opening(const void *message)
{
    struct prmi_opening opening;
    memcpy(&opening, (const char *)message + sizeof(struct prmi_header), sizeof opening);
    return opening;
}

void rank_greet(struct prmi_order *order, struct prmi_target *target, struct sidl_channel *channel,
                const struct prmi_opening *opening)
{
    struct sidl_buffer faults = {0};
    if (!prmi_session_open(order, target, channel, opening, &faults)) {
        prmi_say(channel, (struct prmi_header){.kind = PRMI_FAREWELL}, faults.data, faults.size);
        sidl_channel_close(channel, true);
    }
    sidl_buffer_free(&faults);
}

void rank_hang_up(void *channel, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    sidl_channel_close(channel, false);
}

bool rank_serve(struct prmi_order *order, struct prmi_pending **call)
{
    const struct prmi_filter filter = {.runs_early = true, .picks = order->tree.size == 1};
    struct prmi_next next = {0};
    const enum prmi_work work = prmi_order_next(order, &filter, &next);
    *call = next.call;
    sidl_release(next.object);
    return work != PRMI_WORK_NONE ||
           (order->tree.rank == 0 && !prmi_faulty(&order->tree.broken) && prmi_order_pick(order, &filter));
}

static void ignore(SIDL_UNUSED struct prmi_tree *tree)
{
}

/* Callers only vote, so no record comes. */
const struct prmi_tree_owner rank_caller_owner = {.flushing = ignore, .broken = ignore, .name = "caller"};
