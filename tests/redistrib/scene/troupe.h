/* A troupe: the stands of all ranks, planned as a rehearsal plans them. Beyond that it lets an array be like
 * another or routed, takes the ranks in any order, and can damage what passes between them. */
#ifndef TESTS_REDISTRIB_SCENE_TROUPE_H
#define TESTS_REDISTRIB_SCENE_TROUPE_H

#include "tests/redistrib/scene/scene.h"

/* All zeros is empty. */
struct troupe {
    int32_t ranks[2];
    struct redist_sealed parts[2][SCENE_RANKS];
    struct redist_stand stands[2][SCENE_RANKS];
    struct redist_rehearsal played;
    bool damages; /* one note or answer */
};

/* Adds a rank, by the member's role and rank. `part` may be NULL. */
bool troupe_add(struct troupe *troupe, struct redist_member member, struct redist_part *part,
                struct redist_error *error);
/* Adds all ranks of a scene. */
void troupe_cast(struct troupe *troupe, const struct scene *scene);
/* `models` may be NULL. */
bool troupe_play(struct troupe *troupe, const struct redist_model models[], struct random *random,
                 struct redist_error *error);
void troupe_clear(struct troupe *troupe);

#endif
