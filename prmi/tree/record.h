/* Records: what goes up and down a tree. Those that one rank posts in one direction arrive in that order.
 * They leave together at the next flush, which breaks the tree if one of them found no memory. */
#ifndef PRMI_TREE_RECORD_H
#define PRMI_TREE_RECORD_H

#include "prmi/tree/tree.h"

/* The tree's own kinds of record. An owner numbers its kinds from the last. */
enum {
    PRMI_TREE_HELLO = 1, /* the dialler's has the tree's id as its subject, and its rank as its number */
    PRMI_TREE_VOTE,      /* a prmi_vote_id; what the subtree has cast or, going down, all ranks */
    PRMI_TREE_BROKEN,    /* faults */
    PRMI_TREE_ACROSS,    /* the owner's bytes. It is the only record of its message, which may have a body */
    PRMI_TREE_OWNERS_KINDS
};

/* A message between neighbours is any number of these, each followed by `size` bytes. The owner fills in all
 * but `is_for_root` and `size`, and gives them their meaning. */
struct prmi_record {
    uint8_t kind, part, flags, is_for_root, unused[4];
    unsigned char subject[PRMI_UUID_SIZE];
    uint64_t number, size;
};

/* For the parent's `from_child`. */
void prmi_tree_up(struct prmi_tree *tree, struct prmi_record *record, struct sidl_reader first,
                  struct sidl_reader second);
/* For `from_parent` on all ranks below this one. Each passes it on before it takes it. */
void prmi_tree_down(struct prmi_tree *tree, struct prmi_record *record, struct sidl_reader first,
                    struct sidl_reader second);
/* For `at_root` on rank 0 alone. There it calls that at once, and gives its answer; else true. */
bool prmi_tree_to_root(struct prmi_tree *tree, struct prmi_record *record, struct sidl_reader bytes);

/* Says that there was no memory for a record that others wait for, so that the next flush breaks the tree. */
void prmi_tree_miss_record(struct prmi_tree *tree);

#endif
