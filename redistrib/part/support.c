/* Refusals, memory, a small map of ranks and a radix sort. */
#include "redistrib/part/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void redist_say(struct redist_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    error->out_of_memory = false;
}

struct redist_text redist_join(const int64_t values[], int32_t count, const char *separator)
{
    struct redist_text joined = {""};
    for (int32_t i = 0; i < count; i++) {
        size_t used = strlen(joined.text);
        snprintf(joined.text + used, sizeof joined.text - used, "%s%" PRId64, i ? separator : "", values[i]);
    }
    return joined;
}

bool redist_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    size_t larger = needed > 2 * *capacity ? needed : 2 * *capacity;
    size_t bytes;
    if (__builtin_mul_overflow(larger, item_size, &bytes))
        return false;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, bytes);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = larger;
    return true;
}

void redist_prepare_pages(void *memory, size_t size)
{
    enum { PAGE = 4096, WORTH_A_CALL = 256 << 10, WORTH_HUGE_PAGES = 8 << 20 };
    if (memory && size >= WORTH_A_CALL)
        madvise((char *)memory + -(uintptr_t)memory % PAGE, size - PAGE,
                size < WORTH_HUGE_PAGES ? MADV_POPULATE_WRITE : MADV_HUGEPAGE);
}

void *redist_allocate(size_t count, size_t item_size)
{
    size_t size;
    void *memory = __builtin_mul_overflow(count, item_size, &size) ? NULL : malloc(size ? size : 1);
    redist_prepare_pages(memory, size);
    return memory;
}

/* The higher bits of a rank set its steps, so that ranks a power of two apart do not queue up. */
static struct redist_roll_slot *slot_of(const struct redist_roll *roll, int32_t rank)
{
    const size_t step = (size_t)((uint64_t)rank * UINT64_C(0x9e3779b97f4a7c15) >> 40) | 1;
    size_t at = (size_t)rank & (roll->capacity - 1);
    while (roll->slots[at].rank && roll->slots[at].rank != rank + 1)
        at = (at + step) & (roll->capacity - 1);
    return &roll->slots[at];
}

int32_t redist_roll_add(struct redist_roll *roll, int32_t rank)
{
    if (2 * roll->count >= roll->capacity) {
        struct redist_roll larger = {NULL, roll->count, roll->capacity ? 2 * roll->capacity : 16};
        larger.slots = calloc(larger.capacity, sizeof *larger.slots);
        if (!larger.slots)
            return -1;
        for (size_t i = 0; i < roll->capacity; i++)
            if (roll->slots[i].rank)
                *slot_of(&larger, roll->slots[i].rank - 1) = roll->slots[i];
        free(roll->slots);
        *roll = larger;
    }
    struct redist_roll_slot *slot = slot_of(roll, rank);
    if (!slot->rank)
        *slot = (struct redist_roll_slot){rank + 1, (int32_t)++roll->count};
    return slot->number - 1;
}

int64_t redist_common_multiple(int64_t a, int64_t b)
{
    int64_t divisor = a;
    for (int64_t rest = b; rest;) {
        int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    int64_t multiple;
    return __builtin_mul_overflow(a / divisor, b, &multiple) ? 0 : multiple;
}

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FITS_IN_CACHE = 1 << 15 };

/* Moves the words in the order of one digit, and leaves in `ends` where each digit's words end. */
static void distribute(const uint64_t *from, uint64_t *to, size_t count, int low, int high,
                       size_t ends[DIGITS])
{
    size_t mask = ((size_t)1 << (high - low)) - 1;
    memset(ends, 0, DIGITS * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[from[i] >> low & mask]++;
    for (size_t digit = 0, before = 0; digit < DIGITS; digit++) {
        size_t these = ends[digit];
        ends[digit] = before;
        before += these;
    }
    for (size_t i = 0; i < count; i++)
        to[ends[from[i] >> low & mask]++] = from[i];
}

/* Sorts `words` into `result`, which is either `words` or `spare`. Splitting by the highest digit first keeps
 * the other passes in cache, so that the time for each word hardly grows with their number. */
static void sort_into(uint64_t *result, uint64_t *words, uint64_t *spare, size_t count, int low, int high)
{
    size_t ends[DIGITS];
    if (count > FITS_IN_CACHE && high - low > DIGIT_BITS) {
        int bits = (int)redist_min(DIGIT_BITS, redist_bits(count / FITS_IN_CACHE) + 1);
        distribute(words, spare, count, high - bits, high, ends);
        for (size_t digit = 0, at = 0; digit < DIGITS; at = ends[digit++])
            sort_into(result + at, spare + at, words + at, ends[digit] - at, low, high - bits);
        return;
    }
    for (; low < high && count > 1; low += DIGIT_BITS) {
        distribute(words, spare, count, low, (int)redist_min(high, low + DIGIT_BITS), ends);
        uint64_t *sorted = spare;
        spare = words;
        words = sorted;
    }
    if (words != result)
        memcpy(result, words, count * sizeof *words);
}

bool redist_sort(uint64_t *words, size_t count, int low, int high)
{
    if (count < 2 || low >= high)
        return true;
    uint64_t *spare = malloc(count * sizeof *spare);
    if (!spare)
        return false;
    sort_into(words, words, spare, count, low, high);
    free(spare);
    return true;
}
