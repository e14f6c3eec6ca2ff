/* Holds the table that libprmi fills. */
#include "sidl/runtime/object/upcalls.h"
#include "sidl_dynamic.h"

#include <dlfcn.h>
#include <stdatomic.h>

static _Atomic(const struct sidl_upcalls *) table;

void sidl_upcalls_fill(const struct sidl_upcalls *upcalls)
{
    atomic_store(&table, upcalls);
}

const struct sidl_upcalls *sidl_upcalls_loaded(void)
{
    return atomic_load_explicit(&table, memory_order_acquire);
}

const struct sidl_upcalls *sidl_upcalls(sidl_BaseInterface *ex)
{
    /* libsidl's run path has its own folder. */
    if (!sidl_upcalls_loaded() && !dlopen("libprmi.so.0", RTLD_NOW | RTLD_GLOBAL))
        sidl_raise(ex, "sidl.NotImplementedException",
                   "collective calls and prmi:// need libprmi, which does not load (%s). Link with "
                   "`pkg-config --libs prmi`.",
                   dlerror());
    return sidl_upcalls_loaded();
}
