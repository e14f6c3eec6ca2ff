/* The busiest rank's share of connecting and planning, in a cohort and in one twenty times as large. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/scale/crowd.h"
#include "sidl/runtime/io/loop.h"
#include "tests/support/runner.h"

enum { FEW = 100, MANY = 2000 };

static struct costs worst_of(const struct scene *scene, int32_t ranks)
{
    sidl_loop_lock();
    struct costs *each = crowd_measure(scene, ranks);
    sidl_loop_unlock();
    const struct costs worst = crowd_worst(each, ranks);
    printf("%s, %d ranks: %.0f bytes, %.0f messages\n", scene->name, ranks, worst.of[COST_BYTES],
           worst.of[COST_MESSAGES]);
    free(each);
    return worst;
}

TEST(bytes_and_messages_grow_with_the_logarithm_at_most)
{
    for (const struct scene *scene = scenes; scene < scenes + SCENES; scene++) {
        const struct costs few = worst_of(scene, FEW);
        const struct costs many = worst_of(scene, MANY);
        CU_ASSERT(many.of[COST_BYTES] / few.of[COST_BYTES] <= log(MANY) / log(FEW));
        CU_ASSERT(many.of[COST_MESSAGES] / few.of[COST_MESSAGES] <= log(MANY) / log(FEW));
    }
    test_keep_descriptors();
}
