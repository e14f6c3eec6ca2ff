/* Keeps the channels to strangers, and sends and takes messages across. */
#include "prmi/tree/across.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Two ranks that dial each other at once have two. */
struct prmi_stranger {
    struct prmi_neighbour end;
    UT_hash_handle hh;
};

struct prmi_neighbour *prmi_tree_neighbour(struct prmi_tree *tree, int32_t rank)
{
    for (int32_t i = 0; i < tree->child_count; i++)
        if (tree->children[i].rank == rank)
            return &tree->children[i];
    return rank == tree->parent.rank ? &tree->parent : NULL;
}

void prmi_tree_greet(const struct prmi_tree *tree, struct sidl_channel *channel)
{
    struct prmi_record hello = {PRMI_TREE_HELLO, .number = (uint64_t)tree->rank};
    memcpy(hello.subject, &tree->id, sizeof tree->id);
    channel->is_unlimited = true;
    sidl_channel_send(channel, &hello, sizeof hello, NULL);
}

struct sidl_sink *prmi_take_across(void *from, const void *header, size_t size, size_t body_size)
{
    const struct prmi_neighbour *end = from;
    struct prmi_tree *tree = end->tree;
    struct sidl_reader message = sidl_reader_of(header, size);
    struct prmi_record record;
    sidl_get(&message, &record, sizeof record);
    if (record.kind == PRMI_TREE_ACROSS && tree->owner->from_any)
        return tree->owner->from_any(tree, end->rank, &record, message, body_size);
    if (record.kind == PRMI_TREE_BROKEN)
        prmi_tree_break(tree, message);
    else
        prmi_tree_lose_rank(tree, end->rank, PRMI_FAULT_LOST, "it sent a damaged message");
    return NULL;
}

static void drop(struct prmi_stranger *stranger)
{
    HASH_DEL(stranger->end.tree->strangers, stranger);
    free(stranger);
}

/* It may only have ended sooner than this rank. If it is lost, its neighbours break the tree. */
static void lose_stranger(void *context, SIDL_UNUSED enum sidl_loss loss, const char *why)
{
    const struct prmi_neighbour end = *(struct prmi_neighbour *)context;
    sidl_channel_close(end.channel, false);
    drop(context);
    end.tree->owner->cut_off(end.tree, end.rank, why);
}

static const struct sidl_channel_handler handler = {prmi_take_across, lose_stranger};

static struct prmi_stranger *add_stranger(struct prmi_tree *tree, int32_t rank)
{
    struct prmi_stranger *stranger = prmi_faulty(&tree->broken) ? NULL : calloc(1, sizeof *stranger);
    if (!stranger)
        return NULL;
    stranger->end = (struct prmi_neighbour){tree, .rank = rank};
    HASH_ADD(hh, tree->strangers, end.rank, sizeof rank, stranger);
    if (stranger->hh.tbl)
        return stranger;
    free(stranger);
    return NULL;
}

bool prmi_stranger_accept(struct prmi_tree *tree, int32_t rank, struct sidl_channel *channel)
{
    struct prmi_stranger *stranger = tree->owner->from_any ? add_stranger(tree, rank) : NULL;
    if (!stranger)
        return false;
    stranger->end.channel = channel;
    channel->handler = &handler;
    channel->context = stranger;
    channel->is_unlimited = true;
    return true;
}

/* NULL if the tree is broken, or memory ran out. */
static struct sidl_channel *channel_to(struct prmi_tree *tree, int32_t rank)
{
    const struct prmi_neighbour *neighbour = prmi_tree_neighbour(tree, rank);
    if (neighbour) {
        prmi_tree_flush(tree);
        return neighbour->channel;
    }
    struct prmi_stranger *stranger;
    HASH_FIND(hh, tree->strangers, &rank, sizeof rank, stranger);
    if (stranger || !(stranger = add_stranger(tree, rank)))
        return stranger ? stranger->end.channel : NULL;
    struct sidl_channel *channel = stranger->end.channel = tree->dial(tree, rank, &handler, stranger);
    if (channel)
        prmi_tree_greet(tree, channel);
    else
        drop(stranger);
    return channel;
}

void prmi_tree_across(struct prmi_tree *tree, int32_t rank, const unsigned char subject[],
                      struct sidl_reader bytes, struct sidl_source *body)
{
    struct prmi_record record = {PRMI_TREE_ACROSS, .size = bytes.left};
    struct sidl_buffer message = {0};
    memcpy(record.subject, subject, sizeof record.subject);
    sidl_put(&message, &record, sizeof record);
    sidl_put(&message, bytes.at, bytes.left);
    struct sidl_channel *channel = message.failed ? NULL : channel_to(tree, rank);
    if (channel)
        sidl_channel_send(channel, message.data, message.size, body);
    else if (body)
        body->done(body);
    if (!channel && !prmi_faulty(&tree->broken) && !tree->is_ending)
        prmi_tree_miss_record(tree);
    sidl_buffer_free(&message);
}

void prmi_strangers_close(struct prmi_tree *tree, const struct sidl_buffer *notice)
{
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): a dropped one has left the table */
    while (tree->strangers) {
        prmi_neighbour_close(&tree->strangers->end, notice);
        drop(tree->strangers);
    }
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
}
