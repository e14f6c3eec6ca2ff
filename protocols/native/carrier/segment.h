/* The shared memory of a link. It has no name, so nothing can be left behind, and no access to it can fault.
 */
#ifndef PROTOCOLS_NATIVE_CARRIER_SEGMENT_H
#define PROTOCOLS_NATIVE_CARRIER_SEGMENT_H

#include "protocols/native/carrier/ring.h"
#include "protocols/native/link/failure.h"

/* A descriptor of new rings, of which all but the bulk is backed by memory; -1 on failure. */
int segment_create(struct native_failure *failure);
/* NULL on failure. The descriptor is not needed afterwards. */
struct rings *segment_map(int descriptor, struct native_failure *failure);
void segment_unmap(struct rings *rings);
/* Backs a range of bulk pages, before they are first written. */
bool segment_back(void *start, size_t size, struct native_failure *failure);

#endif
