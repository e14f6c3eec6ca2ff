/* Notes, answers and terms that have come damaged. A sanitizer sees more of what may go wrong here. */
#include <stdlib.h>
#include <string.h>

#include "redistrib/copy/fill.h"
#include "tests/redistrib/scene/troupe.h"
#include "tests/support/runner.h"

static struct troupe troupe;

/* Each dimension has one position to spare at either end. */
static bool stays_inside(const struct redist_plan *plan, int32_t peers)
{
    struct redist_view view = {.element_size = 1};
    int64_t size = 1, start = 0;
    bool is_inside = true;
    for (int32_t dim = 0; dim < plan->dims; size *= plan->lengths[dim++] + 2)
        start += view.stride[dim] = size;
    unsigned char *memory = calloc((size_t)size, 1);
    view.first = memory + start;
    for (size_t i = 0; i < plan->piece_count; i++) {
        is_inside &= plan->pieces[i].peer >= 0 && plan->pieces[i].peer < peers;
        redist_spread(&plan->pieces[i], &view, &(unsigned char){1});
    }
    for (int64_t k = 0; k < size; k++)
        for (int32_t dim = 0; memory[k] && dim < plan->dims; dim++)
            is_inside &= (k / view.stride[dim] + 1) % (plan->lengths[dim] + 2) > 1;
    free(memory);
    return is_inside;
}

TEST(a_damaged_note_or_answer_is_refused_or_gives_plans_that_stay_inside_their_arrays)
{
    enum { ROUNDS = 1000 };
    struct random random = random_start();
    int noticed = 0;
    for (int round = 0; round < ROUNDS / 10; round++) {
        struct scene scene;
        scene_draw(&scene, &random, round % 3 == 0);
        for (int again = 0; again < 10; again++) {
            struct redist_error error;
            troupe_cast(&troupe, &scene);
            troupe.damages = true;
            const bool is_planned = troupe_play(&troupe, NULL, &random, &error);
            CU_ASSERT_FATAL(is_planned || !error.out_of_memory);
            noticed += !is_planned && strstr(error.text, "malformed");
            for (int role = 0; is_planned && role < 2; role++)
                for (int32_t rank = 0; rank < troupe.ranks[role]; rank++)
                    CU_ASSERT_FATAL(stays_inside(troupe.played.plans[role][rank], troupe.ranks[1 - role]));
            troupe_clear(&troupe);
        }
        scene_clear(&scene);
    }
    CU_ASSERT(noticed > ROUNDS / 5);
}

TEST(terms_whose_ranks_or_rules_make_no_sense_are_not_sound)
{
    const struct redist_shape shapes[] = {{1, .length = {4}}, {1, .length = {4}}};
    const struct redist_side sides[] = {{{.ranks = 2, 1, REDIST_DEALT, {REDIST_BLOCK}}, NULL, shapes},
                                        {.common = {.callee = true, 3, 1, REDIST_DEALT, {2}}}};
    struct redist_rehearsal rehearsal;
    struct redist_error error;
    CU_ASSERT_FATAL(redist_rehearse(&rehearsal, sides, &error));
    struct redist_terms *terms = &rehearsal.terms;
    struct redist_pattern *pattern = &terms->patterns[REDIST_RECEIVER][0];
    const struct {
        int64_t *field, value;
    } changes[] = {{&terms->dims, 8},     {&terms->way, REDIST_WAY_DIRECTORY},
                   {&terms->ranks[0], 0}, {&terms->frames[0].bounds[0].upper, -2},
                   {&pattern->kind, 0},   {&pattern->size, 0},
                   {&pattern->below, -1}, {&pattern->across, INT64_C(1) << 32},
                   {&pattern->across, 4}, {&pattern->apart, 2}};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        const int64_t kept = *changes[i].field;
        CU_ASSERT(redist_terms_are_sound(terms));
        *changes[i].field = changes[i].value;
        CU_ASSERT(!redist_terms_are_sound(terms));
        *changes[i].field = kept;
    }
    redist_rehearsal_clear(&rehearsal);
}
