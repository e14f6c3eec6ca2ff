/* scale scale-SCENE [RANKS]: the worst rank's share of connecting and planning, with 100 ranks a side and
 * with 100,000, or RANKS. */
#include <string.h>

#include "bench/measure.h"
#include "bench/scale/crowd.h"
#include "sidl/runtime/io/loop.h"

enum { FEW = 100, MANY = 100000 };

static void print_cost(const char *work, const char *name, const char *size, double value)
{
    char way[32];
    snprintf(way, sizeof way, "%s-%s", name, size);
    print_sample(work, way, value);
}

/* Among many ranks the worst time is mostly that of an interrupt or of the allocator's upkeep, so the mean
 * and callee rank 0's are given too. */
static void measure(const struct scene *scene, const char *work, const char *size, int32_t ranks)
{
    static const char *const names[COSTS] = {"bytes", "messages", "memory", "seconds"};
    struct costs *each = crowd_measure(scene, ranks);
    const struct costs worst = crowd_worst(each, ranks);
    double seconds = 0;
    for (int node = 0; node < 2 * ranks; node++)
        seconds += each[node].of[COST_SECONDS];
    for (int cost = 0; cost < COSTS; cost++)
        print_cost(work, names[cost], size, worst.of[cost]);
    print_cost(work, "mean-seconds", size, seconds / (2 * ranks));
    print_cost(work, "root-seconds", size, each[0].of[COST_SECONDS]);
    free(each);
}

int main(int argc, char **argv)
{
    const struct scene *scene = NULL;
    for (int i = 0; i < SCENES && (argc == 2 || argc == 3); i++)
        if (strncmp(argv[1], "scale-", strlen("scale-")) == 0 &&
            strcmp(argv[1] + strlen("scale-"), scenes[i].name) == 0)
            scene = &scenes[i];
    require(scene, "usage: scale scale-rules|scale-bounds|scale-boxes|scale-lists [RANKS]");
    sidl_loop_lock();
    free(crowd_measure(scene, FEW)); /* warms up */
    measure(scene, argv[1], "few", FEW);
    measure(scene, argv[1], "many", argc == 3 ? (int32_t)strtol(argv[2], NULL, 10) : MANY);
    sidl_loop_unlock();
    return 0;
}
