/* The channels between a tree's neighbours. Each rank opens one to its parent, and accepts its children's. */
#ifndef PRMI_TREE_NEIGHBOUR_H
#define PRMI_TREE_NEIGHBOUR_H

#include "prmi/tree/tree.h"

/* The handler for the channel to `parent.rank`; its context is &tree->parent. */
extern const struct sidl_channel_handler prmi_tree_handler;
/* Takes that channel. The tree is then joined, or broken, once the parent has answered. */
void prmi_tree_join(struct prmi_tree *tree, struct sidl_channel *to_parent);
/* Takes a channel that another rank has opened, and closes it if it turns out to be none of this tree's.
 * False if memory ran out. */
bool prmi_tree_accept(struct prmi_tree *tree, struct sidl_channel *channel);

#endif
