/* Chooses between the two kinds of channel: the native protocol's, and those made of ordinary calls. */
#include "sidl/runtime/adapter/adapter.h"
#include "sidl/runtime/object/upcalls.h"

struct sidl_channel *sidl_channel_open(const char *url, enum sidl_service service,
                                       const struct sidl_channel_handler *handler, void *context)
{
    static const char native[] = "prmi://";
    const struct sidl_upcalls *upcalls = sidl_upcalls_loaded();
    if (upcalls && strncmp(url, native, sizeof native - 1) == 0)
        return upcalls->open_channel(url, service, handler, context);
    return sidl_adapter_open(url, service, handler, context);
}

void sidl_channel_drain(double patience)
{
    sidl_adapter_drain(patience);
    sidl_lingerers_wait(patience);
}
