/* The copy loops. Each is written once, and inlined with its element size and direction as constants. */
#include "redistrib/copy/kernels.h"

#include "redistrib/copy/stream.h"

enum { ELEMENTS_AHEAD = 64, ROWS_AHEAD = 24, BYTES_AHEAD = 6144, COLUMNS_AHEAD = 4 };

struct variant {
    int64_t size;
    bool unpacking;
};

REDIST_KERNEL void move(char *array, char *packed, int64_t bytes, struct variant variant)
{
    memcpy(variant.unpacking ? array : packed, variant.unpacking ? packed : array, (size_t)bytes);
}

/* The processor does not fetch short stretches in time by itself. */
REDIST_KERNEL void fetch(const char *start, int64_t bytes)
{
    for (int64_t at = 0; at < bytes + REDIST_LINE - 1; at += REDIST_LINE)
        __builtin_prefetch(start + at);
}

/* Of a stretch that will be streamed, only the lines that it shares with others are read. */
REDIST_KERNEL void fetch_to_write(const char *start, int64_t bytes, bool streaming)
{
    if (!streaming || bytes < REDIST_SHORTEST_STREAM) {
        fetch(start, bytes);
        return;
    }
    if ((uintptr_t)start % REDIST_LINE != 0)
        __builtin_prefetch(start, 1);
    if ((uintptr_t)(start + bytes) % REDIST_LINE != 0)
        __builtin_prefetch(start + bytes, 1);
}

/* How many rows of that many bytes are fetched ahead. */
static inline int64_t rows_ahead(int64_t bytes)
{
    return redist_min(redist_max(BYTES_AHEAD / bytes, 1), ROWS_AHEAD);
}

REDIST_KERNEL void copy_list(char *array, char *packed, const struct redist_run *run, int64_t stride,
                             struct variant variant)
{
    const int32_t *list = run->list;
    const int64_t count = run->count;
    int64_t k = 0;
#pragma GCC unroll 4
    for (; k < count - ELEMENTS_AHEAD; k++) {
        __builtin_prefetch(array + list[k + ELEMENTS_AHEAD] * stride);
        move(array + list[k] * stride, packed + k * variant.size, variant.size, variant);
    }
    for (; k < count; k++)
        move(array + list[k] * stride, packed + k * variant.size, variant.size, variant);
}

REDIST_KERNEL void copy_run(char *array, char *packed, const struct redist_run *run, int64_t stride,
                            bool streaming, struct variant variant)
{
    int64_t size = variant.size;
    array += run->position * stride;
    if (run->list) {
        if (stride == size)
            copy_list(array, packed, run, size, variant);
        else
            copy_list(array, packed, run, stride, variant);
        return;
    }
    int64_t step = run->step * stride;
    for (int64_t done = 0, offset = 0; done < run->count; done += run->block, offset += run->jump * stride) {
        int64_t count = redist_min(run->block, run->count - done);
        if (!variant.unpacking)
            redist_put(packed + done * size, array + offset, step, count, size, streaming);
        else if (step == size)
            redist_put(array + offset, packed + done * size, size, count, size, streaming);
        else
            for (int64_t k = 0; k < count; k++)
                move(array + offset + k * step, packed + (done + k) * size, size, variant);
    }
}

REDIST_KERNEL void copy_runs(const struct redist_panel *panel, const struct redist_run runs[], size_t count,
                             int64_t stride, struct variant variant)
{
    const int64_t bytes = runs->count * variant.size;
    const bool fetches = count == 1 && redist_run_is_even(runs) && runs->step * stride == variant.size &&
                         bytes <= BYTES_AHEAD / 2;
    const int64_t ahead = fetches ? rows_ahead(bytes) : panel->row_count;
    for (int64_t row = 0; row < panel->row_count; row++) {
        char *packed = panel->packed + row * panel->pitch;
        if (row + ahead < panel->row_count)
            fetch_to_write(panel->array + panel->rows[row + ahead] + runs->position * stride, bytes,
                           variant.unpacking && panel->streaming);
        for (size_t i = 0; i < count; packed += runs[i++].count * variant.size)
            copy_run(panel->array + panel->rows[row], packed, &runs[i], stride, panel->streaming, variant);
    }
}

/* Rows of `least` bytes or up to twice that, each in two moves that may overlap. */
REDIST_KERNEL void copy_records(struct redist_panel p, int64_t least, int64_t bytes, struct variant variant)
{
    for (int64_t row = 0; row < p.row_count; row++, p.packed += p.pitch) {
        char *array = p.array + p.rows[row];
        move(array, p.packed, least, variant);
        move(array + bytes - least, p.packed + bytes - least, least, variant);
    }
}

