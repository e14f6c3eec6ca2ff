/* Messages across a tree: from one rank straight to any other. Neighbours use their channel, where such a
 * message follows the records that were posted before it. Other ranks, the strangers, get a channel when they
 * first need one. */
#ifndef PRMI_TREE_ACROSS_H
#define PRMI_TREE_ACROSS_H

#include "prmi/tree/record.h"

/* For `from_any` on that rank, which is not this one. Of the record, it takes the subject. `body` may be
 * NULL. */
void prmi_tree_across(struct prmi_tree *tree, int32_t rank, const unsigned char subject[],
                      struct sidl_reader bytes, struct sidl_source *body);

/* The rest is for the tree. */

/* NULL if that rank is none. */
struct prmi_neighbour *prmi_tree_neighbour(struct prmi_tree *tree, int32_t rank);
/* Says who has opened a channel. */
void prmi_tree_greet(const struct prmi_tree *tree, struct sidl_channel *channel);
/* A channel's handler of messages; `from` is a prmi_neighbour. */
struct sidl_sink *prmi_take_across(void *from, const void *header, size_t size, size_t body_size);
/* False, and the channel is not taken, if the tree is broken or memory ran out. */
bool prmi_stranger_accept(struct prmi_tree *tree, int32_t rank, struct sidl_channel *channel);
void prmi_strangers_close(struct prmi_tree *tree, const struct sidl_buffer *notice);

#endif
