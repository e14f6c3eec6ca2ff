/* The one tree of this process's cohort, and its ranks' addresses: what precedes an object's id in a URL. */
#ifndef PRMI_TREE_BUILD_H
#define PRMI_TREE_BUILD_H

#include "prmi/cohort/cohort.h"
#include "prmi/tree/tree.h"

/* NULL until it is built, and always for a cohort of one rank. The loop's lock guards it. */
extern struct prmi_tree *prmi_cohort_tree;

/* Makes a tree that has just started the cohort's, and gathers the ranks' addresses. Collective, without the
 * lock. False on all ranks after an exception; the owner then ends the tree. */
bool prmi_cohort_tree_build(struct prmi_tree *tree, const struct prmi_cohort *cohort, sidl_BaseInterface *ex);
/* Once its owner has ended it. Needs the lock. */
void prmi_cohort_tree_forget(void);

/* Has all ranks learn each other's present addresses. They are sent only if some rank lacks one. Collective,
 * without the lock. False after an exception. */
bool prmi_addresses_gather(const struct prmi_cohort *cohort, sidl_BaseInterface *ex);
/* That rank's native address, in constant time; NULL if it is unknown. Needs the lock, and lasts only while
 * that is held. */
const char *prmi_address_of(int32_t rank);
/* Appends the URL of that id on each rank, each followed by a newline: the native protocol's, or else those
 * that the ranks usually hand out. Needs the lock. */
void prmi_addresses_put_urls(struct sidl_buffer *urls, const char *id, bool is_native);

#endif
