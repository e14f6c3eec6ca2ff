/* Which elements each rank of the simulated world has in a call, worked out apart from the library. */
#ifndef TESTS_PRMI_SIMULATION_ARRAYS_H
#define TESTS_PRMI_SIMULATION_ARRAYS_H

#include "tests/prmi/simulation/world.h"

/* A local array, by the global index of each element. Records are numbered in the order of their givers. */
struct indices {
    int64_t lower, count;
    int64_t each[LENGTH + MORE];
};

static inline int64_t element_of(const struct planned_call *call, int64_t index)
{
    return index + (int64_t)call->number * 2 * LENGTH;
}

/* What a caller rank gives. */
void find_given(const struct planned_call *call, int rank, struct indices *indices);
/* The owner that its giver names for a routed record. */
int32_t owner_of(const struct planned_call *call, int64_t record);
/* What a callee rank receives, if the object has that partition. False where the library's rule decides. */
bool find_received(const struct planned_call *call, int rank, int partition, struct indices *indices);
/* What a callee rank gives as the result of `fetch`; and what a caller rank gets of that. */
void find_offered(const struct planned_call *call, int rank, struct indices *indices);
void find_fetched(const struct planned_call *call, int rank, struct indices *indices);

/* These set what the functions above assume, as prmi_set_part does. */
void set_callers_parts(struct prmi_parts *parts, const struct planned_call *call, int rank);
void set_callees_parts(struct prmi_parts *parts, int partition, int rank);

#endif
