/* ./sweep 3 ./solver: starts that many solvers, deals them the angles, and finds the longest shot. */
#include <prmi.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 6, BATCH = 12, LOWEST_DEGREE = 9 };

/* All are started before the first is waited for, so they come up side by side. Each job has names of its
 * own, so every solver can publish "cannon". */
static void enlist(sidl_prmi_Group group, sidl_prmi_Job jobs[], long count, const char *program,
                   sidl_BaseInterface *ex)
{
    struct sidl_string__array *command = sidl_string__array_create1d(1);
    sidl_string__array_set1(command, 0, program);
    for (long i = 0; i < count && !*ex; i++) {
        jobs[i] = sidl_prmi_Job__create(ex);
        if (!*ex)
            sidl_prmi_Job_start(jobs[i], command, ex);
    }
    sidl_string__array_deleteRef(command);
    for (long i = 0; i < count && !*ex; i++) {
        sidl_BaseInterface cannon = sidl_prmi_Job_connect(jobs[i], "cannon", ex);
        if (!*ex)
            sidl_prmi_Group_add(group, cannon, ex);
        if (!*ex)
            sidl_BaseInterface_deleteRef(cannon, ex);
    }
}

int main(int argc, char **argv)
{
    const long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > BATCH) {
        fprintf(stderr, "usage: sweep SOLVERS PROGRAM, with 1 to %d solvers\n", BATCH);
        return 2;
    }
    sidl_BaseInterface ex;
    setvbuf(stdout, NULL, _IONBF, 0);
    sidl_prmi_Job jobs[BATCH];
    sidl_prmi_Group cannons = sidl_prmi_Group__create(&ex);
    enlist(cannons, jobs, count, argv[2], &ex);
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

    /* The solvers end once their proxies are gone. If the sweep fails before that, they are ended for it. */
    sidl_prmi_Group_deleteRef(cannons, &ex);
    SIDL_REPORT(ex);
    int failures = 0;
    for (long i = 0; i < count; i++) {
        failures += sidl_prmi_Job_wait(jobs[i], &ex) != 0;
        SIDL_REPORT(ex);
        sidl_prmi_Job_deleteRef(jobs[i], &ex);
    }
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return failures > 0;
EXIT:
    return 1;
}
