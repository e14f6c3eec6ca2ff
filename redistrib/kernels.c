/* Each loop is written once, and inlined with its element size and direction as constants. */
#include "redistrib/kernels.h"

#include <string.h>

#define KERNEL static inline __attribute__((always_inline))

struct flavour {
    int64_t size;
    bool unpacking;
};

KERNEL void move(char *array, char *packed, int64_t bytes, struct flavour flavour)
{
    memcpy(flavour.unpacking ? array : packed, flavour.unpacking ? packed : array, (size_t)bytes);
}

KERNEL void copy_run(char *array, char *packed, const struct redist_run *run, int64_t stride,
                     struct flavour flavour)
{
    int64_t size = flavour.size;
    array += run->position * stride;
    if (run->list) {
        for (int64_t k = 0; k < run->count; k++)
            move(array + run->list[k] * stride, packed + k * size, size, flavour);
        return;
    }
    int64_t step = run->step * stride;
    for (int64_t done = 0, offset = 0; done < run->count; done += run->block, offset += run->jump * stride) {
        int64_t count = redist_min(run->block, run->count - done);
        if (step == size)
            move(array + offset, packed + done * size, count * size, flavour);
        else
            for (int64_t k = 0; k < count; k++)
                move(array + offset + k * step, packed + (done + k) * size, size, flavour);
    }
}

KERNEL void copy_runs(const struct redist_panel *panel, const struct redist_run runs[], size_t count,
                      int64_t stride, struct flavour flavour)
{
    for (int64_t row = 0; row < panel->row_count; row++) {
        char *packed = panel->packed + row * panel->pitch;
        for (size_t i = 0; i < count; packed += runs[i++].count * flavour.size)
            copy_run(panel->array + panel->rows[row], packed, &runs[i], stride, flavour);
    }
}

KERNEL void copy_rows(const struct redist_panel *panel, const int64_t columns[], int64_t count,
                      struct flavour flavour)
{
    const struct redist_panel p = *panel;
    for (int64_t row = 0; row < p.row_count; row++)
        for (int64_t k = 0; k < count; k++)
            move(p.array + p.rows[row] + columns[k], p.packed + row * p.pitch + k * flavour.size,
                 flavour.size, flavour);
}

KERNEL void copy_columns(const struct redist_panel *panel, const int64_t columns[], int64_t count,
                         struct flavour flavour)
{
    const struct redist_panel p = *panel;
    for (int64_t k = 0; k < count; k++)
        for (int64_t row = 0; row < p.row_count; row++)
            move(p.array + p.rows[row] + columns[k], p.packed + row * p.pitch + k * flavour.size,
                 flavour.size, flavour);
}

#define DEFINE_KERNELS(name, size, unpacking)                                                                \
    static void name##_runs(const struct redist_panel *panel, const struct redist_run runs[], size_t count,  \
                            int64_t stride)                                                                  \
    {                                                                                                        \
        copy_runs(panel, runs, count, stride, (struct flavour){size, unpacking});                            \
    }                                                                                                        \
    static void name##_rows(const struct redist_panel *panel, const int64_t columns[], int64_t count)        \
    {                                                                                                        \
        copy_rows(panel, columns, count, (struct flavour){size, unpacking});                                 \
    }                                                                                                        \
    static void name##_columns(const struct redist_panel *panel, const int64_t columns[], int64_t count)     \
    {                                                                                                        \
        copy_columns(panel, columns, count, (struct flavour){size, unpacking});                              \
    }                                                                                                        \
    static const struct redist_kernels name = {name##_runs, name##_rows, name##_columns}

DEFINE_KERNELS(pack_1, 1, false);
DEFINE_KERNELS(pack_4, 4, false);
DEFINE_KERNELS(pack_8, 8, false);
DEFINE_KERNELS(pack_16, 16, false);
DEFINE_KERNELS(unpack_1, 1, true);
DEFINE_KERNELS(unpack_4, 4, true);
DEFINE_KERNELS(unpack_8, 8, true);
DEFINE_KERNELS(unpack_16, 16, true);

const struct redist_kernels *redist_kernels_for(size_t element_size, bool unpacking)
{
    switch (element_size) {
    case 1:
        return unpacking ? &unpack_1 : &pack_1;
    case 4:
        return unpacking ? &unpack_4 : &pack_4;
    case 8:
        return unpacking ? &unpack_8 : &pack_8;
    default:
        return unpacking ? &unpack_16 : &pack_16;
    }
}

void redist_end_streaming(void)
{
}
