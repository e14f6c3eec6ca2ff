/* Grids of even longitudes and latitudes, the weights between two of them, and sums over one. */
#ifndef GRID_H
#define GRID_H

#include <prmi.h>

struct grid {
    int32_t nx, ny;
};

/* Column i counts eastward, and row j northward. */
struct cell {
    int32_t i, j;
};

static const struct grid OCEAN = {72, 36}, ATMOSPHERE = {20, 10};

/* Of the middle of a row, in radians. */
double grid_latitude(struct grid grid, int32_t j);

enum direction { TO_ATMOSPHERE, TO_OCEAN };

/* Collective: first-order conservative weights. Each rank gives the links of its own cells of sea. */
sidl_prmi_Weights grid_weights(enum direction direction, const struct cell sea[], int32_t count,
                               sidl_BaseInterface *ex);

struct budget {
    double heat;       /* J */
    uint64_t checksum; /* of the temperatures' bits and places, in whatever order they are added */
};

/* The capacity is in J per K and square metre. */
void budget_add(struct budget *budget, struct grid grid, struct cell cell, double capacity,
                double temperature);
/* Collective: prints the sum of all ranks' budgets. */
void budget_print(struct budget budget, const char *name, int day);

#endif
