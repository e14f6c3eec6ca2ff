/* The mesh that both programs read: triangles whose nodes are numbered in no useful order. */
#ifndef SHEET_H
#define SHEET_H

#include <stdint.h>

enum { SIDE = 24, NODES = (SIDE + 1) * (SIDE + 1), TRIANGLES = 2 * SIDE * SIDE };

static inline int64_t corner_of(int triangle, int corner)
{
    static const int steps[2][3] = {{0, 1, SIDE + 1}, {SIDE + 2, SIDE + 1, 1}};
    const int square = triangle / 2;
    return (square + square / SIDE + steps[triangle % 2][corner]) * INT64_C(277) % NODES;
}

/* What a triangle adds to each of its corners. Whole numbers, so that sums are exact in any order. */
static inline double pressure_on(int triangle)
{
    return triangle % 7 + 1;
}

#endif
