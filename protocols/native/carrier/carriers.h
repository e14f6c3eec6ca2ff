/* The three carriers of an open link. Each function readies a link for link_start. */
#ifndef PROTOCOLS_NATIVE_CARRIER_CARRIERS_H
#define PROTOCOLS_NATIVE_CARRIER_CARRIERS_H

#include "protocols/native/link/link.h"

#pragma GCC visibility push(hidden)

/* `segment` is from segment_create, and stays the caller's. */
bool shm_carry(struct link *link, int segment, struct native_failure *failure);

bool tcp_carry(struct link *link, struct native_failure *failure);

/* Where one end of a link receives over MPI. */
struct mpi_end {
    uint64_t world;
    int32_t rank, tag;
};
struct lane;
/* Reserves this process's end, which receives from now on. NULL on failure. */
struct lane *mpi_reserve(struct mpi_end *end, struct native_failure *failure);
/* Gives up a lane that carries no link. */
void mpi_abandon(struct lane *lane);
/* The link takes the lane, unless this fails. */
bool mpi_carry(struct link *link, struct lane *lane, const struct mpi_end *peer,
               struct native_failure *failure);

#pragma GCC visibility pop

#endif
