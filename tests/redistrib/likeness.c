/* Arrays that are like another, parts that restate a share, and records that are routed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "redistrib/layout/routes.h"
#include "redistrib/layout/share.h"
#include "tests/redistrib/scene/troupe.h"
#include "tests/redistrib/scene/verdict.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

static struct troupe model, copy;
static struct redist_error error;

static bool plays_rightly(struct troupe *troupe, const struct scene *scene,
                          const struct redist_model models[], struct random *random)
{
    const bool is_planned = troupe_play(troupe, models, random, &error);
    return verdict_holds(scene, &troupe->played, is_planned ? NULL : error.text, random);
}

/* The same tables, but a rule for overlaps or gaps is a part's own. */
static struct scene scene_like(const struct scene *scene, bool is_back)
{
    struct scene like = {scene->dims, .type = scene->type};
    for (int role = 0; role < 2; role++)
        like.sides[role] = scene->sides[role ^ is_back];
    like.sides[REDIST_GIVER].has_arrays = true;
    return like;
}

/* It is like the model in its first `dims` dimensions, and has all of any other. */
static void cast_like(const struct scene *scene, int32_t dims, bool is_back, struct redist_model models[])
{
    for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++) {
        const struct side *side = &scene->sides[role];
        for (int32_t rank = 0; rank < side->common.ranks; rank++) {
            struct redist_member member = {role,
                                           side->common.callee,
                                           side->common.ranks,
                                           scene->dims,
                                           REDIST_DEALT,
                                           .rank = rank,
                                           .shape = scene_shape(side, rank)};
            for (int32_t dim = 0; dim < dims; dim++) {
                member.like[dim] = (struct redist_likeness){&model.stands[role ^ is_back][rank], dim};
                models[dim].frames[role] = &model.played.terms.frames[role ^ is_back];
                models[dim].dim = dim;
            }
            REQUIRE(troupe_add(&copy, member, NULL, &error));
        }
    }
}

TEST(an_array_that_is_like_another_has_its_layout_in_either_direction)
{
    struct random random = random_start();
    for (int round = 0; round < 300; round++) {
        struct scene scene;
        struct redist_model models[REDIST_MAX_DIMS];
        const bool is_back = round % 2;
        scene_draw(&scene, &random, false);
        troupe_cast(&model, &scene);
        CU_ASSERT_FATAL(plays_rightly(&model, &scene, NULL, &random));
        const struct scene like = scene_like(&scene, is_back);
        cast_like(&like, like.dims, is_back, models);
        CU_ASSERT_FATAL(plays_rightly(&copy, &like, models, &random));
        troupe_clear(&copy);
        troupe_clear(&model);
        scene_clear(&scene);
    }
}

static void restate(struct side *side, enum redist_role role)
{
    int64_t before = 0;
    for (int32_t rank = 0; rank < side->common.ranks; rank++) {
        const struct redist_stand *stand = &model.stands[role][rank];
        const struct redist_records records = {before, redist_stand_records(stand)};
        struct redist_share share;
        REQUIRE(redist_share_make(&share, stand, model.played.terms.frames[role].bounds, records, &error));
        side->holders[rank].part = redist_share_part(&share, stand);
        redist_share_clear(&share);
        before += records.count;
    }
}

TEST(the_part_that_restates_a_share_means_the_same_in_either_direction)
{
    struct random random = random_start();
    for (int round = 0; round < 300; round++) {
        struct scene scene;
        const bool is_back = round % 2;
        scene_draw(&scene, &random, false);
        troupe_cast(&model, &scene);
        CU_ASSERT_FATAL(plays_rightly(&model, &scene, NULL, &random));
        struct scene again = scene_like(&scene, is_back);
        again.combination = scene.combination;
        for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++) {
            restate(&again.sides[role], role ^ is_back);
            again.sides[role].common.callee = role == (size_t)round / 2 % 2;
        }
        troupe_cast(&copy, &again);
        CU_ASSERT_FATAL(plays_rightly(&copy, &again, NULL, &random));
        for (int i = 0; i < 2 * SCENE_RANKS; i++)
            redist_part_release(again.sides[i % 2].holders[i / 2].part);
        troupe_clear(&copy);
        troupe_clear(&model);
        scene_clear(&scene);
    }
}

enum { MOST_RECORDS = 90 };

struct routing {
    int32_t ranks[2];
    int32_t owners[SCENE_RANKS][MOST_RECORDS][2]; /* with a stride */
    int64_t counts[SCENE_RANKS];
    struct redist_routes *routes[SCENE_RANKS];
};

