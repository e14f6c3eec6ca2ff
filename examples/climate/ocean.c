/* mpiexec -n 2 ./ocean. It starts warm, is dealt by latitudes, and its currents run east. */
#include <stdio.h>

#include "model.h"

int main(void)
{
    sidl_BaseInterface ex;
    struct model sea = model_start("ocean", "atmosphere", 0, 1, 1000000, &ex);
    SIDL_REPORT(ex);
    const int64_t at_start = model_total(&sea, &ex);

    for (int day = 1; day <= DAYS; day++) {
        climate_Layer_drift(sea.own, 1, &ex);
        model_exchange(&sea, day, 2, &ex);
        SIDL_REPORT(ex);
    }

    /* The heat of the last day. */
    prmi_serve_calls(sea.own, 1, &ex);
    SIDL_REPORT(ex);
    const int64_t in_sea = model_total(&sea, &ex);
    const int64_t in_air = climate_Layer_total(sea.other, &ex);
    SIDL_REPORT(ex);
    if (sea.rank == 0)
        printf("after %d days: ocean %" PRId64 " + atmosphere %" PRId64 " = %" PRId64
               "; at the start %" PRId64 "\n",
               DAYS, in_sea, in_air, in_sea + in_air, at_start);

    model_end(&sea, &ex);
    SIDL_REPORT(ex);
    return in_sea + in_air == at_start ? 0 : 1;
EXIT:
    return 1;
}
