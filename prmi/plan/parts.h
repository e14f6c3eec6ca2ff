/* The parts that were set on a proxy or an object, by the names of their arguments. */
#ifndef PRMI_PLAN_PARTS_H
#define PRMI_PLAN_PARTS_H

#include "redistrib/layout/grid.h"
#include "redistrib/part/sealed.h"
#include "sidl_descriptor.h"

/* This rank's part for one name, and what the ranks' parts for it have in common. It never changes. */
struct prmi_setting {
    atomic_size_t references;
    char *name;                  /* "u" or "load.u" */
    struct redist_sealed sealed; /* its part is NULL if this rank has none */
    uint64_t hash;               /* of all the ranks' parts */
    int32_t ranks;               /* that have set it together; 0 if none has given a part */
    bool has_rules, has_boxes;   /* on any rank */
    /* The uneven blocks before this rank's: on the usual grid, and on that of the class's attribute. */
    int64_t before[2][REDIST_MAX_DIMS];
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
/* Ignores NULL. */
void prmi_setting_release(struct prmi_setting *setting);
void prmi_parts_free(struct prmi_parts *parts);

/* The newest setting for the parameter, or NULL. */
struct prmi_setting *prmi_parts_find(const struct prmi_parts *parts, const struct sidl_method *method,
                                     size_t index);
/* Tells whether the settings for a method are still those of a plan. It is the same on all ranks. */
uint64_t prmi_parts_hash(const struct prmi_parts *parts, const struct sidl_method *method);

/* Reads a `grid` attribute, which may be NULL, and gives the number of its entries; 0 stands for "*". */
int32_t prmi_grid_read(const char *attribute, int32_t entries[REDIST_MAX_DIMS]);

#endif
