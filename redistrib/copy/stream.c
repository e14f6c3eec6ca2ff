/* Copies a long row of bytes, by the instructions that suit this processor. */
#include "redistrib/copy/stream.h"

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx"))) static void stream_lines_by_avx(char *to, const char *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += REDIST_LINE) {
        const __m256i *halves = (const __m256i *)(const void *)(from + at);
        const __m256i first = _mm256_loadu_si256(halves);
        const __m256i second = _mm256_loadu_si256(halves + 1);
        _mm256_stream_si256((__m256i *)(void *)(to + at), first);
        _mm256_stream_si256((__m256i *)(void *)(to + at) + 1, second);
    }
}

void redist_stream(char *to, const char *from, size_t bytes)
{
    const size_t head = -(uintptr_t)to % REDIST_LINE;
    const size_t end = bytes - (bytes - head) % REDIST_LINE;
    if (head > 0)
        memcpy(to, from, head);
    if (__builtin_cpu_supports("avx"))
        stream_lines_by_avx(to + head, from + head, end - head);
    else
        for (size_t at = head; at < end; at += REDIST_LINE)
            redist_stream_line(to + at, from + at, sizeof(__m128i), sizeof(__m128i));
    if (end < bytes)
        memcpy(to + end, from + end, bytes - end);
}

__attribute__((target("avx"))) static void store_by_avx(char *to, const char *from, size_t bytes)
{
    const size_t head = -(uintptr_t)to % REDIST_LINE;
    memcpy(to, from, REDIST_LINE);
    for (size_t at = head; at + REDIST_LINE <= bytes; at += REDIST_LINE) {
        const __m256i *halves = (const __m256i *)(const void *)(from + at);
        const __m256i first = _mm256_loadu_si256(halves);
        const __m256i second = _mm256_loadu_si256(halves + 1);
        _mm256_store_si256((__m256i *)(void *)(to + at), first);
        _mm256_store_si256((__m256i *)(void *)(to + at) + 1, second);
    }
    memcpy(to + bytes - REDIST_LINE, from + bytes - REDIST_LINE, REDIST_LINE);
}

/* glibc's memcpy takes `rep movsb` for long rows, which on AMD's processors is many times slower if the
 * target lies just behind the source within a page. An array from malloc and a ring lie so. */
void redist_store(char *to, const char *from, size_t bytes)
{
    if (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx"))
        store_by_avx(to, from, bytes);
    else
        memcpy(to, from, bytes);
}

void redist_end_streaming(void)
{
    _mm_sfence();
}
#else
void redist_stream(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void redist_store(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void redist_end_streaming(void)
{
}
#endif
