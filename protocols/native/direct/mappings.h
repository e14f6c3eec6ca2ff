/* The shared blocks of a link's peer that this process has mapped. Their descriptors come by the link's
 * socket. One that has not been used for a while is unmapped. All of it needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_DIRECT_MAPPINGS_H
#define PROTOCOLS_NATIVE_DIRECT_MAPPINGS_H

#include "protocols/native/link/link.h"
#include "sidl/runtime/io/block.h"

#include <stdatomic.h>

enum role { ROLE_GIVER, ROLE_TAKER, ROLES };

/* The carrier sets the first group, and zeroes the rest. */
struct mappings {
    struct link *link;
    _Atomic uint64_t *own, *peers; /* the boards' lists of what each process has mapped */

    struct mapping *each; /* beside `own`; NULL until there is one */
    struct sidl_timer timer;
};

/* Sends the peer a block's descriptor, unless it has mapped it. */
void mappings_send(const struct mappings *mappings, const struct sidl_block *block);
/* Reads the link's socket once, which also has wake-ups. False if it has ended. */
bool mappings_receive(struct mappings *mappings);
/* Where this process has those bytes of the peer's block, until that role lets go; or NULL. `is_dense` says
 * that a copy will touch most of them. */
char *mappings_hold(struct mappings *mappings, enum role role, uint64_t number, size_t offset, size_t size,
                    bool is_dense);
void mappings_let_go(struct mappings *mappings, enum role role);
void mappings_clear(struct mappings *mappings);

#endif