REDIST_KERNEL void copy_rows(const struct redist_panel *panel, const int64_t columns[], int64_t count,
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

/* Unpacks each column in the stretches of rows that are adjacent in the array. */
REDIST_KERNEL void stream_columns(const struct redist_panel *panel, const int64_t columns[], int64_t count,
                                  int64_t size)
{
    const struct redist_panel p = *panel;
    for (int64_t first = 0, end = 1; first < p.row_count; first = end++) {
        while (end < p.row_count && p.rows[end] == p.rows[end - 1] + size)
            end++;
        char *array = p.array + p.rows[first];
        const char *packed = p.packed + first * p.pitch;
        for (int64_t k = 0; k < count; k++) {
            if (k + COLUMNS_AHEAD < count)
                fetch_to_write(array + columns[k + COLUMNS_AHEAD], (end - first) * size, true);
            redist_put(array + columns[k], packed + k * size, p.pitch, end - first, size, true);
        }
    }
}

static bool has_long_stretches(const struct redist_panel *panel, int64_t size)
{
    int64_t stretches = 1;
    for (int64_t row = 1; row < panel->row_count; row++)
        stretches += panel->rows[row] != panel->rows[row - 1] + size;
    return panel->row_count * size >= stretches * REDIST_SHORTEST_STREAM;
}

REDIST_KERNEL void copy_columns(const struct redist_panel *panel, const int64_t columns[], int64_t count,
                                struct variant variant)
{
    const struct redist_panel p = *panel;
    if (variant.unpacking && p.streaming && has_long_stretches(panel, variant.size)) {
        stream_columns(panel, columns, count, variant.size);
        return;
    }
    for (int64_t k = 0; k < count; k++)
        for (int64_t row = 0; row < p.row_count; row++)
            move(p.array + p.rows[row] + columns[k], p.packed + row * p.pitch + k * variant.size,
                 variant.size, variant);
}

REDIST_KERNEL void fetch_move(const char *from, const char *to, const struct redist_move *move, int64_t size,
                              bool streaming)
{
    const int64_t bytes = move->count * size;
    if (bytes > BYTES_AHEAD / 2)
        return;
    if (move->from.step == size)
        fetch(from + move->from.offset, bytes);
    if (move->to.step == size)
        fetch_to_write(to + move->to.offset, bytes, streaming);
}

REDIST_KERNEL void copy_moves(const struct redist_crossing *crossing, const struct redist_move moves[],
                              size_t count, int64_t size)
{
    const struct redist_crossing c = *crossing;
    const int64_t ahead = rows_ahead((int64_t)count * moves[count / 2].count * size);
    for (int64_t row = 0; row < c.row_count; row++) {
        for (const struct redist_move *move = moves; move < moves + count; move++) {
            const char *from = c.arrays[0] + c.rows[0][row] + move->from.offset;
            char *to = c.arrays[1] + c.rows[1][row] + move->to.offset;
            if (row + ahead < c.row_count)
                fetch_move(c.arrays[0] + c.rows[0][row + ahead], c.arrays[1] + c.rows[1][row + ahead], move,
                           size, c.streaming);
            if (move->to.step == size)
                redist_put(to, from, move->from.step, move->count, size, c.streaming);
            else
                for (int64_t k = 0, end = move->count, steps[] = {move->from.step, move->to.step}; k < end;
                     k++)
                    memcpy(to + k * steps[1], from + k * steps[0], (size_t)size);
        }
    }
}

#define DEFINE_DIRECTION(name, size, unpacking)                                                              \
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
    static const struct redist_kernels name = {name##_runs, name##_rows, name##_columns, moves_##size}

#define DEFINE_KERNELS(size)                                                                                 \
    static void moves_##size(const struct redist_crossing *crossing, const struct redist_move moves[],       \
                             size_t count)                                                                   \
    {                                                                                                        \
        copy_moves(crossing, moves, count, size);                                                            \
    }                                                                                                        \
    DEFINE_DIRECTION(pack_##size, size, false);                                                              \
    DEFINE_DIRECTION(unpack_##size, size, true)

DEFINE_KERNELS(1);
DEFINE_KERNELS(4);
DEFINE_KERNELS(8);
DEFINE_KERNELS(16);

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
