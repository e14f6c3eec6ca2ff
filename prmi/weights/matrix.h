/* The sparse matrix of a weight file: which variables hold it, and between which grids it maps. */
#ifndef PRMI_WEIGHTS_MATRIX_H
#define PRMI_WEIGHTS_MATRIX_H

#include "prmi/weights/dataset.h"
#include "redistrib/part/weights.h"

struct prmi_matrix_side {
    struct prmi_variable addresses;
    struct redist_grid_shape shape;
    int64_t cells; /* REDIST_MAX_GRID_CELLS if the file does not say */
};

/* The three variables have a row for each link, and at least one. */
struct prmi_matrix {
    struct prmi_matrix_side source, target;
    struct prmi_variable weights; /* its first column counts */
};

/* Raises if the file is inconsistent, or if its map is not a plain product. Reads no link. */
bool prmi_matrix_find(const struct prmi_dataset *dataset, bool first_order, struct prmi_matrix *matrix,
                      sidl_BaseInterface *ex);

#endif
