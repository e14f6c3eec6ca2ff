/* A member of the ensemble, which ./sweep starts. It serves until the sweep has let go of it. */
#include <prmi.h>

#include "ensemble_Cannon.h"

int main(void)
{
    sidl_BaseInterface ex;
    ensemble_Cannon cannon = ensemble_Cannon__create(&ex);
    SIDL_REPORT(ex);
    prmi_publish(cannon, "cannon", &ex);
    SIDL_REPORT(ex);
    prmi_serve_clients(1, &ex);
    SIDL_REPORT(ex);
    ensemble_Cannon_deleteRef(cannon, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
