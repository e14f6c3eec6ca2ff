/* The caller ranks' layouts for one call, as they are gathered up the callee's tree. A rank either sends its
 * layout, or names an earlier plan, and so stands by the layout that it had then. While all ranks name the
 * same plan, this holds just that number. */
#ifndef PRMI_PLAN_CALLER_LAYOUTS_H
#define PRMI_PLAN_CALLER_LAYOUTS_H

#include "prmi/plan/plan.h"
#include "prmi/wire/messages.h"

/* All zeros is empty. */
struct prmi_caller_layouts {
    bool has_usual;
    uint64_t usual;            /* the plan of the ranks that `others` leaves out; 0 for none */
    struct sidl_buffer others; /* ranges of ranks and their plans; a later entry overrides an earlier one */
    struct sidl_buffer sent;   /* u32 a rank, and its layout as a block */
};

/* Adds a range to `others`. */
void prmi_caller_layouts_add_others(struct prmi_caller_layouts *gathered, struct prmi_ranks ranks,
                                    uint64_t plan);

/* Those caller ranks have named that plan, or with 0 none. */
static inline void prmi_caller_layouts_name(struct prmi_caller_layouts *gathered, struct prmi_ranks ranks,
                                            uint64_t plan)
{
    if (gathered->has_usual && gathered->usual != plan) {
        prmi_caller_layouts_add_others(gathered, ranks, plan);
        return;
    }
    gathered->has_usual = true;
    gathered->usual = plan;
}

/* That rank has sent its layout. */
void prmi_caller_layouts_add(struct prmi_caller_layouts *gathered, int32_t rank, struct sidl_reader layout);
/* Writes them for the parent in the tree. */
void prmi_caller_layouts_put(const struct prmi_caller_layouts *gathered, struct sidl_buffer *to);
/* Reads and adds what a child has written. Its subtree speaks for these caller ranks. */
void prmi_caller_layouts_merge(struct prmi_caller_layouts *gathered, struct sidl_reader *from,
                               struct prmi_ranks ranks);
/* False, after a fault, if they have outgrown the memory or the limit. */
bool prmi_caller_layouts_check(const struct prmi_caller_layouts *gathered, struct sidl_buffer *faults);
/* Writes every rank's layout, in rank order, as prmi_layouts_put takes them. False after a fault. */
bool prmi_caller_layouts_resolve(const struct prmi_caller_layouts *gathered, int32_t callers, uint64_t key,
                                 const struct prmi_plan *(*find)(void *context, uint64_t id), void *context,
                                 struct sidl_buffer *to, struct sidl_buffer *faults);
void prmi_caller_layouts_free(struct prmi_caller_layouts *gathered);

/* Says that a call's layouts, of that many bytes, are past the limit. */
void prmi_fault_too_large(struct sidl_buffer *faults, size_t size);

#endif
