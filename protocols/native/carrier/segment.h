/* The shared memory of a link. */
#ifndef PROTOCOLS_NATIVE_CARRIER_SEGMENT_H
#define PROTOCOLS_NATIVE_CARRIER_SEGMENT_H

#include "protocols/native/carrier/ring.h"
#include "protocols/native/link/failure.h"

/* A descriptor of new rings, of which all before the bulk is backed by memory; -1 on failure. */
int segment_create(struct native_failure *failure);
/* NULL on failure. The descriptor is not needed afterwards. */
struct rings *segment_map(int descriptor, struct native_failure *failure);
void segment_unmap(struct rings *rings);
/* Backs the first `size` bytes of a bulk ring, before they are first written. `*backed` of them are so
 * already. */
bool segment_back(unsigned char *bulk, size_t *backed, size_t size, struct native_failure *failure);

#endif