static void draw_routing(struct routing *routing, struct random *random)
{
    for (int role = 0; role < 2; role++)
        routing->ranks[role] = (int32_t)random_between(random, 1, SCENE_RANKS);
    for (int32_t rank = 0; rank < routing->ranks[REDIST_GIVER]; rank++) {
        const size_t steadiness = random_one_in(random, 2) ? 1 : 40;
        routing->counts[rank] = random_one_in(random, 4) ? 0 : random_between(random, 1, MOST_RECORDS);
        for (int32_t i = 0, owner = rank; i < routing->counts[rank]; i++) {
            owner = random_one_in(random, steadiness) ? (int32_t)random_below(random, 40) : owner;
            routing->owners[rank][i][0] = owner;
        }
        routing->routes[rank] = redist_routes_create(routing->owners[rank][0], routing->counts[rank], 2,
                                                     routing->ranks[REDIST_RECEIVER], &error);
    }
}

/* Records of `width` elements, or of one in an array of one dimension if that is 0. Their addresses are their
 * places among all callers'. */
static struct scene scene_of(const struct routing *routing, int64_t width)
{
    struct scene scene = {width ? 2 : 1, .type = REDUCE_INT};
    int64_t total = 0;
    for (int32_t rank = 0; rank < routing->ranks[REDIST_GIVER]; rank++)
        total += routing->counts[rank];
    for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++) {
        struct side *side = &scene.sides[role];
        *side = (struct side){
            {role, role == REDIST_RECEIVER, routing->ranks[role], scene.dims, .otherwise = REDIST_DEALT},
            {{.extent = total, .pitch = 1}, {.extent = width, .pitch = total}},
            .has_arrays = role == REDIST_GIVER};
        for (struct holder *holder = side->holders; holder < side->holders + side->common.ranks; holder++)
            holder->elements = calloc((size_t)(total * (width + 1) + 1), sizeof *holder->elements);
    }
    for (int64_t column = 0, address = 0; column < redist_max(width, 1); column++) {
        for (int32_t rank = 0; rank < routing->ranks[REDIST_GIVER]; rank++) {
            for (int64_t i = 0; i < routing->counts[rank]; i++, address++) {
                struct holder *giver = &scene.sides[REDIST_GIVER].holders[rank];
                struct holder *receiver =
                    &scene.sides[REDIST_RECEIVER]
                         .holders[routing->owners[rank][i][0] % routing->ranks[REDIST_RECEIVER]];
                giver->elements[giver->count++].address = receiver->elements[receiver->count++].address =
                    address;
            }
        }
    }
    for (int i = 0; i < 2 * SCENE_RANKS; i++) {
        struct holder *holder = &scene.sides[i % 2].holders[i / 2];
        holder->shape =
            (struct redist_shape){scene.dims, .length = {holder->count / redist_max(width, 1), width}};
    }
    return scene;
}

static void cast_owners(const struct scene *owners, const struct routing *routing)
{
    for (const struct side *side = owners->sides; side < owners->sides + 2; side++) {
        struct redist_member member = side->common;
        member.deal[0] = REDIST_ROUTED;
        for (member.rank = 0; member.rank < member.ranks; member.rank++) {
            member.shape = scene_shape(side, member.rank);
            member.routes = member.callee ? NULL : routing->routes[member.rank];
            REQUIRE(troupe_add(&model, member, NULL, &error));
        }
    }
}

TEST(routed_records_reach_their_owners_in_order_and_answers_return_to_their_places)
{
    struct random random = random_start();
    for (int round = 0; round < 200; round++) {
        struct routing routing = {0};
        struct redist_model models[REDIST_MAX_DIMS];
        draw_routing(&routing, &random);
        struct scene owners = scene_of(&routing, 0),
                     records = scene_of(&routing, random_between(&random, 0, 3));
        cast_owners(&owners, &routing);
        CU_ASSERT_FATAL(plays_rightly(&model, &owners, NULL, &random));
        for (int is_back = 0; is_back < 2; is_back++) {
            const struct scene like = scene_like(&records, is_back);
            cast_like(&like, 1, is_back, models);
            CU_ASSERT_FATAL(plays_rightly(&copy, &like, models, &random));
            troupe_clear(&copy);
        }
        troupe_clear(&model);
        scene_clear(&owners);
        scene_clear(&records);
        for (int32_t rank = 0; rank < SCENE_RANKS; rank++)
            redist_routes_release(routing.routes[rank]);
    }
}
