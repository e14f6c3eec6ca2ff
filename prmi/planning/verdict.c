/* Makes the terms of each argument, after those of the arguments that it is like. */
#include "prmi/planning/verdict.h"

#include <xxhash.h>

#include "prmi/wire/method.h"
#include "sidl_dynamic.h"

struct judging {
    const struct sidl_method *method;
    const struct prmi_schedule *there;
    const struct prmi_verdict **of_param; /* those that are made */
};

/* Finds the frames of what each dimension is like. Gives the routed parameter that it follows, or else -1. */
static int32_t find_models(const struct judging *judging, size_t index, struct redist_model models[])
{
    const struct sidl_param *param = &judging->method->params[index];
    int32_t routed = param->layout && *param->layout == SIDL_DEAL_ROUTED ? (int32_t)index : -1;
    for (int32_t dim = 0; dim < param->dimen; dim++) {
        const int32_t model = prmi_model_of(judging->method, index, dim, &models[dim].dim);
        if (model < 0)
            continue;
        const struct prmi_verdict *verdict = judging->of_param[model];
        struct redist_model ignored[REDIST_MAX_DIMS];
        for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++)
            models[dim].frames[role] = verdict ? &verdict->terms.frames[role]
                                               : &judging->there->slots[model].frames[redist_other(role)];
        routed = (int32_t)redist_max(routed, find_models(judging, (size_t)model, ignored));
    }
    return routed;
}

static bool check_fill(const struct sidl_param *param, const struct redist_terms *terms,
                       struct redist_error *error)
{
    return redist_fill_fits((enum reduce_type)sidl_param_array_type(param), terms->fill) ||
           redist_refuse(error, "its elements cannot have the value %.17g, which setFill was given.",
                         terms->fill);
}

static bool judge(const struct judging *judging, size_t index, const struct redist_survey sides[2],
                  struct redist_terms *terms, struct redist_error *error)
{
    const bool is_back = judging->there != NULL;
    const struct redist_survey *surveys[] = {&sides[is_back], &sides[!is_back]};
    struct redist_model models[REDIST_MAX_DIMS];
    const int32_t routed = find_models(judging, index, models);
    if (!redist_terms_make(terms, surveys, models, error))
        return false;
    /* No survey has the owners, so only arguments of one call that follow the same ones have the same plan.
     */
    if (routed >= 0)
        terms->key = XXH3_64bits_withSeed(&routed, sizeof routed, terms->key);
    return check_fill(&judging->method->params[index], terms, error);
}

bool prmi_verdicts_make(struct prmi_verdicts *verdicts, const struct prmi_report *report,
                        const struct sidl_method *method, const struct prmi_schedule *there,
                        const struct prmi_plan *plans, struct sidl_buffer *faults)
{
    const struct prmi_verdict *of_param[method->count + 1];
    const struct judging judging = {method, there, of_param};
    size_t order[method->count + 1];
    const size_t count = prmi_list_laid_out(method, there ? SIDL_MODE_OUT : SIDL_MODE_IN, order);
    struct prmi_verdict *each = sidl_buffer_extend(&verdicts->bytes, count * sizeof *each);
    memset((void *)of_param, 0, sizeof of_param);
    faults->failed |= !each;
    verdicts->are_all_shared = true;
    for (size_t i = 0; each && i < count; i++) {
        const struct redist_survey *sides = &report->surveys[2 * i];
        struct redist_terms *terms = &each[i].terms;
        struct redist_error error;
        if (!judge(&judging, order[i], sides, terms, &error)) {
            prmi_fault_layout(faults, method->params[order[i]].name, &error);
            return false;
        }
        of_param[order[i]] = &each[i];
        each[i].records_before[0] = each[i].records_before[1] = 0;
        each[i].is_shared = terms->way != REDIST_WAY_ROUTES && prmi_plans_share(plans, terms->key);
        verdicts->are_all_shared &= each[i].is_shared;
        if (!each[i].is_shared)
            verdicts->rounds = (int32_t)redist_max(verdicts->rounds, redist_terms_rounds(terms));
        for (int32_t dim = 0; dim < sides->dims; dim++)
            verdicts->has_records |= sides->findings[dim].is_counted;
    }
    return each != NULL;
}
