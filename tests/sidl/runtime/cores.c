/* How a wait spins and yields, by what earlier ones have shown of the cores. */
#include "sidl/runtime/io/loop_cores.h"
#include "tests/support/runner.h"

static const double ALONE_SECONDS = 0.5e-6, SHARED_SECONDS = 5e-6;

/* How many of so many waits spin. */
static unsigned count_spinning(struct loop_cores *cores, unsigned waits, bool find_work)
{
    unsigned count = 0;
    for (unsigned wait = 0; wait < waits; wait++) {
        if (cores_allow_spins(cores) == 0)
            continue;
        cores_note_spins(cores, find_work);
        count++;
    }
    return count;
}

TEST(a_thread_with_its_own_core_always_spins)
{
    struct loop_cores cores = {0};
    cores_note_yield(&cores, 0, ALONE_SECONDS);
    CU_ASSERT_EQUAL(count_spinning(&cores, 100, false), 100);
}

TEST(on_a_crowded_core_a_thread_spins_while_that_pays)
{
    struct loop_cores cores = {0};
    cores_note_yield(&cores, 0, SHARED_SECONDS);
    CU_ASSERT_EQUAL(count_spinning(&cores, 10 * CORES_WAITS_PER_TRIAL, false), 10);
    CU_ASSERT(count_spinning(&cores, 100, true) > 100 - CORES_WAITS_PER_TRIAL);
    CU_ASSERT_EQUAL(count_spinning(&cores, CORES_MOST_SPIN_CREDIT + CORES_WAITS_PER_TRIAL - 1, false),
                    CORES_MOST_SPIN_CREDIT);
}

TEST(a_core_is_crowded_until_several_yields_have_found_nobody)
{
    struct loop_cores cores = {0};
    cores_note_yield(&cores, 0, SHARED_SECONDS);
    for (int i = 0; i < CORES_YIELDS_TO_UNCROWD; i++) {
        CU_ASSERT(cores_allow_spins(&cores) < CORES_SPINS);
        cores_note_yield(&cores, 0, ALONE_SECONDS);
    }
    CU_ASSERT_EQUAL(cores_allow_spins(&cores), CORES_SPINS);
}

TEST(slow_yields_ban_yielding_for_longer_each_time)
{
    struct loop_cores cores = {0};
    cores_note_yield(&cores, 0, 0.004);
    const double first = cores.banned_until - 0.004;
    cores_note_yield(&cores, 1, 1.004);
    CU_ASSERT(first > 0 && cores.banned_until - 1.004 > 2 * first);
}
