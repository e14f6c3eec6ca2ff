/* Collects records until the next flush. */
#include "prmi/tree/record.h"

static inline void post(struct prmi_tree *tree, struct sidl_buffer *to, struct prmi_record *record,
                        struct sidl_reader first, struct sidl_reader second)
{
    record->size = first.left + second.left;
    sidl_put(to, record, sizeof *record);
    sidl_put(to, first.at, first.left);
    sidl_put(to, second.at, second.left);
    prmi_tree_flush_soon(tree);
}

void prmi_tree_up(struct prmi_tree *tree, struct prmi_record *record, struct sidl_reader first,
                  struct sidl_reader second)
{
    post(tree, &tree->up, record, first, second);
}

void prmi_tree_down(struct prmi_tree *tree, struct prmi_record *record, struct sidl_reader first,
                    struct sidl_reader second)
{
    if (tree->child_count > 0)
        post(tree, &tree->down, record, first, second);
}

bool prmi_tree_to_root(struct prmi_tree *tree, struct prmi_record *record, struct sidl_reader bytes)
{
    if (tree->rank == 0)
        return tree->owner->at_root(tree, record, bytes);
    record->is_for_root = true;
    prmi_tree_up(tree, record, bytes, (struct sidl_reader){0});
    return true;
}

void prmi_tree_miss_record(struct prmi_tree *tree)
{
    tree->up.failed = true;
    prmi_tree_flush_soon(tree);
}
