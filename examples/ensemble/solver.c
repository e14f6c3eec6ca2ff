/* ./solver & ./solver & ./solver: each joins the collection "cannons", and serves until the sweep stops it.
 */
#include <prmi.h>

#include "ensemble_Cannon.h"

int main(void)
{
    sidl_BaseInterface ex;
    ensemble_Cannon cannon = ensemble_Cannon__create(&ex);
    SIDL_REPORT(ex);
    sidl_prmi_Naming_joinCollection("cannons", (sidl_BaseInterface)cannon, &ex);
    SIDL_REPORT(ex);
    prmi_serve(&ex);
    SIDL_REPORT(ex);
    ensemble_Cannon_deleteRef(cannon, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
