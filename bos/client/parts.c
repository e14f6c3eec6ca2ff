/* Sets the parts of parallel arguments, on proxies and on objects, and the arrays that results go into. */
#include "bos/client/parts.h"

#include <prmi.h>
#include <xxhash.h>

#include "bos/client/control.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/callee/session.h"
#include "prmi/plan/array_part.h"
#include "prmi/target/ranks.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"

static bool has_argument(const struct sidl_type *type, const char *name,
                         bool (*suits)(const struct sidl_param *param))
{
    const struct sidl_type *each;
    for (size_t t = 0; name && (each = sidl_type_lineage(type, t)); t++)
        for (uint32_t m = 0; m < each->method_count; m++)
            for (size_t i = 0; i <= each->methods[m].count; i++)
                if (prmi_parts_name_fits(name, &each->methods[m], i) && suits(&each->methods[m].params[i]))
                    return true;
    return false;
}

static bool can_have_part(const struct sidl_param *param)
{
    return !(param->flags & SIDL_PARAM_TANGENT);
}

static bool is_result(const struct sidl_param *param)
{
    return param->mode == SIDL_MODE_OUT;
}

static void check_name(const struct sidl_type *type, const char *name, sidl_BaseInterface *ex)
{
    if (!has_argument(type, name, can_have_part))
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
                   "%s has no parallel argument '%s'. Spell it as the SIDL does, in the form \"u\", "
                   "\"load.u\" or \"fetch._retval\".",
                   type->name, name ? name : "");
}

/* Where an uneven block begins is settled now, since prmi_new_array can ask no other rank. */
static void place_uneven_blocks(const struct prmi_cohort *cohort, struct prmi_setting *setting,
                                const char *grid, sidl_BaseInterface *ex)
{
    struct redist_uneven mine;
    struct sidl_buffer blocks = {0};
    const bool has_any = redist_part_uneven(setting->sealed.part, &mine);
    struct redist_uneven *all = sidl_allocate((size_t)cohort->size * sizeof *all, "a part", ex);
    if (prmi_cohort_gather(cohort, &mine, sizeof mine, &blocks, ex) && has_any && all) {
        int32_t preferred[REDIST_MAX_DIMS];
        struct sidl_reader each = prmi_bytes_of(&blocks);
        for (int32_t rank = 0; rank < cohort->size; rank++) {
            struct sidl_reader block = sidl_get_block(&each);
            sidl_get(&block, &all[rank], sizeof *all);
        }
        prmi_grid_read(grid, preferred);
        redist_find_before(setting->sealed.part, cohort->rank, cohort->size, NULL, all, setting->before[0]);
        redist_find_before(setting->sealed.part, cohort->rank, cohort->size, preferred, all,
                           setting->before[1]);
    }
    sidl_buffer_free(&blocks);
    free(all);
}

/* What a part is set on. */
struct holder {
    bool is_callee;
    const char *grid; /* the attribute of a callee's class, or NULL */
};

/* The ranks share only a hash of all their parts, so that all of them plan anew when one has another, and
 * count those that have certain things. */
