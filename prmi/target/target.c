/* Attaches targets to their objects. */
#include "prmi/target/target.h"

#include <stdlib.h>

#include "sidl/runtime/object/object.h"

static const char key;

void prmi_claims_clear(struct prmi_target *target)
{
    for (struct prmi_claim *claim = target->claims, *next; claim; claim = next) {
        next = claim->next;
        free(claim);
    }
    target->claims = NULL;
}

static void destroy(void *data)
{
    struct prmi_target *target = data;
    prmi_parts_free(&target->parts);
    prmi_claims_clear(target);
    free(target->id);
    free(target->urls);
    free(target);
}

struct prmi_target *prmi_target_find(const void *object)
{
    return sidl_attached(object, &key);
}

struct prmi_target *prmi_target_of(void *object)
{
    struct prmi_target *target = prmi_target_find(object);
    if (target)
        return target;
    target = calloc(1, sizeof *target);
    if (target && sidl_attach(object, &key, target, destroy)) {
        target->object = sidl_local_behind(object);
        return target;
    }
    free(target);
    return NULL;
}
