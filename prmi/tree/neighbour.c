/* Joins neighbours, and hands on the records that they send. */
#include "prmi/tree/neighbour.h"

#include <stdlib.h>

#include "prmi/tree/across.h"
#include "prmi/tree/vote.h"

/* False for a record that cannot come from there. */
static bool take_record(struct prmi_neighbour *from, struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_tree *tree = from->tree;
    const bool is_down = from == &tree->parent;
    const int32_t child = is_down ? 0 : (int32_t)(from - tree->children);
    if (record->kind >= PRMI_TREE_OWNERS_KINDS)
        return is_down               ? tree->owner->from_parent(tree, record, bytes)
               : record->is_for_root ? prmi_tree_to_root(tree, record, bytes)
                                     : tree->owner->from_child(tree, child, record, bytes);
    if (record->kind == PRMI_TREE_BROKEN)
        prmi_tree_break(tree, bytes);
    else if (record->kind == PRMI_TREE_VOTE && is_down)
        prmi_vote_take_result(tree, bytes);
    else if (record->kind == PRMI_TREE_VOTE)
        prmi_vote_take_share(tree, child, bytes);
    else if (record->kind == PRMI_TREE_HELLO && is_down)
        tree->is_joined = true;
    else
        return false;
    return true;
}

static struct sidl_sink *take_message(void *context, const void *header, size_t size, size_t body_size)
{
    struct prmi_neighbour *from = context;
    struct prmi_tree *tree = from->tree;
    if (size > 0 && *(const uint8_t *)header == PRMI_TREE_ACROSS)
        return prmi_take_across(context, header, size, body_size);
    if (from == &tree->parent && tree->is_joined)
        prmi_tree_send_down(tree, header, size);
    for (struct sidl_reader message = sidl_reader_of(header, size); message.left > 0 && from->channel;) {
        struct prmi_record record;
        sidl_get(&message, &record, sizeof record);
        const void *bytes = sidl_take(&message, record.size);
        if (message.failed || !take_record(from, &record, sidl_reader_of(bytes, record.size)))
            prmi_tree_lose_rank(tree, from->rank, PRMI_FAULT_LOST, "it sent a damaged message");
    }
    return NULL;
}

static void lose_neighbour(void *context, enum sidl_loss loss, const char *why)
{
    struct prmi_neighbour *neighbour = context;
    struct prmi_tree *tree = neighbour->tree;
    sidl_channel_close(neighbour->channel, false);
    neighbour->channel = NULL;
    if (!tree->is_ending)
        prmi_tree_lose_rank(tree, neighbour->rank,
                            tree->is_joined ? PRMI_FAULT_LOST : prmi_fault_of_loss(loss), why);
}

const struct sidl_channel_handler prmi_tree_handler = {take_message, lose_neighbour};

void prmi_tree_join(struct prmi_tree *tree, struct sidl_channel *to_parent)
{
    tree->parent.channel = to_parent;
    prmi_tree_greet(tree, to_parent);
}

/* A channel whose dialler has not said who it is. */
struct newcomer {
    struct prmi_tree *tree;
    struct sidl_channel *channel;
};

static void drop_newcomer(void *context, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    sidl_channel_close(((struct newcomer *)context)->channel, false);
    free(context);
}

static struct sidl_sink *take_hello(void *context, const void *header, size_t size,
                                    SIDL_UNUSED size_t body_size)
{
    const struct newcomer *newcomer = context;
    struct prmi_tree *tree = newcomer->tree;
    struct prmi_record hello;
    sidl_get(&(struct sidl_reader){header, size, false}, &hello, sizeof hello);
    const bool is_ours = hello.kind == PRMI_TREE_HELLO && hello.number < (uint64_t)tree->size &&
                         memcmp(hello.subject, &tree->id, sizeof tree->id) == 0;
    struct prmi_neighbour *child = is_ours ? prmi_tree_neighbour(tree, (int32_t)hello.number) : NULL;
    if (is_ours && !child && prmi_stranger_accept(tree, (int32_t)hello.number, newcomer->channel)) {
        free(context);
        return NULL;
    }
    if (child && child != &tree->parent && !child->channel) {
        child->channel = newcomer->channel;
        child->channel->handler = &prmi_tree_handler;
        child->channel->context = child;
        child->channel->is_unlimited = true;
        sidl_channel_send(child->channel, &(struct prmi_record){.kind = PRMI_TREE_HELLO}, sizeof hello, NULL);
        free(context);
        return NULL;
    }
    drop_newcomer(context, SIDL_LOSS_PROTOCOL, "");
    return NULL;
}

bool prmi_tree_accept(struct prmi_tree *tree, struct sidl_channel *channel)
{
    static const struct sidl_channel_handler handler = {take_hello, drop_newcomer};
    struct newcomer *newcomer = malloc(sizeof *newcomer);
    if (!newcomer)
        return false;
    *newcomer = (struct newcomer){tree, channel};
    channel->handler = &handler;
    channel->context = newcomer;
    return true;
}
