/* The parts that users set on proxies and objects. */
#ifndef BOS_CLIENT_PARTS_H
#define BOS_CLIENT_PARTS_H

#include <stdbool.h>

#include "sidl_prmi_ParallelArrayPart.h"

/* The upcall of that name. */
void bos_set_parts(void *object, bool is_proxy, const char *argument,
                   struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *ex);

#endif
