/* The copy loops, in one version for each element size and direction. */
#ifndef REDISTRIB_COPY_KERNELS_H
#define REDISTRIB_COPY_KERNELS_H

#include "redistrib/plan/selection.h"

/* Some rows of an array, and their packed copies. All offsets and strides count bytes. */
struct redist_panel {
    char *array;
    const int64_t *rows;
    int64_t row_count;
    char *packed;
    int64_t pitch;  /* from one packed row to the next */
    bool streaming; /* into whichever is written */
};

/* The same rows of the giver's array, and of the receiver's. */
struct redist_crossing {
    char *arrays[2];
    const int64_t *rows[2];
    int64_t row_count;
    bool streaming;
};

/* Some elements of a row that are evenly spaced in both arrays. */
struct redist_move {
    struct redist_stretch {
        int64_t offset, step;
    } from, to;
    int64_t count;
};

struct redist_kernels {
    /* Row by row; the runs' positions are `stride` apart. */
    void (*runs)(const struct redist_panel *panel, const struct redist_run runs[], size_t count,
                 int64_t stride);
    /* Row by row, for short rows. */
    void (*rows)(const struct redist_panel *panel, const int64_t columns[], int64_t count);
    /* Column by column, for an array whose columns lie along its memory. */
    void (*columns)(const struct redist_panel *panel, const int64_t columns[], int64_t count);
    /* Row by row, from one array into the other. */
    void (*moves)(const struct redist_crossing *crossing, const struct redist_move moves[], size_t count);
};

const struct redist_kernels *redist_kernels_for(size_t element_size, bool unpacking);

#endif
