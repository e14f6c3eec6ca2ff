/* Redistribution in plain MPI, written as by someone who cares for speed: the plan and the buffers are made
 * once, each pair of ranks has one message, and a contiguous piece is never copied. */
#ifndef BENCH_BY_HAND_H
#define BENCH_BY_HAND_H

#include "bench/share.h"

struct exchange;

/* `given` and `taken` are this rank's allocated shares of the two layouts; they must outlive the exchange. */
struct exchange *exchange_create(const struct layout *from, const struct share *given,
                                 const struct layout *to, const struct share *taken, int rank);
void exchange_free(struct exchange *exchange);

/* Sends each piece as soon as it is packed, and unpacks each as soon as it has come. */
void exchange_packed(struct exchange *exchange, bool yielding);
/* Leaves the packing to MPI. Both layouts are column-major. */
void exchange_by_datatypes(struct exchange *exchange, bool yielding);

#endif
