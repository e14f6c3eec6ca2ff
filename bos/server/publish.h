/* This cohort's parallel objects and their names. Nothing here is called with the loop's lock. */
#ifndef BOS_SERVER_PUBLISH_H
#define BOS_SERVER_PUBLISH_H

#include <stdbool.h>

#include "sidl_BaseInterface.h"

/* The upcalls of those names. */
struct sidl_string__array *bos_parallel_urls(void *object, sidl_BaseInterface *ex);
char *bos_register_parallel(void *object, sidl_BaseInterface *ex);

/* For prmi_finalize, in this order. Local. The first is true if anything was ever published. */
bool bos_withdraw_names(void);
void bos_release_published(void);

#endif
