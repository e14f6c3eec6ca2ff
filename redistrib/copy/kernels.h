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
    int64_t pitch; /* from one packed row to the next */
    bool streaming;
};

struct redist_kernels {
    /* Row by row; the runs' positions are `stride` apart. */
    void (*runs)(const struct redist_panel *panel, const struct redist_run runs[], size_t count,
                 int64_t stride);
    /* Row by row, for short rows. */
    void (*rows)(const struct redist_panel *panel, const int64_t columns[], int64_t count);
    /* Column by column, for an array whose columns lie along its memory. */
    void (*columns)(const struct redist_panel *panel, const int64_t columns[], int64_t count);
};

const struct redist_kernels *redist_kernels_for(size_t element_size, bool unpacking);

/* Orders streamed stores before later ones. */
void redist_end_streaming(void);

#endif
