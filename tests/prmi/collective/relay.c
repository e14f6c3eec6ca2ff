/* The protocols other than the native one: Babel's, and relay://, which this file adds. */
#include <pthread.h>
#include <sidl_String.h>
#include <sidlx_rmi_SimHandle.h>
#include <sidlx_rmi_SimpleOrb.h>

#include "suite_RelayHandle_Impl.h"
#include "suite_RelayServer_Impl.h"
#include "tests/prmi/collective/scene.h"

static sidlx_rmi_SimpleOrb orb;
static pthread_t orb_thread;

/* Frees the URL. */
static char *with_scheme(const char *scheme, char *url)
{
    char *changed = url ? sidl_String_concat2(scheme, strchr(url, ':')) : NULL;
    free(url);
    return changed;
}

static sidlx_rmi_SimHandle inner(suite_RelayHandle self)
{
    return (sidlx_rmi_SimHandle)suite_RelayHandle__get_data(self);
}

void impl_suite_RelayHandle__ctor(suite_RelayHandle self, sidl_BaseInterface *_ex)
{
    suite_RelayHandle__set_data(self, (void *)sidlx_rmi_SimHandle__create(_ex));
}

void impl_suite_RelayHandle__dtor(suite_RelayHandle self, sidl_BaseInterface *_ex)
{
    sidlx_rmi_SimHandle_deleteRef(inner(self), _ex);
}

sidl_bool impl_suite_RelayHandle_initCreate(suite_RelayHandle self, const char *url, const char *typeName,
                                            sidl_BaseInterface *_ex)
{
    char *own = with_scheme("simhandle", strdup(url));
    const sidl_bool is_done = sidlx_rmi_SimHandle_initCreate(inner(self), own, typeName, _ex);
    free(own);
    return is_done;
}

sidl_bool impl_suite_RelayHandle_initConnect(suite_RelayHandle self, const char *url, const char *typeName,
                                             sidl_bool ar, sidl_BaseInterface *_ex)
{
    char *own = with_scheme("simhandle", strdup(url));
    const sidl_bool is_done = sidlx_rmi_SimHandle_initConnect(inner(self), own, typeName, ar, _ex);
    free(own);
    return is_done;
}

sidl_io_Serializable impl_suite_RelayHandle_initUnserialize(suite_RelayHandle self, const char *url,
                                                            sidl_BaseInterface *_ex)
{
    char *own = with_scheme("simhandle", strdup(url));
    sidl_io_Serializable copy = sidlx_rmi_SimHandle_initUnserialize(inner(self), own, _ex);
    free(own);
    return copy;
}

char *impl_suite_RelayHandle_getProtocol(SIDL_UNUSED suite_RelayHandle self, sidl_BaseInterface *_ex)
{
    return sidl_String_strdup_ex("relay", _ex);
}

char *impl_suite_RelayHandle_getObjectID(suite_RelayHandle self, sidl_BaseInterface *_ex)
{
    return sidlx_rmi_SimHandle_getObjectID(inner(self), _ex);
}

char *impl_suite_RelayHandle_getObjectURL(suite_RelayHandle self, sidl_BaseInterface *_ex)
{
    return with_scheme("relay", sidlx_rmi_SimHandle_getObjectURL(inner(self), _ex));
}

sidl_rmi_Invocation impl_suite_RelayHandle_createInvocation(suite_RelayHandle self, const char *methodName,
                                                            sidl_BaseInterface *_ex)
{
    return sidlx_rmi_SimHandle_createInvocation(inner(self), methodName, _ex);
}

sidl_bool impl_suite_RelayHandle_close(suite_RelayHandle self, sidl_BaseInterface *_ex)
{
    return sidlx_rmi_SimHandle_close(inner(self), _ex);
}

sidl_bool impl_suite_RelayHandle_usesThreads(SIDL_UNUSED suite_RelayHandle self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return TRUE;
}

sidl_bool impl_suite_RelayHandle_supportsAsynchronous(SIDL_UNUSED suite_RelayHandle self,
                                                      sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return !setting("SUITE_SYNCHRONOUS", 0);
}

char *impl_suite_RelayServer_getServerURL(SIDL_UNUSED suite_RelayServer self, const char *objID,
                                          sidl_BaseInterface *_ex)
{
    return with_scheme("relay", sidlx_rmi_SimpleOrb_getServerURL(orb, objID, _ex));
}

char *impl_suite_RelayServer_isLocalObject(SIDL_UNUSED suite_RelayServer self, const char *url,
                                           sidl_BaseInterface *_ex)
{
    char *own = with_scheme("simhandle", strdup(url));
    char *id = sidlx_rmi_SimpleOrb_isLocalObject(orb, own, _ex);
    free(own);
    return id;
}

struct sidl_io_Serializable__array *impl_suite_RelayServer_getExceptions(SIDL_UNUSED suite_RelayServer self,
                                                                         sidl_BaseInterface *_ex)
{
    return sidlx_rmi_SimpleOrb_getExceptions(orb, _ex);
}

void protocol_start(void)
{
    const char *name = getenv("SUITE_PROTOCOL");
    if (!name)
        return;
    const bool is_relay = strcmp(name, "relay") == 0;
    MUST(sidl_rmi_ProtocolFactory_addProtocol(name, is_relay ? "suite.RelayHandle" : "sidlx.rmi.SimHandle",
                                              &ex));
    MUST(orb = sidlx_rmi_SimpleOrb__create(&ex));
    MUST(sidlx_rmi_SimpleOrb_requestLocalPort(orb, 0, &ex));
    void *server = is_relay ? (void *)suite_RelayServer__create(&ex) : sidl_rmi_ServerInfo__cast(orb, &ex);
    MUST(sidl_rmi_ServerRegistry_registerServer(server, &ex));
    release(server);
    MUST(orb_thread = (pthread_t)sidlx_rmi_SimpleOrb_run(orb, &ex));
}

void protocol_stop(void)
{
    if (!orb)
        return;
    MUST(sidlx_rmi_SimpleOrb_shutdown(orb, &ex));
    pthread_join(orb_thread, NULL);
    release(orb);
}
