/* Keeps and finds the settings of parts. */
#include "prmi/plan/parts.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>
#include <xxhash.h>

#include "prmi/wire/method.h"

static bool is_twin(const struct sidl_method *method)
{
    return method->count > 0 && (method->params[method->count - 1].flags & SIDL_PARAM_TANGENT);
}

bool prmi_parts_name_fits(const char *name, const struct sidl_method *method, size_t index)
{
    const struct sidl_param *param = &method->params[index];
    const char *dot = strchr(name, '.');
    if (!prmi_moves(param, SIDL_MODE_INOUT) || strcmp(dot ? dot + 1 : name, param->name) != 0)
        return false;
    if (!dot)
        return true;
    const size_t length = (size_t)(dot - name);
    if (strncmp(name, method->name, length) != 0)
        return false;
    return method->name[length] == '\0' || (is_twin(method) && strcmp(method->name + length, "_tl") == 0);
}

void prmi_setting_release(struct prmi_setting *setting)
{
    if (!setting || --setting->references > 0)
        return;
    redist_part_release(setting->sealed.part);
    free(setting->name);
    free(setting);
}

void prmi_parts_set(struct prmi_parts *parts, struct prmi_setting *setting)
{
    struct prmi_setting *old = parts->newest;
    while (old && strcmp(old->name, setting->name) != 0)
        old = old->next;
    if (old)
        LL_DELETE(parts->newest, old);
    prmi_setting_release(old);
    LL_PREPEND(parts->newest, setting);
}

void prmi_parts_free(struct prmi_parts *parts)
{
    while (parts->newest) {
        struct prmi_setting *setting = parts->newest;
        parts->newest = setting->next;
        prmi_setting_release(setting);
    }
}

struct prmi_setting *prmi_parts_find(const struct prmi_parts *parts, const struct sidl_method *method,
                                     size_t index)
{
    struct prmi_setting *setting = parts->newest;
    while (setting && !prmi_parts_name_fits(setting->name, method, index))
        setting = setting->next;
    return setting;
}

uint64_t prmi_parts_hash(const struct prmi_parts *parts, const struct sidl_method *method)
{
    uint64_t hash = 0;
    for (size_t i = 0; parts->newest && i <= method->count; i++) {
        const struct prmi_setting *setting = prmi_parts_find(parts, method, i);
        if (setting)
            hash = XXH3_64bits_withSeed(&setting->hash, sizeof setting->hash, hash + i);
    }
    return hash;
}

int32_t prmi_grid_read(const char *attribute, int32_t entries[REDIST_MAX_DIMS])
{
    int32_t count = 0;
    memset(entries, 0, REDIST_MAX_DIMS * sizeof *entries);
    for (const char *at = attribute; at && count < REDIST_MAX_DIMS; count++) {
        entries[count] = (int32_t)strtol(at, NULL, 10);
        at = strchr(at, ',');
        at = at ? at + 1 : NULL;
    }
    return count;
}
