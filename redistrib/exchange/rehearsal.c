/* Takes every rank through each step in turn, and carries the notes between them. */
#include "redistrib/exchange/rehearsal.h"

#include <stdlib.h>

#include "redistrib/directory/answer.h"
#include "redistrib/exchange/exchange.h"

struct actor {
    struct redist_sealed sealed;
    struct redist_stand stand;
    struct redist_exchange exchange;
    struct redist_mail notes, answers; /* that have come */
};

struct stage {
    const struct redist_side *sides;
    struct actor *actors[2];
    const struct redist_terms *terms;
    size_t *notes; /* counts them */
    struct redist_error *error;
};

/* What prmi_set_part learns of all ranks. */
struct comparison {
    struct redist_uneven *uneven; /* NULL unless some have uneven blocks */
    bool any_has_indices, all_are_blank;
};

static bool compare_parts(const struct redist_side *side, struct redist_member *member,
                          struct comparison *comparison)
{
    struct redist_uneven own;
    bool is_uneven = false;
    *comparison = (struct comparison){.all_are_blank = true};
    for (int32_t rank = 0; side->parts && rank < member->ranks; rank++) {
        const struct redist_part *part = side->parts[rank];
        if (!part)
            continue;
        is_uneven |= redist_part_uneven(part, &own);
        member->has_boxes |= part->boxes.dims > 0;
        comparison->any_has_indices |= redist_part_has_indices(part);
        comparison->all_are_blank &= redist_part_is_blank(part);
    }
    comparison->uneven = is_uneven ? malloc((size_t)member->ranks * sizeof own) : NULL;
    for (int32_t rank = 0; comparison->uneven && rank < member->ranks; rank++)
        redist_part_uneven(side->parts[rank], &comparison->uneven[rank]);
    return comparison->uneven || !is_uneven;
}

static bool cast(struct actor *actor, const struct redist_side *side, struct redist_member member,
                 const struct comparison *comparison, struct redist_error *error)
{
    struct redist_part *part = side->parts ? side->parts[member.rank] : NULL;
    if (part)
        actor->sealed = redist_seal(redist_part_retain(part));
    if (part && member.callee)
        actor->sealed.has_rules =
            redist_callee_has_rules(comparison->any_has_indices, comparison->all_are_blank);
    if (part && comparison->uneven)
        redist_find_before(part, member.rank, member.ranks, member.grid, comparison->uneven, member.before);
    member.part = part ? &actor->sealed : NULL;
    return redist_stand_make(&actor->stand, &member, error);
}

static bool survey_side(const struct stage *stage, enum redist_role role, struct redist_survey *survey)
{
    const struct redist_side *side = &stage->sides[role];
    struct redist_member member = side->common;
    struct comparison comparison;
    bool is_done = compare_parts(side, &member, &comparison) || redist_no_memory(stage->error);
    member.role = role;
    survey->ranks = survey->records = 0;
    for (member.rank = 0; is_done && member.rank < member.ranks; member.rank++) {
        struct actor *actor = &stage->actors[role][member.rank];
        struct redist_survey own;
        member.shape = side->shapes ? side->shapes[member.rank] : (struct redist_shape){0};
        actor->exchange =
            (struct redist_exchange){&actor->stand, stage->terms, .records_before = survey->records};
        is_done = cast(actor, side, member, &comparison, stage->error);
        if (is_done) {
            redist_survey_take(&own, &actor->stand);
            redist_survey_merge(survey, &own);
        }
    }
    free(comparison.uneven);
    return is_done;
}

static bool deliver(const struct stage *stage, const struct redist_stand *from, struct redist_mail *mail,
                    bool is_answer)
{
    const enum redist_role callees = (enum redist_role)stage->terms->callee_role;
    bool has_room = true;
    for (size_t i = 0; has_room && i < mail->count; i++) {
        struct redist_note *note = &mail->notes[i];
        struct actor *to = &stage->actors[note->callee ? callees : redist_other(callees)][note->rank];
        struct redist_note *arrived =
            redist_mail_add(is_answer ? &to->answers : &to->notes, from->callee, from->rank);
        has_room = arrived || redist_no_memory(stage->error);
        if (arrived)
            redist_note_move(note, arrived);
    }
    redist_mail_clear(mail);
    return has_room;
}

