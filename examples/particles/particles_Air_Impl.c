/* The methods of particles.Air. A rank loops over the bounds of what it got, which differ at every call. */
#include "particles_Air_Impl.h"

/* DO-NOT-DELETE splicer.begin(particles.Air._includes) */
#include <assert.h>
#include <prmi.h>

#include "channel.h"

/* The dust in a grain's cell, which is in this rank's region. */
static double *dust_at(struct sidl_double__array *grains, int32_t grain)
{
    static double dust[CELLS];
    const double place = sidlArrayElem2(grains, grain, PLACE);
    int rank, size;
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    assert(owner_of(place, size) == rank);
    return &dust[(int)place];
}
/* DO-NOT-DELETE splicer.end(particles.Air._includes) */

void impl_particles_Air_pollute(particles_Air self, struct sidl_int__array *owner,
                                struct sidl_double__array *grains, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(particles.Air.pollute) */
    (void)self;
    for (int32_t i = sidlLower(owner, 0); i <= sidlUpper(owner, 0); i++)
        *dust_at(grains, i) += sidlArrayElem2(grains, i, MASS);
    /* DO-NOT-DELETE splicer.end(particles.Air.pollute) */
}

void impl_particles_Air_getWind(particles_Air self, struct sidl_int__array *owner,
                                struct sidl_double__array *grains, struct sidl_double__array **wind,
                                sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(particles.Air.getWind) */
    (void)self;
    *wind = sidl_double__array_createCol(1, &sidlLower(owner, 0), &sidlUpper(owner, 0));
    for (int32_t i = sidlLower(owner, 0); i <= sidlUpper(owner, 0); i++) /* faster aloft, and in clean air */
        sidlArrayElem1(*wind, i) = sidlArrayElem2(grains, i, HEIGHT) / (1 + *dust_at(grains, i) / 300);
    /* DO-NOT-DELETE splicer.end(particles.Air.getWind) */
}

int64_t impl_particles_Air_getMoment(particles_Air self, struct sidl_double__array *grains,
                                     sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(particles.Air.getMoment) */
    (void)self;
    int64_t moment = 0;
    for (int32_t i = sidlLower(grains, 0); i <= sidlUpper(grains, 0); i++)
        moment += (int64_t)sidlArrayElem2(grains, i, MASS) * (int64_t)sidlArrayElem2(grains, i, PLACE);
    return moment;
    /* DO-NOT-DELETE splicer.end(particles.Air.getMoment) */
}
