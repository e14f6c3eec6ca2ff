/* The copy loops. Each is written once, and inlined with its element size and direction as constants. */
#include "redistrib/copy/kernels.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define KERNEL static inline __attribute__((always_inline))

enum { LINE = 64, SHORTEST_STREAM = 512, LOOK_AHEAD = 24, BYTES_AHEAD = 6144 };

struct variant {
    int64_t size;
    bool unpacking;
};

KERNEL void move(char *array, char *packed, int64_t bytes, struct variant variant)
{
    memcpy(variant.unpacking ? array : packed, variant.unpacking ? packed : array, (size_t)bytes);
}

/* Writes whole cache lines without reading them first, and without pushing the packed chunks out of the
 * cache. */
static void stream(char *to, const char *from, size_t bytes)
{
#ifdef __SSE2__
    const size_t head = -(uintptr_t)to % LINE;
    memcpy(to, from, head);
    for (to += head, from += head, bytes -= head; bytes >= LINE; to += LINE, from += LINE, bytes -= LINE)
#pragma GCC unroll 4
        for (size_t i = 0; i < LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(void *)(to + i),
                             _mm_loadu_si128((const __m128i *)(const void *)(from + i)));
#endif
    memcpy(to, from, bytes);
}

KERNEL void copy_run(char *array, char *packed, const struct redist_run *run, int64_t stride, bool streaming,
                     struct variant variant)
{
    int64_t size = variant.size;
    array += run->position * stride;
    if (run->list) {
        const int32_t *list = run->list;
        const int64_t count = run->count;
        for (int64_t k = 0; k < count; k++) {
            if (k + LOOK_AHEAD < count)
                __builtin_prefetch(array + list[k + LOOK_AHEAD] * stride);
            move(array + list[k] * stride, packed + k * size, size, variant);
        }
        return;
    }
    int64_t step = run->step * stride;
    for (int64_t done = 0, offset = 0; done < run->count; done += run->block, offset += run->jump * stride) {
        int64_t count = redist_min(run->block, run->count - done);
        if (step == size && variant.unpacking && streaming && count * size >= SHORTEST_STREAM)
            stream(array + offset, packed + done * size, (size_t)(count * size));
        else if (step == size)
            move(array + offset, packed + done * size, count * size, variant);
        else
            for (int64_t k = 0; k < count; k++)
                move(array + offset + k * step, packed + (done + k) * size, size, variant);
    }
}

KERNEL void copy_runs(const struct redist_panel *panel, const struct redist_run runs[], size_t count,
                      int64_t stride, struct variant variant)
{
    /* The processor does not fetch short rows in time by itself. A streamed one is never read. */
    const int64_t bytes = runs->count * variant.size;
    const bool fetches = count == 1 && redist_run_is_even(runs) && runs->step * stride == variant.size &&
                         bytes <= BYTES_AHEAD / 2 &&
                         !(variant.unpacking && panel->streaming && bytes >= SHORTEST_STREAM);
    const int64_t ahead = fetches ? redist_min(BYTES_AHEAD / bytes, LOOK_AHEAD) : panel->row_count;
    for (int64_t row = 0; row < panel->row_count; row++) {
        char *packed = panel->packed + row * panel->pitch;
        for (int64_t at = 0; row + ahead < panel->row_count && at < bytes + LINE - 1; at += LINE)
            __builtin_prefetch(panel->array + panel->rows[row + ahead] + runs->position * stride + at);
        for (size_t i = 0; i < count; packed += runs[i++].count * variant.size)
            copy_run(panel->array + panel->rows[row], packed, &runs[i], stride, panel->streaming, variant);
    }
}

/* Rows of `least` bytes or up to twice that, each in two moves that may overlap. */
KERNEL void copy_records(struct redist_panel p, int64_t least, int64_t bytes, struct variant variant)
{
    for (int64_t row = 0; row < p.row_count; row++, p.packed += p.pitch) {
        char *array = p.array + p.rows[row];
        move(array, p.packed, least, variant);
        move(array + bytes - least, p.packed + bytes - least, least, variant);
    }
}

KERNEL void copy_rows(const struct redist_panel *panel, const int64_t columns[], int64_t count,
                      struct variant variant)
{
    struct redist_panel p = *panel;
    const int64_t bytes = count * variant.size;
    int64_t adjacent = 1;
    while (adjacent < count && columns[adjacent] == *columns + adjacent * variant.size)
        adjacent++;
    if (adjacent == count && bytes > 8 && bytes <= 64) {
        p.array += *columns;
        if (bytes <= 16)
            copy_records(p, 8, bytes, variant);
        else if (bytes <= 32)
            copy_records(p, 16, bytes, variant);
        else
            copy_records(p, 32, bytes, variant);
        return;
    }
    for (int64_t row = 0; row < p.row_count; row++)
        for (int64_t k = 0; k < count; k++)
            move(p.array + p.rows[row] + columns[k], p.packed + row * p.pitch + k * variant.size,
                 variant.size, variant);
}

KERNEL void copy_columns(const struct redist_panel *panel, const int64_t columns[], int64_t count,
                         struct variant variant)
{
    const struct redist_panel p = *panel;
    for (int64_t k = 0; k < count; k++)
        for (int64_t row = 0; row < p.row_count; row++)
            move(p.array + p.rows[row] + columns[k], p.packed + row * p.pitch + k * variant.size,
                 variant.size, variant);
}

#define DEFINE_KERNELS(name, size, unpacking)                                                                \
    static void name##_runs(const struct redist_panel *panel, const struct redist_run runs[], size_t count,  \
                            int64_t stride)                                                                  \
    {                                                                                                        \
        copy_runs(panel, runs, count, stride, (struct variant){size, unpacking});                            \
    }                                                                                                        \
    static void name##_rows(const struct redist_panel *panel, const int64_t columns[], int64_t count)        \
    {                                                                                                        \
        copy_rows(panel, columns, count, (struct variant){size, unpacking});                                 \
    }                                                                                                        \
    static void name##_columns(const struct redist_panel *panel, const int64_t columns[], int64_t count)     \
    {                                                                                                        \
        copy_columns(panel, columns, count, (struct variant){size, unpacking});                              \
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
#ifdef __SSE2__
    _mm_sfence();
#endif
}
