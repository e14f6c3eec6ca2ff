/* A tree's shape, its flush, and how it breaks and ends. */
#include "prmi/tree/tree.h"

#include <sys/param.h>

#include "prmi/tree/across.h"
#include "prmi/tree/vote.h"

static void flush_task(struct sidl_task *task)
{
    prmi_tree_flush(SIDL_OWNER_OF(task, struct prmi_tree, flush));
}

void prmi_tree_start(struct prmi_tree *tree, const struct prmi_tree_owner *owner)
{
    *tree = (struct prmi_tree){.size = 1,
                               .is_joined = true,
                               .owner = owner,
                               .flush.run = flush_task,
                               .parent = {tree, .rank = PRMI_NO_RANK}};
}

static int32_t subtree_width(int32_t leader, int32_t end, int32_t fan_out)
{
    return (end - leader - 1 + fan_out - 1) / fan_out;
}

void prmi_tree_place(struct prmi_tree *tree, int32_t rank, int32_t size, int32_t fan_out, uint64_t id)
{
    tree->rank = rank;
    tree->size = size;
    tree->id = id;
    tree->is_joined = rank == 0;
    int32_t leader = 0;
    int32_t end = size;
    while (leader != rank) {
        const int32_t width = subtree_width(leader, end, fan_out);
        tree->parent.rank = leader;
        leader += 1 + (rank - leader - 1) / width * width;
        end = MIN(leader + width, end);
    }
    const int32_t width = subtree_width(rank, end, fan_out);
    for (int32_t child = rank + 1; child < end; child += width)
        tree->children[tree->child_count++] =
            (struct prmi_neighbour){tree, NULL, child, MIN(child + width, end)};
}

void prmi_tree_send_down(struct prmi_tree *tree, const void *message, size_t size)
{
    for (int32_t i = 0; i < tree->child_count; i++)
        if (tree->children[i].channel)
            sidl_channel_send(tree->children[i].channel, message, size, NULL);
}

void prmi_tree_flush(struct prmi_tree *tree)
{
    tree->owner->flushing(tree);
    sidl_task_cancel(&tree->flush);
    if (tree->up.failed || tree->down.failed) {
        sidl_buffer_free(&tree->up);
        sidl_buffer_free(&tree->down);
        prmi_tree_break_for_memory(tree);
    }
    if (tree->up.size > 0) {
        if (tree->parent.channel)
            sidl_channel_send(tree->parent.channel, tree->up.data, tree->up.size, NULL);
        sidl_buffer_clear(&tree->up);
    }
    if (tree->down.size > 0) {
        prmi_tree_send_down(tree, tree->down.data, tree->down.size);
        sidl_buffer_clear(&tree->down);
    }
}

void prmi_neighbour_close(struct prmi_neighbour *neighbour, const struct sidl_buffer *notice)
{
    if (!neighbour->channel)
        return;
    if (notice->size > 0 && !notice->failed)
        sidl_channel_send(neighbour->channel, notice->data, notice->size, NULL);
    sidl_channel_close(neighbour->channel, true);
    neighbour->channel = NULL;
}

void prmi_tree_break(struct prmi_tree *tree, struct sidl_reader faults)
{
    if (tree->size == 0 || prmi_faulty(&tree->broken))
        return;
    sidl_put(&tree->broken, faults.at, faults.left);
    tree->broken.failed |= faults.left == 0;
    prmi_tree_flush(tree);
    struct sidl_buffer notice = {0};
    if (!tree->is_ending) {
        sidl_put(&notice, &(struct prmi_record){PRMI_TREE_BROKEN, .size = faults.left},
                 sizeof(struct prmi_record));
        sidl_put(&notice, faults.at, faults.left);
    }
    prmi_strangers_close(tree, &notice);
    prmi_neighbour_close(&tree->parent, &notice);
    for (int32_t i = 0; i < tree->child_count; i++)
        prmi_neighbour_close(&tree->children[i], &notice);
    sidl_buffer_free(&notice);
    tree->owner->broken(tree);
    prmi_votes_void(tree);
}

void prmi_tree_lose_rank(struct prmi_tree *tree, int32_t rank, enum prmi_fault_kind kind, const char *why)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, kind, "rank %d of the %s's %d was lost: %s.", rank, tree->owner->name, tree->size,
                   why);
    prmi_tree_break(tree, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

void prmi_tree_break_for_memory(struct prmi_tree *tree)
{
    prmi_tree_lose_rank(tree, tree->rank, PRMI_FAULT_LOST, "it ran out of memory");
}

void prmi_tree_end(struct prmi_tree *tree)
{
    tree->is_ending = true;
    prmi_tree_break(tree, (struct sidl_reader){0});
    prmi_tree_flush(tree);
    sidl_buffer_free(&tree->up);
    sidl_buffer_free(&tree->down);
    sidl_buffer_free(&tree->broken);
    *tree = (struct prmi_tree){.owner = tree->owner, .flush.run = flush_task};
}
