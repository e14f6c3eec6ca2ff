/* The server. It serves one client, and ends. */
#include <prmi.h>

#include "particles_Air.h"

int main(void)
{
    sidl_BaseInterface ex;
    particles_Air air = particles_Air__create(&ex);
    SIDL_REPORT(ex);
    prmi_publish(air, "air", &ex);
    SIDL_REPORT(ex);
    prmi_serve_clients(1, &ex);
    SIDL_REPORT(ex);
    particles_Air_deleteRef(air, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
