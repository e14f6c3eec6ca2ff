/* A server that names none of its classes. */
#include "sidl_rmi_ServerRegistry.h"
#include "sidlx_rmi_SimpleOrb.h"
#include <pthread.h>
#include <stdio.h>

int main(void)
{
    sidl_BaseInterface ex;
    sidlx_rmi_SimpleOrb orb = sidlx_rmi_SimpleOrb__create(&ex);
    int64_t worker;
    sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex);
    sidlx_rmi_SimpleOrb_requestLocalPortInRange(orb, 20000, 30000, &ex);
    worker = sidlx_rmi_SimpleOrb_run(orb, &ex);
    sidl_rmi_ServerRegistry_registerServer(sidl_rmi_ServerInfo__cast(orb, &ex), &ex);
    printf("simhandle://localhost:%d\n", (int)sidlx_rmi_SimpleOrb_getPort(orb, &ex));
    fflush(stdout);
    return pthread_join((pthread_t)worker, NULL);
}
