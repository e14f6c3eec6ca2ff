/* Sets the parts of parallel arguments, on proxies and on objects. */
#include "bos/client/parts.h"

#include <prmi.h>
#include <xxhash.h>

#include "bos/client/control.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/callee/session.h"
#include "prmi/plan/array_part.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"

static void check_name(const struct sidl_type *type, const char *name, sidl_BaseInterface *ex)
{
    const struct sidl_type *each;
    for (size_t t = 0; name && (each = sidl_type_lineage(type, t)); t++)
        for (uint32_t m = 0; m < each->method_count; m++)
            for (size_t i = 0; i <= each->methods[m].count; i++)
                if (prmi_parts_name_fits(name, &each->methods[m], i) &&
                    !(each->methods[m].params[i].flags & SIDL_PARAM_TANGENT))
                    return;
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
               "%s has no parallel argument '%s'. Name one as \"u\", \"load.u\" or \"fetch._retval\".",
               type->name, name ? name : "");
}

/* A proxy's ranks share only their parts' hashes, so that all of them plan anew when one has another part. */
static struct prmi_setting *make_setting(const struct prmi_cohort *cohort, bool is_proxy, const char *name,
                                         const sidl_prmi_ParallelArrayPart parts[], size_t count,
                                         sidl_BaseInterface *ex)
{
    struct prmi_setting *setting = *ex ? NULL : sidl_allocate(sizeof *setting, "a part", ex);
    struct sidl_buffer mine = {0}, all = {0};
    if (setting)
        sidl_replace_text(&setting->name, name, ex);
    prmi_parts_encode(parts, count, &mine, ex);
    const uint64_t hash = XXH3_64bits(mine.data, mine.size);
    prmi_cohort_gather(cohort, is_proxy ? (const void *)&hash : mine.data, is_proxy ? sizeof hash : mine.size,
                       &all, ex);
    if (setting && !*ex) {
        setting->hash = XXH3_64bits(all.data, all.size);
        struct sidl_buffer *kept = is_proxy ? &mine : &all;
        if (is_proxy || all.size > (size_t)cohort->size * sizeof(uint64_t)) {
            setting->bytes = *kept;
            *kept = (struct sidl_buffer){0};
        }
    }
    sidl_buffer_free(&mine);
    sidl_buffer_free(&all);
    if (!*ex)
        return setting;
    prmi_setting_free(setting);
    return NULL;
}

/* Needs the lock. Takes the setting. */
static void set_on_object(void *object, struct prmi_setting *setting, sidl_BaseInterface *ex)
{
    struct prmi_target *target = prmi_target_of(object);
    if (!target) {
        prmi_setting_free(setting);
        sidl_raise_memory(ex, "a part");
        return;
    }
    bool is_news = true;
    for (const struct prmi_setting *old = target->parts.newest; old; old = old->next)
        is_news &= old->hash != setting->hash || strcmp(old->name, setting->name) != 0;
    prmi_parts_set(&target->parts, setting);
    for (struct prmi_session *session = prmi_order_of(target)->sessions; session && is_news;
         session = session->hh.next)
        if (session->target == target)
            prmi_session_tell(session, (struct prmi_header){.kind = PRMI_STALE}, (struct sidl_reader){0});
}

static void set_parts(void *object, const char *name, const sidl_prmi_ParallelArrayPart parts[], size_t count,
                      sidl_BaseInterface *ex)
{
    struct prmi_proxy *proxy = *ex ? NULL : bos_parallel_proxy_of(object, true, ex);
    sidl_BaseInterface failure = NULL;
    const bool is_remote = object && sidl_proxy_remote(object);
    const struct prmi_cohort *cohort = proxy       ? proxy->cohort
                                       : is_remote ? &prmi_alone
                                                   : prmi_cohort(*ex ? &failure : ex);
    sidl_release(failure);
    if (!cohort)
        return;
    if (!object || (is_remote && !proxy))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "a part needs a local object, or a proxy whose server takes collective calls.");
    else if (!proxy || prmi_proxy_get_ready(proxy, ex))
        check_name(proxy ? proxy->description : sidl_object_type(object), name, ex);
    struct prmi_scope *outer = proxy ? prmi_cohort_enter(&proxy->exchanges.scope) : NULL;
    struct prmi_setting *setting = make_setting(cohort, proxy, name, parts, count, ex);
    if (proxy)
        prmi_cohort_enter(outer);
    if (!setting)
        return;
    sidl_loop_lock();
    if (proxy)
        prmi_parts_set(&proxy->parts, setting);
    else
        set_on_object(object, setting, ex);
    sidl_loop_unlock();
}

void prmi_set_part(void *proxy_or_object, const char *arg, sidl_prmi_ParallelArrayPart part,
                   sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    set_parts(proxy_or_object, arg, &part, 1, ex);
    sidl_library_leave();
}

void bos_set_parts(void *object, bool is_proxy, const char *argument,
                   struct sidl_prmi_ParallelArrayPart__array *parts, sidl_BaseInterface *ex)
{
    const bool is_remote = object && sidl_proxy_remote(object);
    /* On a local object a collective method is a plain call, to which a caller's layout means nothing. */
    if (object && is_proxy && !is_remote) {
        check_name(sidl_object_type(object), argument, ex);
        return;
    }
    if (is_remote && !is_proxy) {
        sidl_raise(
            ex, PRMI_USAGE_EXCEPTION,
            "_setObjectArrayPart is for the ranks that hold the object. A proxy takes _setProxyArrayPart.");
        return;
    }
    const int32_t count = sidl_prmi_ParallelArrayPart__array_length(parts, 0);
    sidl_prmi_ParallelArrayPart *list =
        sidl_allocate(((size_t)count + 1) * sizeof *list, "a list of parts", ex);
    for (int32_t i = 0; list && i < count; i++)
        list[i] = sidl_prmi_ParallelArrayPart__array_get1(parts, sidlLower(parts, 0) + i);
    set_parts(object, argument, list, list ? (size_t)count : 0, ex);
    for (int32_t i = 0; list && i < count; i++)
        sidl_release(list[i]);
    free((void *)list);
}
