/* What the caller ranks offer in one call, as it is gathered up the callee's tree. A rank either sends its
 * offer, or names a plan and so offers what it did then. While all name one plan, this holds just that
 * number. */
#ifndef PRMI_PLAN_CALLER_LAYOUTS_H
#define PRMI_PLAN_CALLER_LAYOUTS_H

#include "prmi/plan/plan.h"
#include "prmi/wire/messages.h"

/* All zeros is empty. */
struct prmi_offers {
    bool has_usual;
    uint64_t usual;            /* the plan of the ranks that `others` leaves out; 0 for none */
    struct sidl_buffer others; /* ranges of ranks and their plans; a later entry overrides an earlier one */
    struct sidl_buffer sent;   /* u32 a rank, and its offer as a block */
};

void prmi_offers_add_others(struct prmi_offers *offers, struct prmi_ranks ranks, uint64_t plan);

/* Those caller ranks have named that plan, or with 0 none. */
static inline void prmi_offers_name(struct prmi_offers *offers, struct prmi_ranks ranks, uint64_t plan)
{
    if (offers->has_usual && offers->usual != plan) {
        prmi_offers_add_others(offers, ranks, plan);
        return;
    }
    offers->has_usual = true;
    offers->usual = plan;
}

void prmi_offers_add(struct prmi_offers *offers, int32_t rank, struct sidl_reader offer);
void prmi_offers_put(const struct prmi_offers *offers, struct sidl_buffer *to);
/* Reads and adds those of a subtree, which is the home of these caller ranks. */
void prmi_offers_merge(struct prmi_offers *offers, struct sidl_reader *from, struct prmi_ranks ranks);
/* False, after a fault, if they have outgrown the memory or the limit. */
bool prmi_offers_check(const struct prmi_offers *offers, struct sidl_buffer *faults);
/* Writes every rank's offer, in rank order, as prmi_terms_put takes them. False after a fault. */
bool prmi_offers_resolve(const struct prmi_offers *offers, int32_t callers, uint64_t key,
                         const struct prmi_plan *(*find)(void *context, uint64_t id), void *context,
                         struct sidl_buffer *to, struct sidl_buffer *faults);
void prmi_offers_free(struct prmi_offers *offers);

/* Says that a call's layouts, of that many bytes, are past the limit. */
void prmi_fault_too_large(struct sidl_buffer *faults, size_t size);

#endif
