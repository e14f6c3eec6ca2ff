/* Creates objects for clients. */
#include "bos/server/factory.h"

#include "prmi/export/export.h"
#include "prmi/run/running.h"
#include "prmi/target/ranks.h"
#include "prmi/wire/urls.h"
#include "sidl/runtime/loader/loader.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl_internal_collective_Factory_Impl.h"
#include "sidl_rmi_ServerRegistry.h"

static struct {
    sidl_internal_collective_Factory object;
    bool is_decided;
    struct sidl_buffer classes; /* that are served, as texts */
} factory;

bool bos_serve_class(const char *name)
{
    sidl_put_text(&factory.classes, name);
    return !factory.classes.failed;
}

static bool is_served(const char *name)
{
    for (struct sidl_reader each = prmi_bytes_of(&factory.classes); each.left > 0;)
        if (strcmp(sidl_get_text(&each), name) == 0)
            return true;
    return false;
}

static void *create(const char *name, bool is_allowed, sidl_BaseInterface *ex)
{
    *ex = NULL;
    void *object = is_allowed ? sidl_create_by_name(name, ex) : NULL;
    if (!object)
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "the server does not serve the class %.200s. Start it with the library that has that.",
                   name ? name : "");
    return object;
}

sidl_BaseClass
impl_sidl_internal_collective_Factory_createAlone(SIDL_UNUSED sidl_internal_collective_Factory self,
                                                  const char *name, sidl_BaseInterface *ex)
{
    return create(name, name && is_served(name), ex);
}

sidl_BaseClass impl_sidl_internal_collective_Factory_create(SIDL_UNUSED sidl_internal_collective_Factory self,
                                                            const char *name, sidl_BaseInterface *ex)
{
    const bool is_allowed = name && (prmi_running && prmi_running->references.is_foreign
                                         ? strncmp(name, "sidl.", strlen("sidl.")) != 0 &&
                                               strncmp(name, "sidlx.", strlen("sidlx.")) != 0
                                         : is_served(name));
    void *object = create(name, is_allowed, ex);
    if (object && prmi_type_check_ranks(sidl_object_type(object), prmi_cohort_started()->size, ex))
        return object;
    sidl_release(object);
    return NULL;
}

static bool has_server_everywhere(sidl_BaseInterface *ex)
{
    sidl_rmi_ServerInfo server = sidl_rmi_ServerRegistry_getServer(ex);
    sidl_release(server);
    return !prmi_cohort_any(prmi_cohort_started(), !server, ex) && !*ex;
}

bool bos_factory_open(bool for_native, sidl_BaseInterface *ex)
{
    const bool was_decided = factory.is_decided;
    factory.is_decided = true;
    if (factory.object || (!for_native && (was_decided || !has_server_everywhere(ex))))
        return !*ex;
    factory.object = sidl_internal_collective_Factory__create(ex);
    return prmi_export_object(factory.object, BOS_FACTORY_ID, ex);
}

void bos_factory_close(void)
{
    sidl_release(factory.object);
    factory.object = NULL;
    factory.is_decided = false;
}

struct sidl_string__array *bos_open_object_server(sidl_BaseInterface *ex)
{
    *ex = NULL;
    char *text = prmi_cohort(ex) && bos_factory_open(true, ex) ? prmi_export_urls(factory.object) : NULL;
    struct prmi_urls urls;
    struct sidl_string__array *array = NULL;
    if (text && prmi_urls_split(&urls, text, ex)) {
        for (int32_t rank = 0; rank < urls.count; rank++)
            *strrchr(urls.items[rank], '/') = '\0';
        array = prmi_urls_to_array(&urls, ex);
        prmi_urls_free(&urls);
    }
    free(text);
    return array;
}
