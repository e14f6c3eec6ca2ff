/* Every kind of part with every other, against brute force. */
#include <stdio.h>

#include "tests/redistrib/scene/verdict.h"
#include "tests/support/runner.h"

/* Most scenes must be planned, and some refused, or the drawing has stopped testing one of the two. */
static void play_scenes(int rounds, void (*draw)(struct scene *, struct random *, bool), bool has_weights)
{
    struct random random = random_start();
    int refused = 0;
    for (int round = 0; round < rounds; round++) {
        struct scene scene;
        struct redist_rehearsal rehearsal;
        struct redist_error error;
        draw(&scene, &random, has_weights);
        const bool is_planned = scene_rehearse(&scene, &rehearsal, &error);
        const bool holds = verdict_holds(&scene, &rehearsal, is_planned ? NULL : error.text, &random);
        redist_rehearsal_clear(&rehearsal);
        scene_clear(&scene);
        refused += !is_planned;
        if (!holds)
            printf("in round %d\n", round);
        CU_ASSERT_FATAL(holds);
    }
    CU_ASSERT(refused > rounds / 20 && refused < rounds / 2);
}

TEST(any_parts_move_what_they_say_or_name_a_true_gap_or_overlap)
{
    play_scenes(1500, scene_draw, false);
}

TEST(weights_give_the_same_bits_in_any_layout_and_fetch_each_linked_source_once)
{
    play_scenes(600, scene_draw, true);
}

TEST(offers_combine_by_rank_and_then_by_position_in_any_layout)
{
    play_scenes(500, scene_draw_repeats, false);
    play_scenes(200, scene_draw_repeats, true);
}
