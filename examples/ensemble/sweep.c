/* ./sweep 3: waits for that many solvers, deals them the angles, and finds the longest shot. */
#include <prmi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ensemble_Cannon.h"

enum { BATCHES = 6, BATCH = 12, LOWEST_DEGREE = 9 };

static void enlist(sidl_prmi_Group group, long wanted, sidl_BaseInterface *ex)
{
    struct sidl_string__array *urls = NULL;
    for (int tries = 0; sidl_string__array_length(urls, 0) < wanted && !*ex; tries++) {
        if (tries == 10)
            printf("waiting for %ld solvers\n", wanted);
        usleep(tries ? 100000 : 0);
        sidl_string__array_deleteRef(urls);
        urls = sidl_prmi_Naming_resolveCollection("cannons", ex);
    }
    for (int32_t i = 0; i < sidl_string__array_length(urls, 0) && !*ex; i++) {
        char *url = sidl_string__array_get1(urls, i);
        ensemble_Cannon cannon = ensemble_Cannon__connect(url, ex);
        if (!*ex)
            sidl_prmi_Group_add(group, (sidl_BaseInterface)cannon, ex);
        if (!*ex)
            ensemble_Cannon_deleteRef(cannon, ex);
        free(url);
    }
    sidl_string__array_deleteRef(urls);
}

int main(int argc, char **argv)
{
    sidl_BaseInterface ex;
    setvbuf(stdout, NULL, _IONBF, 0);
    sidl_prmi_Group cannons = sidl_prmi_Group__create(&ex);
    enlist(cannons, argc > 1 ? strtol(argv[1], NULL, 10) : 1, &ex);
    SIDL_REPORT(ex);

    /* Each batch is reduced to its best range; the best batch is then gathered, to learn the angle. */
    double degrees[BATCHES][BATCH], ranges[BATCH], best = 0;
    int best_batch = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        double longest;
        for (int i = 0; i < BATCH; i++)
            degrees[batch][i] = LOWEST_DEGREE + batch * BATCH + i;
        prmi_group_call(cannons, "fire", &ex, prmi_each(degrees[batch], BATCH),
                        prmi_reduce(PRMI_MAX, &longest));
        SIDL_REPORT(ex);
        best_batch = longest > best ? batch : best_batch;
        best = longest > best ? longest : best;
        printf("\r%d of %d runs, longest %.1f m", (batch + 1) * BATCH, BATCHES * BATCH, best);
    }
    prmi_group_call(cannons, "fire", &ex, prmi_each(degrees[best_batch], BATCH), prmi_gather(ranges, BATCH));
    SIDL_REPORT(ex);
    for (int i = 0; i < BATCH; i++)
        if (ranges[i] == best)
            printf("\nbest: %g degrees, on %d solvers\n", degrees[best_batch][i],
                   sidl_prmi_Group_getSize(cannons, &ex));

    prmi_group_call(cannons, "retire", &ex);
    SIDL_REPORT(ex);
    sidl_prmi_Group_deleteRef(cannons, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
