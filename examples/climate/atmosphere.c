/* mpiexec -n 3 ./atmosphere. It starts cold, is dealt by longitudes, and its winds blow north. */
#include "model.h"

int main(void)
{
    sidl_BaseInterface ex;
    struct model air = model_start("atmosphere", "ocean", 1, 4, 0, &ex);
    SIDL_REPORT(ex);

    for (int day = 1; day <= DAYS; day++) {
        climate_Layer_drift(air.own, 0, &ex);
        model_exchange(&air, day, 10, &ex);
        SIDL_REPORT(ex);
    }

    /* The heat of the last day, and the ocean's question for the total. */
    prmi_serve_calls(air.own, 2, &ex);
    SIDL_REPORT(ex);
    model_end(&air, &ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