static bool step_all(const struct stage *stage)
{
    for (int role = 0; role < 2; role++) {
        for (int32_t rank = 0; rank < stage->sides[role].common.ranks; rank++) {
            struct actor *actor = &stage->actors[role][rank];
            struct redist_mail notes = {0};
            if (!redist_exchange_step(&actor->exchange, &actor->answers, &notes, stage->error) ||
                !deliver(stage, &actor->stand, &notes, false))
                return false;
        }
    }
    return true;
}

static bool answer_all(const struct stage *stage, int32_t round)
{
    const struct redist_terms *terms = stage->terms;
    bool is_done = true;
    for (int32_t rank = 0; is_done && rank < terms->ranks[terms->callee_role]; rank++) {
        struct actor *actor = &stage->actors[terms->callee_role][rank];
        struct redist_mail answers = {0};
        *stage->notes += actor->notes.count;
        is_done = redist_answer(terms, round, rank, &actor->notes, &answers, stage->error) &&
                  deliver(stage, &actor->stand, &answers, true);
        redist_mail_clear(&answers);
    }
    return is_done;
}

static bool play(const struct stage *stage, struct redist_terms *terms)
{
    struct redist_survey surveys[2];
    bool is_done = survey_side(stage, REDIST_GIVER, &surveys[0]) &&
                   survey_side(stage, REDIST_RECEIVER, &surveys[1]) &&
                   redist_terms_make(terms, (const struct redist_survey *[]){&surveys[0], &surveys[1]}, NULL,
                                     stage->error) &&
                   step_all(stage);
    for (int32_t round = 0; is_done && round < redist_terms_rounds(terms); round++)
        is_done = answer_all(stage, round) && step_all(stage);
    return is_done;
}

bool redist_rehearse(struct redist_rehearsal *rehearsal, const struct redist_side sides[2],
                     struct redist_error *error)
{
    struct stage stage = {sides, .terms = &rehearsal->terms, &rehearsal->notes, error};
    bool is_done = true;
    rehearsal->notes = rehearsal->boxes = 0;
    for (int role = 0; role < 2; role++) {
        stage.actors[role] = calloc((size_t)sides[role].common.ranks, sizeof(struct actor));
        rehearsal->plans[role] = calloc((size_t)sides[role].common.ranks + 1, sizeof *rehearsal->plans[role]);
        is_done &= stage.actors[role] && rehearsal->plans[role];
    }
    is_done = is_done ? play(&stage, &rehearsal->terms) : redist_no_memory(error);
    for (int role = 0; role < 2; role++) {
        for (int32_t rank = 0; stage.actors[role] && rank < sides[role].common.ranks; rank++) {
            struct actor *actor = &stage.actors[role][rank];
            if (is_done)
                rehearsal->plans[role][rank] = redist_plan_retain(actor->exchange.plan);
            rehearsal->boxes += actor->exchange.holding.boxes.count;
            redist_exchange_clear(&actor->exchange);
            redist_mail_clear(&actor->notes);
            redist_mail_clear(&actor->answers);
            redist_part_release(actor->sealed.part);
        }
        free(stage.actors[role]);
    }
    return is_done;
}

void redist_rehearsal_clear(struct redist_rehearsal *rehearsal)
{
    for (int role = 0; role < 2; role++) {
        for (size_t rank = 0; rehearsal->plans[role] && rehearsal->plans[role][rank]; rank++)
            redist_plan_release(rehearsal->plans[role][rank]);
        free(rehearsal->plans[role]);
        rehearsal->plans[role] = NULL;
    }
}

bool redist_rehearse_share(const struct redist_side *side, int32_t rank, const int64_t lower[],
                           const int64_t upper[], struct redist_shape *shape, struct redist_part **part,
                           struct redist_error *error)
{
    struct redist_member member = side->common;
    struct redist_bounds bounds[REDIST_MAX_DIMS];
    struct comparison comparison;
    struct redist_share share = {0};
    struct actor actor = {0};
    member.role = REDIST_RECEIVER;
    member.rank = rank;
    for (int32_t dim = 0; dim < member.dims; dim++)
        bounds[dim] = (struct redist_bounds){lower[dim], upper[dim]};
    const bool is_done =
        (compare_parts(side, &member, &comparison) || redist_no_memory(error)) &&
        cast(&actor, side, member, &comparison, error) &&
        redist_share_make(&share, &actor.stand, bounds, (struct redist_records){0}, error) &&
        (!part || (*part = redist_share_part(&share, &actor.stand)) || redist_no_memory(error));
    if (is_done)
        *shape = redist_share_shape(&share);
    redist_share_clear(&share);
    redist_part_release(actor.sealed.part);
    free(comparison.uneven);
    return is_done;
}
