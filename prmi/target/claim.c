/* Keeps each target's list of claims. */
#include "prmi/target/claim.h"

#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

static size_t count_of(const struct sidl_buffer *objects)
{
    return objects->size / sizeof(void *);
}

static struct prmi_target *target_at(const struct sidl_buffer *objects, size_t index)
{
    return prmi_target_find(((void **)(void *)objects->data)[index]);
}

static struct prmi_claim *claim_of_call(const struct prmi_target *target, const char *stem)
{
    struct prmi_claim *claim = target ? target->claims : NULL;
    while (claim && strcmp(claim->stem, stem) != 0)
        claim = claim->next;
    return claim;
}

bool prmi_claim_add(struct prmi_target *target, const char *stem)
{
    if (claim_of_call(target, stem))
        return true;
    struct prmi_claim *claim = calloc(1, sizeof *claim);
    if (!claim)
        return false;
    snprintf(claim->stem, sizeof claim->stem, "%s", stem);
    LL_PREPEND(target->claims, claim);
    return true;
}

/* The registry keeps the id, since an independent call may have sent it meanwhile. */
static void withdraw(struct prmi_target *target, struct prmi_claim *claim)
{
    LL_DELETE(target->claims, claim);
    free(claim);
    if (target->claims)
        return;
    free(target->id);
    free(target->urls);
    target->id = target->urls = NULL;
    target->ranks = 0;
}

void prmi_claims_send(const struct sidl_buffer *objects, const char *stem,
                      const struct prmi_caller_lane *lane)
{
    for (size_t i = 0; i < count_of(objects); i++) {
        struct prmi_claim *claim = claim_of_call(target_at(objects, i), stem);
        if (claim)
            claim->lane = lane;
    }
}

void prmi_claims_judge(const struct sidl_buffer *objects, const char *stem, bool is_accepted)
{
    for (size_t i = 0; i < count_of(objects); i++) {
        struct prmi_target *target = target_at(objects, i);
        struct prmi_claim *claim = claim_of_call(target, stem);
        if (claim && is_accepted && !claim->is_refused)
            prmi_claims_clear(target);
        else if (claim)
            claim->is_refused = true;
    }
}

void prmi_claims_end(const struct sidl_buffer *objects, const char *stem)
{
    for (size_t i = 0; i < count_of(objects); i++) {
        struct prmi_target *target = target_at(objects, i);
        struct prmi_claim *claim = claim_of_call(target, stem);
        if (claim && claim->is_refused)
            withdraw(target, claim);
        else if (claim)
            prmi_claims_clear(target);
    }
}

bool prmi_claim_is_open(const struct prmi_target *target, const struct prmi_caller_lane *lane)
{
    const struct prmi_claim *claim;
    LL_SEARCH_SCALAR(target->claims, claim, lane, lane);
    return claim && !claim->is_refused;
}

void prmi_claim_withdraw(struct prmi_target *target, const struct prmi_caller_lane *lane)
{
    struct prmi_claim *claim;
    LL_SEARCH_SCALAR(target->claims, claim, lane, lane);
    if (claim && claim->is_refused)
        withdraw(target, claim);
}
