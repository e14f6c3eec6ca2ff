/* The parts that were set on a proxy or an object, by the names of their arguments. */
#ifndef PRMI_PLAN_PARTS_H
#define PRMI_PLAN_PARTS_H

#include "sidl/runtime/base/buffer.h"
#include "sidl_descriptor.h"

/* The parts that were set for one name. */
struct prmi_setting {
    char *name;               /* "u" or "load.u" */
    struct sidl_buffer bytes; /* a proxy's: this rank's part. An object's: each rank's, as a block */
    uint64_t hash;            /* of all the ranks' parts */
    struct prmi_setting *next;
};

/* All zeros is empty. */
struct prmi_parts {
    struct prmi_setting *newest;
};

/* True if `name` means the parallel parameter `index`. A tangent twin also answers to its method's name. */
bool prmi_parts_name_fits(const char *name, const struct sidl_method *method, size_t index);

/* Takes the setting, in place of one with its name. */
void prmi_parts_set(struct prmi_parts *parts, struct prmi_setting *setting);
void prmi_setting_free(struct prmi_setting *setting);
void prmi_parts_free(struct prmi_parts *parts);

/* The newest setting for the parameter, or NULL. */
const struct prmi_setting *prmi_parts_find(const struct prmi_parts *parts, const struct sidl_method *method,
                                           size_t index);
/* Tells whether the settings for a method are still those of a plan. It is the same on all ranks. */
uint64_t prmi_parts_hash(const struct prmi_parts *parts, const struct sidl_method *method);

#endif
