/* The layouts in descriptors: the rules for ragged, routed and like, and their spelling. sidlc holds SIDL to
 * the same rules, in sidl/compiler/front/check/layouts.c. */
#include <inttypes.h>

#include "sidl/runtime/marshal/description.h"
#include "sidlArray.h"

/* sidlc allows a method no more. It bounds the recursion along a chain of `like`s. */
enum { MOST_ARGUMENTS = 1000 };

enum progress { UNSEEN, ON_THE_WAY, SOUND };

struct walk {
    const struct sidl_method *method;
    uint8_t progress[MOST_ARGUMENTS]; /* enum progress, of the parameters that others are like */
};

/* One dimension of one array. */
struct dimension {
    const struct sidl_param *param;
    int dim;
};

/* The dimension's ragged, routed or like. SIDL_DEAL_WHOLE stands for all that is the callee's affair. */
static int64_t agreed_deal(const struct sidl_param *param, int dim)
{
    const bool is_agreed = param->layout && dim < param->dimen && param->layout[dim] <= SIDL_DEAL_RAGGED;
    return is_agreed ? param->layout[dim] : SIDL_DEAL_WHOLE;
}

bool sidl_layouts_agree(const struct sidl_param *one, const struct sidl_param *other)
{
    for (int dim = 0; dim < SIDL_MAX_ARRAY_DIMENSION; dim++)
        if (agreed_deal(one, dim) != agreed_deal(other, dim))
            return false;
    return true;
}

/* Where a chain of sound `like`s ends. */
static struct dimension origin_of(const struct sidl_method *method, const struct sidl_param *param, int dim)
{
    while (agreed_deal(param, dim) <= SIDL_DEAL_LIKE) {
        param = &method->params[SIDL_DEAL_LIKE - param->layout[dim]];
        dim = param->dimen == 1 ? 0 : dim;
    }
    return (struct dimension){param, dim};
}

/* No two dimensions have one origin, and beside a dimension of records all others are whole. */
static bool has_sound_origins(const struct sidl_method *method, const struct sidl_param *param)
{
    struct dimension origins[SIDL_MAX_ARRAY_DIMENSION];
    bool has_records = false;
    int dealt = 0;
    for (int dim = 0; dim < param->dimen; dim++) {
        origins[dim] = origin_of(method, param, dim);
        for (int earlier = 0; earlier < dim; earlier++)
            if (origins[earlier].param == origins[dim].param && origins[earlier].dim == origins[dim].dim)
                return false;
        has_records |= agreed_deal(origins[dim].param, origins[dim].dim) != SIDL_DEAL_WHOLE;
        dealt += param->layout[dim] != SIDL_DEAL_WHOLE;
    }
    return !has_records || dealt == 1;
}

static bool has_sound_layout(struct walk *walk, const struct sidl_param *param);

static bool is_sound_like(struct walk *walk, const struct sidl_param *param, int dim)
{
    const int64_t index = SIDL_DEAL_LIKE - param->layout[dim];
    if (index >= walk->method->count || index >= MOST_ARGUMENTS)
        return false;
    const struct sidl_param *target = &walk->method->params[index];
    if (!(target->flags & SIDL_PARAM_PARALLEL) || (target->flags & SIDL_PARAM_TANGENT))
        return false;
    if (param->mode != SIDL_MODE_OUT && target->mode == SIDL_MODE_OUT)
        return false;
    if (target->dimen > 1 && dim >= target->dimen)
        return false;
    if (walk->progress[index] == UNSEEN) {
        walk->progress[index] = ON_THE_WAY;
        if (has_sound_layout(walk, target))
            walk->progress[index] = SOUND;
    }
    return walk->progress[index] == SOUND;
}

static bool can_be_routed(const struct sidl_param *param)
{
    return param->mode == SIDL_MODE_IN && param->element == SIDL_KIND_INT && param->dimen == 1;
}

static bool has_sound_layout(struct walk *walk, const struct sidl_param *param)
{
    if ((param->flags & SIDL_PARAM_TANGENT) &&
        !sidl_layouts_agree(param, &walk->method->params[param->primal]))
        return false;
    if (!param->layout)
        return true;
    for (int dim = 0; dim < param->dimen; dim++) {
        const int64_t deal = agreed_deal(param, dim);
        if (deal != SIDL_DEAL_WHOLE && !(param->flags & SIDL_PARAM_PARALLEL))
            return false;
        if (deal == SIDL_DEAL_ROUTED && !can_be_routed(param))
            return false;
        if (deal <= SIDL_DEAL_LIKE && !is_sound_like(walk, param, dim))
            return false;
    }
    return has_sound_origins(walk->method, param);
}

bool sidl_layouts_are_sound(const struct sidl_method *method)
{
    struct walk walk = {.method = method};
    for (size_t i = 0; i <= method->count; i++)
        if (!has_sound_layout(&walk, &method->params[i]))
            return false;
    return true;
}

void sidl_put_param_layout(struct sidl_buffer *to, const struct sidl_method *method,
                           const struct sidl_param *param)
{
    static const char *const words[] = {"cyclic", "*", "block", "ragged", "routed"};
    sidl_buffer_printf(to, "parallel");
    for (int dim = 0; param->layout && dim < param->dimen; dim++) {
        const int64_t deal = param->layout[dim];
        sidl_buffer_printf(to, "%s", dim ? ", " : "[");
        if (deal <= SIDL_DEAL_LIKE)
            sidl_buffer_printf(to, "like %s", method->params[SIDL_DEAL_LIKE - deal].name);
        else if (deal > 1)
            sidl_buffer_printf(to, "cyclic(%" PRId64 ")", deal);
        else
            sidl_buffer_printf(to, "%s", words[1 - deal]);
    }
    if (param->layout)
        sidl_buffer_printf(to, "]");
}
