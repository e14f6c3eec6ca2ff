/* Grains are thrown up, drift with the wind, and land. A grain stays on the rank that made it, wherever it
 * drifts. Nobody sets a part: the SIDL says it all.
 *     prmi run -n 3 ./air : -n 2 ./dust */
#include <math.h>
#include <prmi.h>
#include <stdio.h>
#include <string.h>

#include "channel.h"
#include "particles_Air.h"

enum { GUSTS = 20, STEPS = 32, MOST_GRAINS = GUSTS * 40 };

struct cloud {
    int32_t count;
    double grains[MOST_GRAINS][COLUMNS];
};

static struct sidl_double__array *view(struct cloud *cloud)
{
    const int32_t lower[] = {0, 0}, upper[] = {cloud->count - 1, COLUMNS - 1}, stride[] = {COLUMNS, 1};
    return sidl_double__array_borrow(&cloud->grains[0][0], 2, lower, upper, stride);
}

static void add(struct cloud *cloud, const double grain[COLUMNS])
{
    memmove(cloud->grains[cloud->count++], grain, sizeof *cloud->grains);
}

/* A gust throws up fewer than 40 grains, which the ranks take in turn. */
static void throw_up(struct cloud *cloud, int gust, int rank, int size)
{
    for (int n = rank; n < gust * 17 % 40; n += size)
        add(cloud, (double[]){[PLACE] = (gust + n * 7) % 20, [HEIGHT] = 1 + n % 11, [MASS] = 1 + n % 5});
}

static void drift(struct cloud *cloud, particles_Air air, sidl_BaseInterface *ex)
{
    struct sidl_double__array *grains = view(cloud), *wind = NULL;
    struct sidl_int__array *owner = sidl_int__array_create1d(cloud->count);
    for (int32_t i = 0; i < cloud->count; i++)
        sidlArrayElem1(owner, i) = owner_of(cloud->grains[i][PLACE], prmi_peer_size(air));

    particles_Air_pollute(air, owner, grains, ex);
    SIDL_CHECK(*ex);
    particles_Air_getWind(air, owner, grains, &wind, ex);
    SIDL_CHECK(*ex);
    for (int32_t i = 0; i < cloud->count; i++) {
        double *grain = cloud->grains[i];
        grain[PLACE] = fmod(grain[PLACE] + sidlArrayElem1(wind, sidlLower(wind, 0) + i), CELLS);
        grain[HEIGHT] -= 1;
    }
EXIT:
    sidl_double__array_deleteRef(wind);
    sidl_double__array_deleteRef(grains);
    sidl_int__array_deleteRef(owner);
}

/* Takes out the grains that have reached the ground, and gives the moment of all ranks' together. */
static int64_t land(struct cloud *cloud, particles_Air air, sidl_BaseInterface *ex)
{
    struct cloud landed = {0};
    const int32_t count = cloud->count;
    cloud->count = 0;
    for (int32_t i = 0; i < count; i++)
        add(cloud->grains[i][HEIGHT] > 0 ? cloud : &landed, cloud->grains[i]);
    struct sidl_double__array *grains = view(&landed);
    const int64_t moment = particles_Air_getMoment(air, grains, ex);
    sidl_double__array_deleteRef(grains);
    return moment;
}

int main(void)
{
    sidl_BaseInterface ex;
    struct cloud cloud = {0};
    int rank, size;
    particles_Air air = particles_Air__connectNamed("air", &ex);
    SIDL_REPORT(ex);
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);

    for (int step = 1; step <= STEPS; step++) {
        if (step <= GUSTS)
            throw_up(&cloud, step, rank, size);
        drift(&cloud, air, &ex);
        SIDL_REPORT(ex);
        const int64_t moment = land(&cloud, air, &ex);
        SIDL_REPORT(ex);
        int32_t aloft;
        MPI_Reduce(&cloud.count, &aloft, 1, MPI_INT32_T, MPI_SUM, 0, prmi_comm());
        if (rank == 0)
            printf("step %d: %d grains aloft; those that landed have the moment %" PRId64 "\n", step, aloft,
                   moment);
    }

    particles_Air_deleteRef(air, &ex);
    SIDL_REPORT(ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
