/* The generated functions of a type with collective methods, which libprmi answers. */
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/upcalls.h"

static const struct sidl_upcalls *enter(sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    return sidl_upcalls(ex);
}

static void *leave(void *result)
{
    sidl_library_leave();
    return result;
}

void *sidl_parallel_connect_named(const struct sidl_type *type, const char *name, sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = enter(ex);
    return leave(upcalls ? upcalls->connect_named(type, name, ex) : NULL);
}

void *sidl_parallel_connect(const struct sidl_type *type, struct sidl_string__array *urls,
                            sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = enter(ex);
    return leave(upcalls ? upcalls->connect_parallel(type, urls, ex) : NULL);
}

void *sidl_parallel_create(const struct sidl_type *type, struct sidl_string__array *urls,
                           sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = enter(ex);
    return leave(upcalls ? upcalls->create_parallel(type, urls, ex) : NULL);
}

struct sidl_string__array *sidl_parallel_urls(void *object, sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = enter(ex);
    return leave(upcalls ? upcalls->parallel_urls(object, ex) : NULL);
}

void sidl_parallel_set_parts(void *object, int proxy, const char *argument,
                             struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = enter(ex);
    if (upcalls)
        upcalls->set_parts(object, proxy != 0, argument, parts, ex);
    leave(NULL);
}
