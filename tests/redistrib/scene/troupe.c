/* Drives stands through surveys, terms and the rounds of their exchanges. */
#include "tests/redistrib/scene/troupe.h"

#include <stdlib.h>

#include "redistrib/directory/answer.h"
#include "redistrib/exchange/exchange.h"
#include "tests/support/require.h"

bool troupe_add(struct troupe *troupe, struct redist_member member, struct redist_part *part,
                struct redist_error *error)
{
    struct redist_sealed *sealed = &troupe->parts[member.role][member.rank];
    if (part)
        *sealed = redist_seal(redist_part_retain(part));
    member.part = part ? sealed : NULL;
    troupe->ranks[member.role] = member.ranks;
    return redist_stand_make(&troupe->stands[member.role][member.rank], &member, error);
}

void troupe_cast(struct troupe *troupe, const struct scene *scene)
{
    for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++) {
        const struct side *side = &scene->sides[role];
        struct redist_member member = side->common;
        struct redist_uneven uneven[SCENE_RANKS];
        struct redist_error error;
        member.role = role;
        for (int32_t rank = 0; rank < member.ranks; rank++) {
            redist_part_uneven(side->holders[rank].part, &uneven[rank]);
            member.has_boxes |= side->holders[rank].part && side->holders[rank].part->boxes.dims;
        }
        for (member.rank = 0; member.rank < member.ranks; member.rank++) {
            struct redist_part *part = side->holders[member.rank].part;
            member.shape = scene_shape(side, member.rank);
            memset(member.before, 0, sizeof member.before);
            if (part)
                redist_find_before(part, member.rank, member.ranks, member.grid, uneven, member.before);
            REQUIRE(troupe_add(troupe, member, part, &error));
        }
    }
}

struct actor {
    struct redist_exchange exchange;
    struct redist_mail notes, answers;
};

struct stage {
    struct troupe *troupe;
    struct actor actors[2][SCENE_RANKS];
    bool is_damaged;
    struct random *random;
    struct redist_error *error;
};

/* In any grouping, as by any tree. */
static void survey_side(struct stage *stage, enum redist_role role, struct redist_survey *survey)
{
    static struct redist_survey each[SCENE_RANKS];
    size_t count = (size_t)stage->troupe->ranks[role];
    int64_t before = 0;
    for (size_t rank = 0; rank < count; before += each[rank++].records) {
        const struct redist_stand *stand = &stage->troupe->stands[role][rank];
        redist_survey_take(&each[rank], stand);
        stage->actors[role][rank].exchange =
            (struct redist_exchange){stand, &stage->troupe->played.terms,
                                     .records_before = each[rank].is_routed && stand->callee ? 0 : before};
    }
    for (; count > 1; count--)
        redist_survey_merge(&each[random_below(stage->random, count - 1)], &each[count - 1]);
    *survey = each[0];
}

/* Most numbers lie at multiples of 4 bytes, and a note's header and sizes at its end. */
static void damage(struct sidl_buffer *bytes, struct random *random)
{
    static const int64_t changes[] = {1, -1, 2, 100, -100, INT32_MAX, INT64_C(1) << 40, INT64_MAX, INT64_MIN};
    if (bytes->size < sizeof(uint64_t) || random_one_in(random, 10)) {
        bytes->size = random_below(random, bytes->size + 1);
        return;
    }
    const size_t last = bytes->size - sizeof(uint64_t);
    const size_t distance =
        random_below(random, random_one_in(random, 2) && last > 256 ? 256 : last + 1) / 4 * 4;
    unsigned char *at = bytes->data + (random_one_in(random, 2) ? distance : last - distance);
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = (random_one_in(random, 4) ? 0 : word) + (uint64_t)changes[random_below(random, 9)];
    memcpy(at, &word, sizeof word);
}

static void deliver(struct stage *stage, const struct redist_stand *from, struct redist_mail *mail,
                    bool is_answer)
{
    const enum redist_role callees = (enum redist_role)stage->troupe->played.terms.callee_role;
    for (size_t i = 0; i < mail->count; i++) {
        struct redist_note *note = &mail->notes[i];
        struct actor *to = &stage->actors[note->callee ? callees : redist_other(callees)][note->rank];
        struct redist_mail *box = is_answer ? &to->answers : &to->notes;
        if (stage->troupe->damages && !stage->is_damaged && note->bytes.size &&
            random_one_in(stage->random, 12)) {
            damage(&note->bytes, stage->random);
            stage->is_damaged = true;
        }
        redist_mail_add(box, from->callee, from->rank)->bytes = note->bytes;
        random_shuffle(stage->random, box->notes, box->count, sizeof *box->notes);
        note->bytes = (struct sidl_buffer){0};
    }
    redist_mail_clear(mail);
}

static bool step_all(struct stage *stage)
{
    for (int role = 0; role < 2; role++) {
        for (int32_t rank = 0; rank < stage->troupe->ranks[role]; rank++) {
            struct actor *actor = &stage->actors[role][rank];
            struct redist_mail notes = {0};
            if (!redist_exchange_step(&actor->exchange, &actor->answers, &notes, stage->error))
                return false;
            deliver(stage, actor->exchange.stand, &notes, false);
        }
    }
    return true;
}

static bool answer_all(struct stage *stage, int32_t round)
{
    const struct redist_terms *terms = &stage->troupe->played.terms;
    bool is_done = true;
    for (int32_t rank = 0; is_done && rank < terms->ranks[terms->callee_role]; rank++) {
        struct actor *actor = &stage->actors[terms->callee_role][rank];
        struct redist_mail answers = {0};
        const size_t count = actor->notes.count;
        is_done = redist_answer(terms, round, rank, &actor->notes, &answers, stage->error);
        REQUIRE(answers.count == count);
        deliver(stage, actor->exchange.stand, &answers, true);
    }
    return is_done;
}

bool troupe_play(struct troupe *troupe, const struct redist_model models[], struct random *random,
                 struct redist_error *error)
{
    struct stage stage = {troupe, .random = random, .error = error};
    struct redist_terms *terms = &troupe->played.terms;
    struct redist_survey surveys[2];
    survey_side(&stage, REDIST_GIVER, &surveys[0]);
    survey_side(&stage, REDIST_RECEIVER, &surveys[1]);
    bool is_done =
        redist_terms_make(terms, (const struct redist_survey *[]){&surveys[0], &surveys[1]}, models, error);
    REQUIRE(!is_done || redist_terms_are_sound(terms));
    is_done = is_done && step_all(&stage);
    for (int32_t round = 0; is_done && round < redist_terms_rounds(terms); round++)
        is_done = answer_all(&stage, round) && step_all(&stage);
    for (int role = 0; role < 2; role++) {
        troupe->played.plans[role] = calloc(SCENE_RANKS + 1, sizeof(struct redist_plan *));
        for (int32_t rank = 0; rank < troupe->ranks[role]; rank++) {
            struct actor *actor = &stage.actors[role][rank];
            troupe->played.plans[role][rank] = is_done ? redist_plan_retain(actor->exchange.plan) : NULL;
            redist_exchange_clear(&actor->exchange);
            redist_mail_clear(&actor->notes);
            redist_mail_clear(&actor->answers);
        }
    }
    return is_done;
}

void troupe_clear(struct troupe *troupe)
{
    redist_rehearsal_clear(&troupe->played);
    for (int i = 0; i < 2 * SCENE_RANKS; i++)
        redist_part_release(troupe->parts[i % 2][i / 2].part);
    memset(troupe, 0, sizeof *troupe);
}
