/* Waits for MPI that drive the loop, leave the core to others, and end at an interrupt. Nothing here is
 * called with the loop's lock. */
#ifndef PRMI_COHORT_MPI_WAIT_H
#define PRMI_COHORT_MPI_WAIT_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#include "sidl_BaseInterface.h"

/* How long an interrupted exchange still waits for the other ranks. */
#define PRMI_GRACE_SECONDS 1.0

/* A series of collective operations among some ranks. MPI cannot take one back, so the series ends once a
 * rank has left one pending. That operation's buffers, and its communicator, must then never be freed. */
struct prmi_series {
    MPI_Comm comm; /* the library's own, on which the others are told of that; or MPI_COMM_NULL */
    bool is_abandoned;
    bool has_heard; /* that another rank has abandoned it */
};

/* True for MPI_SUCCESS; raises for any other code. */
bool prmi_mpi_check(int code, sidl_BaseInterface *ex);
/* Gives MPI's code, or MPI_ERR_PENDING after `seconds`. Unless `series` is NULL, it also gives that at an
 * interrupt, or once another rank has abandoned the series. */
int prmi_mpi_wait(struct prmi_series *series, MPI_Request *request, double seconds);
/* Completes the request of a nonblocking call that returned `code`, or abandons the series and raises. */
bool prmi_mpi_complete(struct prmi_series *series, int code, MPI_Request *request, sidl_BaseInterface *ex);
/* Replaces each value by the greatest that any rank of the series' communicator has in its place. */
bool prmi_mpi_reduce(struct prmi_series *series, int64_t values[], int count, sidl_BaseInterface *ex);
/* The same with their sum, modulo 2^64. */
bool prmi_mpi_sum(struct prmi_series *series, uint64_t values[], int count, sidl_BaseInterface *ex);
/* MPI_Comm_dup with such a wait; MPI_COMM_NULL after an exception. */
MPI_Comm prmi_mpi_duplicate(struct prmi_series *series, MPI_Comm comm, sidl_BaseInterface *ex);

/* Zeroed memory for the next exchange of the series. Without any it raises, and abandons the series, since
 * the other ranks would wait. */
void *prmi_series_allocate(struct prmi_series *series, size_t size, sidl_BaseInterface *ex);
/* Frees that, unless MPI may still use it. */
void prmi_series_free(const struct prmi_series *series, void *buffer);
void prmi_series_abandon(struct prmi_series *series);
/* Raises if the series has been abandoned. */
bool prmi_series_check(const struct prmi_series *series, sidl_BaseInterface *ex);
/* Whether this process has ever abandoned one, so that other ranks may never reach MPI's end. */
bool prmi_series_was_any_abandoned(void);

#endif
