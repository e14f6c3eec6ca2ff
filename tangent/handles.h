/* The MPI datatypes and operations for dual numbers. They are made on first use and freed by MPI_Finalize.
 * Any thread may call these functions. They return MPI error codes. */
#ifndef TANGENT_HANDLES_H
#define TANGENT_HANDLES_H

#include <stdbool.h>

#include "tangent/dual.h"

struct dual_type {
    const struct dual_arithmetic *arithmetic;
    MPI_Datatype value;
    MPI_Datatype dual;
    MPI_Op operations[DUAL_OPERATION_COUNT];
};

/* Checks a user's count and datatype, and finds the dual numbers that go with them. */
int dual_type_find(int count, MPI_Datatype datatype, const struct dual_type **type);

int dual_type_find_operation(const struct dual_type *type, MPI_Op op, MPI_Op *dual_op);

/* A datatype that, applied to `values`, reads or writes dual numbers in place in the two arrays. The caller
 * frees it. */
int dual_view_create(const struct dual_type *type, const void *values, const void *derivatives,
                     MPI_Datatype *view);

/* The same, but kept for later calls. After success the caller starts one operation with it, without
 * blocking, and calls dual_view_release(). */
int dual_view_acquire(const struct dual_type *type, const void *values, const void *derivatives,
                      MPI_Datatype *view);
void dual_view_release(void);

/* Stand-ins for the derivatives of inactive variables: zeros to send, and a place for what is to be dropped.
 * They outlive every request, whose end this library never sees. NULL if there is no memory. */
void *dual_inactive_derivatives(bool sending, size_t size);

#endif
