/* Where each rank of this process's cohort can be reached: what precedes an object's id in its URLs. */
#ifndef PRMI_TREE_ADDRESSES_H
#define PRMI_TREE_ADDRESSES_H

#include "prmi/cohort/cohort.h"

/* Has all ranks learn each other's present addresses. Collective, without the loop's lock. False after an
 * exception. */
bool prmi_addresses_gather(const struct prmi_cohort *cohort, sidl_BaseInterface *ex);

/* These need the lock. */

/* The native protocol's address of a rank, until the next gathering. */
const char *prmi_address_of(int32_t rank);
/* Appends the URL of that id on each rank, each followed by a newline: the native protocol's, or else those
 * that the ranks usually hand out. */
void prmi_addresses_put_urls(struct sidl_buffer *urls, const char *id, bool is_native);
void prmi_addresses_forget(void);

#endif
