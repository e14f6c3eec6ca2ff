/* Writing elements in a row. Streaming writes whole cache lines without reading them first, and without
 * pushing anything out of the cache. Only x86-64 has it here. */
#ifndef REDISTRIB_COPY_STREAM_H
#define REDISTRIB_COPY_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#define REDIST_KERNEL static inline __attribute__((always_inline))

enum { REDIST_LINE = 64, REDIST_SHORTEST_STREAM = 2 * REDIST_LINE, REDIST_LONG_ROW = 2048 };

/* At least a line's bytes, by the widest stores that the processor has. */
void redist_stream(char *to, const char *from, size_t bytes);
/* The same through the cache. */
void redist_store(char *to, const char *from, size_t bytes);
/* Orders streamed stores before later ones. */
void redist_end_streaming(void);

/* Fills a line with elements of 4, 8 or 16 bytes that lie `step` apart. */
REDIST_KERNEL void redist_stream_line(char *to, const char *from, int64_t step, int64_t size)
{
#ifdef __x86_64__
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++, from += 16 / size * step) {
        __m128i bytes;
        if (size == 4)
            bytes = _mm_unpacklo_epi64(
                _mm_unpacklo_epi32(_mm_loadu_si32(from), _mm_loadu_si32(from + step)),
                _mm_unpacklo_epi32(_mm_loadu_si32(from + 2 * step), _mm_loadu_si32(from + 3 * step)));
        else if (size == 8)
            bytes = _mm_unpacklo_epi64(_mm_loadu_si64(from), _mm_loadu_si64(from + step));
        else
            memcpy(&bytes, from, sizeof bytes);
        _mm_stream_si128((__m128i *)(void *)to + part, bytes);
    }
#else
    for (int64_t k = 0; k < REDIST_LINE / size; k++)
        memcpy(to + k * size, from + k * step, (size_t)size);
#endif
}

/* Writes `count` elements in a row, which lie `step` bytes apart where they come from. */
REDIST_KERNEL void redist_put(char *to, const char *from, int64_t step, int64_t count, int64_t size,
                              bool streaming)
{
    streaming = streaming && count * size >= REDIST_SHORTEST_STREAM;
    if (step == size && streaming) {
        redist_stream(to, from, (size_t)(count * size));
        return;
    }
    if (step == size) {
        if (count * size >= REDIST_LONG_ROW)
            redist_store(to, from, (size_t)(count * size));
        else
            memcpy(to, from, (size_t)(count * size));
        return;
    }
    const char *end = to + count * size;
    int64_t at = 0;
    if (streaming && size > 1 && (uintptr_t)to % (size_t)size == 0) {
        for (; (uintptr_t)to % REDIST_LINE != 0; to += size, at += step)
            memcpy(to, from + at, (size_t)size);
        for (; end - to >= REDIST_LINE; to += REDIST_LINE, at += REDIST_LINE / size * step)
            redist_stream_line(to, from + at, step, size);
    }
    for (; to < end; to += size, at += step)
        memcpy(to, from + at, (size_t)size);
}

#endif