static void compare_parts(const struct prmi_cohort *cohort, struct prmi_setting *setting,
                          struct holder holder, sidl_BaseInterface *ex)
{
    enum { HASH, PARTS, RULES, INDICES, SAYS_MORE, BOXES, WEIGHTS, UNEVEN, SUMS };
    const struct redist_part *part = setting ? setting->sealed.part : NULL;
    uint64_t sums[SUMS] = {0};
    if (part) {
        struct redist_uneven uneven;
        sums[HASH] = XXH3_64bits_withSeed(&cohort->rank, sizeof cohort->rank, setting->sealed.hash);
        sums[PARTS] = 1;
        sums[RULES] = setting->sealed.has_rules;
        sums[INDICES] = redist_part_has_indices(part);
        sums[SAYS_MORE] = !redist_part_is_blank(part);
        sums[BOXES] = part->boxes.dims > 0;
        sums[WEIGHTS] = part->weights.links != NULL;
        sums[UNEVEN] = redist_part_uneven(part, &uneven);
    }
    if (!prmi_cohort_sum(cohort, sums, SUMS, ex) || !setting)
        return;
    setting->hash = sums[HASH];
    setting->ranks = sums[PARTS] ? cohort->size : 0;
    setting->has_rules = sums[RULES];
    if (holder.is_callee && sums[PARTS])
        setting->has_rules = setting->sealed.has_rules =
            redist_callee_has_rules(sums[INDICES], !sums[SAYS_MORE]);
    setting->has_boxes = sums[BOXES];
    if (sums[WEIGHTS] && sums[WEIGHTS] != (uint64_t)cohort->size)
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "the parts for '%s' have weights on %d of %d ranks. Each rank has a share of the links, so call "
            "setWeights on all, also on those that hold no element.",
            setting->name, (int)sums[WEIGHTS], cohort->size);
    else if (sums[UNEVEN])
        place_uneven_blocks(cohort, setting, holder.grid, ex);
}

static struct prmi_setting *make_setting(const struct prmi_cohort *cohort, struct holder holder,
                                         const char *name, const sidl_prmi_ParallelArrayPart parts[],
                                         size_t count, sidl_BaseInterface *ex)
{
    struct prmi_setting *setting = *ex ? NULL : sidl_allocate(sizeof *setting, "a part", ex);
    if (setting) {
        setting->references = 1;
        sidl_replace_text(&setting->name, name, ex);
        struct redist_part *part = prmi_parts_join(parts, count, ex);
        if (part)
            setting->sealed = redist_seal(part);
    }
    compare_parts(cohort, setting, holder, ex);
    if (!*ex)
        return setting;
    prmi_setting_release(setting);
    return NULL;
}

/* Needs the lock. Takes the setting. */
static void set_on_object(void *object, struct prmi_setting *setting, sidl_BaseInterface *ex)
{
    struct prmi_target *target = prmi_target_of(object);
    if (!target) {
        prmi_setting_release(setting);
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

/* The ranks may learn of a lost server at different calls, so some may never come to set these parts. No call
 * will need them, and the next raises the loss in step with the other ranks. */
static void forgive_if_lost(const struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    const bool is_lost = proxy->caller.is_broken;
    sidl_loop_unlock();
    if (!is_lost)
        return;
    sidl_release(*ex);
    *ex = NULL;
}

static void set_parts(void *object, const char *name, const sidl_prmi_ParallelArrayPart parts[], size_t count,
                      sidl_BaseInterface *ex)
{
    if (!sidl_may_wait(ex))
        return;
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
    const bool is_sound = !*ex;
    struct prmi_scope *outer = proxy ? prmi_cohort_enter(&proxy->exchanges.scope) : NULL;
    const bool is_callee = object && !is_remote;
    const struct holder holder = {is_callee, is_callee ? prmi_type_grid(sidl_object_type(object)) : NULL};
    struct prmi_setting *setting = make_setting(cohort, holder, name, parts, count, ex);
    if (proxy)
        prmi_cohort_enter(outer);
    if (proxy && is_sound && !setting)
        forgive_if_lost(proxy, ex);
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

void prmi_receive_into(void *object, const char *arg, struct sidl__array *array, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    struct prmi_proxy *proxy = bos_parallel_proxy_of(object, true, ex);
    if (!proxy)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "prmi_receive_into needs a proxy whose server takes collective calls.");
    else if (prmi_proxy_get_ready(proxy, ex) && !has_argument(proxy->description, arg, is_result))
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "prmi_receive_into: %s has no parallel out argument '%s'. Name one as \"u\", \"fetch.u\" or "
            "\"fetch._retval\".",
            proxy->description->name, arg ? arg : "");
    if (proxy && !*ex) {
        sidl_loop_lock();
        const bool has_room = prmi_into_set(&proxy->intos, arg, array);
        sidl_loop_unlock();
        if (!has_room)
            sidl_raise_memory(ex, "an array to receive into");
    }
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
