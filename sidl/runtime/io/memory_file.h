/* Memory that processes share through a descriptor. It has no name, so nothing can be left behind, and its
 * size is sealed, so no peer can make an access to it fault. Needs no lock. */
#ifndef SIDL_RUNTIME_IO_MEMORY_FILE_H
#define SIDL_RUNTIME_IO_MEMORY_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "sidl/runtime/base/shared.h"

/* Its first `backed` bytes have memory, so that a shortage is an error here. -1, with errno, on failure. */
SIDL_SHARED int sidl_memory_file_create(size_t size, size_t backed);
/* 0 unless the descriptor is such a file's. */
SIDL_SHARED size_t sidl_memory_file_size(int descriptor);
/* Maps all of a file that a peer shares; a forked child does not get it. NULL, with errno, on failure. */
SIDL_SHARED void *sidl_memory_file_map(int descriptor, size_t size);
/* Gives memory to the first `size` bytes from a page's start in such a mapping, before they are first
 * written.
 * `*backed` of them have it already. False, with errno, if there is none. */
SIDL_SHARED bool sidl_memory_file_back(unsigned char *start, size_t *backed, size_t size);

#endif
