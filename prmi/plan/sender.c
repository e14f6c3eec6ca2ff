/* Packs the pieces of outgoing messages as their channels ask for them. */
#include "prmi/plan/sender.h"

#include <stdlib.h>

#include "prmi/wire/method.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/loop.h"

static void pack(const struct prmi_outgoing *outgoing, size_t offset, unsigned char *to, size_t size)
{
    prmi_message_pack(outgoing->message, outgoing->sender->views, outgoing->sender->head.orders, offset, to,
                      size);
}

static void pull(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    struct prmi_outgoing *outgoing = SIDL_OWNER_OF(source, struct prmi_outgoing, source);
    if (outgoing->direct.packed)
        memcpy(to, outgoing->direct.packed + (offset - outgoing->direct.packed_from), size);
    else if (outgoing->sender->is_void)
        memset(to, 0, size);
    else
        pack(outgoing, offset, to, size);
    outgoing->reached = outgoing->asked = offset + size;
}

static size_t peek(struct sidl_source *source, size_t offset, const void **at)
{
    struct prmi_outgoing *outgoing = SIDL_OWNER_OF(source, struct prmi_outgoing, source);
    outgoing->asked = offset;
    if (outgoing->direct.packed) {
        *at = outgoing->direct.packed + (offset - outgoing->direct.packed_from);
        return source->size - offset;
    }
    if (outgoing->sender->is_void)
        return 0;
    void *run = NULL;
    const size_t size = prmi_message_run(outgoing->message, outgoing->sender->views,
                                         outgoing->sender->head.orders, offset, &run);
    *at = run;
    return size;
}

static void drop_arrays(struct prmi_sender *sender)
{
    for (size_t i = 0; i < sender->schedule->slot_count; i++) {
        sidl__array_deleteRef(sender->arrays[i]);
        sender->arrays[i] = NULL;
    }
}

static void done(struct sidl_source *source)
{
    struct prmi_outgoing *outgoing = SIDL_OWNER_OF(source, struct prmi_outgoing, source);
    sidl_block_give(outgoing->direct.packed);
    outgoing->direct.packed = NULL;
    outgoing->finished = true;
    outgoing->sender->messages_left--;
    prmi_sender_release(outgoing->sender);
}

static void prepare_outgoing(struct prmi_sender *sender, struct prmi_outgoing *outgoing,
                             const struct prmi_message *message)
{
    *outgoing = (struct prmi_outgoing){{message->size, pull, peek, .done = done}, sender, .message = message};
    outgoing->direct = prmi_direct_for(message, sender->head.orders, true);
    outgoing->direct.views = sender->views;
    outgoing->direct.base.is_declined = !prmi_direct_pays(sender->schedule, false);
    outgoing->source.direct = &outgoing->direct.base;
}

struct prmi_sender *prmi_sender_create(struct prmi_schedule *schedule, const struct sidl_method *method,
                                       const struct redist_view views[], struct prmi_piece_head head)
{
    const size_t count = schedule->message_count;
    const size_t slots = schedule->slot_count;
    struct prmi_sender *sender = calloc(1, sizeof *sender + count * sizeof(struct prmi_outgoing) +
                                               slots * (sizeof *views + sizeof(struct sidl__array *)));
    if (!sender)
        return NULL;
    sender->references = count + 1;
    sender->messages_left = count;
    sender->head = head;
    sender->schedule = prmi_schedule_retain(schedule);
    sender->views = (struct redist_view *)(void *)&sender->outgoing[count];
    sender->arrays = (struct sidl__array **)(void *)&sender->views[slots];
    memcpy(sender->views, views, slots * sizeof *views);
    for (size_t i = 0; i < slots && i < 32; i++) {
        const struct redist_plan *plan = schedule->slots[prmi_primal(method, i)].plan;
        const enum redist_order receivers =
            method->params[i].ordering == sidl_row_major_order ? REDIST_LAST_FASTEST : REDIST_FIRST_FASTEST;
        if (plan && redist_plan_pieces(plan) > 0)
            sender->head.orders |= (uint64_t)redist_order_towards(plan, &views[i], receivers) << 2 * i;
    }
    for (size_t i = 0; i < count; i++)
        prepare_outgoing(sender, &sender->outgoing[i], &schedule->messages[i]);
    return sender;
}

void prmi_sender_release(struct prmi_sender *sender)
{
    if (!sender || --sender->references > 0)
        return;
    drop_arrays(sender);
    prmi_schedule_release(sender->schedule);
    free(sender);
}

void prmi_sender_void(struct prmi_sender *sender)
{
    sender->is_void = true;
    for (size_t i = 0; i < sender->schedule->message_count; i++) {
        sidl_direct_recall(&sender->outgoing[i].direct.base);
        sender->outgoing[i].direct.base.is_declined = true;
    }
}

static size_t or_passed(const struct prmi_outgoing *outgoing, size_t offset)
{
    return offset > outgoing->direct.base.passed ? offset : outgoing->direct.base.passed;
}

size_t prmi_sender_left(const struct prmi_sender *sender)
{
    size_t left = 0;
    for (size_t i = 0; i < sender->schedule->message_count; i++) {
        const struct prmi_outgoing *outgoing = &sender->outgoing[i];
        const size_t gone = or_passed(outgoing, outgoing->asked) + outgoing->direct.base.taken;
        left += outgoing->finished || gone > outgoing->source.size ? 0 : outgoing->source.size - gone;
    }
    return left;
}

static bool detach(struct prmi_outgoing *outgoing)
{
    struct prmi_direct *direct = &outgoing->direct;
    sidl_direct_recall(&direct->base);
    const size_t from = or_passed(outgoing, outgoing->reached);
    unsigned char *copy = sidl_block_take(outgoing->source.size - from);
    if (!copy)
        return false;
    pack(outgoing, from, copy, outgoing->source.size - from);
    direct->packed = copy;
    direct->packed_from = from;
    direct->base.is_unattended = true;
    direct->base.is_declined = !prmi_direct_pays(outgoing->sender->schedule, true);
    return true;
}

bool prmi_sender_detach(struct prmi_sender *sender)
{
    for (size_t i = 0; i < sender->schedule->message_count; i++) {
        struct prmi_outgoing *outgoing = &sender->outgoing[i];
        if (outgoing->direct.packed)
            continue;
        sidl_direct_hurry(&outgoing->direct.base);
        if (!outgoing->finished && !detach(outgoing))
            return false;
    }
    drop_arrays(sender);
    return true;
}
