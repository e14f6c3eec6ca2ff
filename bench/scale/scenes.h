/* Pairs of layouts in which a rank has as many elements and peers, however large its cohort is. */
#ifndef BENCH_SCALE_SCENES_H
#define BENCH_SCALE_SCENES_H

#include "redistrib/layout/member.h"

enum { MOST_VALUES = 256, SCENES = 4 };

struct seat {
    bool callee;
    int32_t rank, ranks;
};

/* What one rank gives, or must receive. */
struct holding {
    struct redist_part *part; /* a reference, or NULL on all ranks of the side */
    struct redist_shape shape;
    int64_t values[MOST_VALUES]; /* the first dimension fastest */
};

extern const struct scene {
    const char *name, *method;
    bool has_boxes;
    /* Fills in a holding that is all zeros. */
    void (*hold)(struct seat seat, struct holding *holding);
} scenes[SCENES];

#endif
