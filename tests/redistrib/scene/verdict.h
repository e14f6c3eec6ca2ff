/* What must become of a scene, found by brute force from its tables. */
#ifndef TESTS_REDISTRIB_SCENE_VERDICT_H
#define TESTS_REDISTRIB_SCENE_VERDICT_H

#include "tests/redistrib/scene/scene.h"

struct verdict {
    const struct scene *scene;
    struct offer {
        int64_t address, position;
        int32_t rank;
        bool is_sent;
    } * offers; /* by address, rank and position */
    size_t count;
};

/* Of one element that a receiver wants. */
struct outcome {
    enum { FILLED, GAP, SOURCE_MISSING } fate;
    double value[2];
};

/* It reads only the givers. */
void verdict_start(struct verdict *verdict, const struct scene *scene);
void verdict_clear(struct verdict *verdict);
struct outcome verdict_on(const struct verdict *verdict, int64_t address);

/* A half of what a giver has at a position of its array. Sums of real ones are rounded, and so show the order
 * of their terms. */
double verdict_value(const struct scene *scene, int64_t position, int32_t rank, int half);

/* Whether the scene is refused rightly, or planned and copied rightly. `refusal` is NULL for a scene that has
 * been planned. It prints what is wrong. */
bool verdict_holds(const struct scene *scene, const struct redist_rehearsal *rehearsal, const char *refusal,
                   struct random *random);

/* The offset of an element, by its number with the first dimension fastest. */
static inline int64_t position_offset(int32_t dims, const int64_t lengths[], const int64_t strides[],
                                      int64_t number)
{
    int64_t offset = 0;
    for (int32_t dim = 0; dim < dims; number /= lengths[dim++])
        offset += number % lengths[dim] * strides[dim];
    return offset;
}

#endif
