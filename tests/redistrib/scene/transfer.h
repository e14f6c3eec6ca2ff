/* Carries a scene's elements by its plans, between arrays of any strides. */
#ifndef TESTS_REDISTRIB_SCENE_TRANSFER_H
#define TESTS_REDISTRIB_SCENE_TRANSFER_H

#include "tests/redistrib/scene/verdict.h"

/* Says what differs from the verdict, in any byte of a receiver's memory; NULL if nothing does. */
const char *transfer_all(const struct verdict *verdict, const struct redist_rehearsal *rehearsal,
                         struct random *random);

/* NULL if there is none. */
const struct redist_piece *transfer_piece(const struct redist_plan *plan, int32_t peer);

#endif
