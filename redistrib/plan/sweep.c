/* Merges the axes of many ranks with a heap of cursors. */
#include "redistrib/plan/sweep.h"

#include <stdlib.h>

/* Follows one slice, or one layer of an axis's loose indices. */
struct redist_cursor {
    int64_t next; /* the index at which it enters or leaves a block */
    const struct redist_holder *member;
    const struct redist_slice *slice;
    const int64_t *loose, *loose_end;
    bool second; /* it follows only the loose indices that stand twice */
    bool inside;
    size_t slot; /* among those inside */
    uint64_t hash;
};

static uint64_t mix(uint64_t value)
{
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static void sift_down(struct redist_sweep *sweep, size_t at)
{
    struct redist_cursor **heap = sweep->heap;
    struct redist_cursor *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < sweep->heap_size; at = child) {
        child += child + 1 < sweep->heap_size && heap[child + 1]->next < heap[child]->next;
        if (heap[child]->next >= moving->next)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void make_heap(struct redist_sweep *sweep)
{
    for (size_t at = sweep->heap_size / 2; at-- > 0;)
        sift_down(sweep, at);
}

/* Finds the next loose index from `from` on. False if there is none. */
static bool seek_loose(struct redist_cursor *cursor, int64_t from)
{
    const int64_t *at = cursor->loose;
    while (at < cursor->loose_end &&
           (*at < from || (cursor->second && (at + 1 == cursor->loose_end || at[1] != *at))))
        at++;
    cursor->loose = at;
    if (at == cursor->loose_end)
        return false;
    cursor->next = *at;
    return true;
}

static void add_cursors(struct redist_sweep *sweep, const struct redist_holder *member, int32_t dim)
{
    const struct redist_axis *axis = member->axes[dim];
    size_t layers = axis->loose_count ? 1 + (size_t)(axis->repeats && member->role == REDIST_GIVER) : 0;
    for (size_t i = 0; i < axis->slice_count + layers; i++) {
        struct redist_cursor *cursor = &sweep->cursors[sweep->heap_size];
        *cursor = (struct redist_cursor){.member = member, .hash = mix((uint64_t)(member - sweep->members))};
        if (i < axis->slice_count) {
            cursor->slice = &axis->slices[i];
            cursor->next = cursor->slice->first;
        } else {
            cursor->loose = axis->loose;
            cursor->loose_end = axis->loose + axis->loose_count;
            cursor->second = i > axis->slice_count;
            seek_loose(cursor, INT64_MIN);
        }
        sweep->heap[sweep->heap_size++] = cursor;
    }
}

bool redist_sweep_begin(struct redist_sweep *sweep, const struct redist_holder members[], size_t count,
                        int32_t dim)
{
    size_t most = 1;
    for (size_t i = 0; i < count; i++)
        most += members[i].axes[dim]->slice_count + 2;
    *sweep = (struct redist_sweep){.members = members};
    sweep->cursors = malloc(most * sizeof *sweep->cursors);
    sweep->heap = malloc(most * sizeof *sweep->heap);
    sweep->inside = malloc(most * sizeof *sweep->inside);
    if (!sweep->cursors || !sweep->heap || !sweep->inside)
        return false;
    for (size_t i = 0; i < count; i++)
        add_cursors(sweep, &members[i], dim);
    make_heap(sweep);
    return true;
}

void redist_sweep_end(struct redist_sweep *sweep)
{
    free(sweep->cursors);
    free(sweep->heap);
    free(sweep->inside);
    free(sweep->seen.slots);
}

static uint64_t *slot_of(const struct redist_seen *seen, uint64_t signature)
{
    size_t at = signature & (seen->capacity - 1);
    while (seen->slots[at] && seen->slots[at] != signature)
        at = (at + 1) & (seen->capacity - 1);
    return &seen->slots[at];
}

static bool make_room(struct redist_seen *seen)
{
    if (2 * seen->count < seen->capacity)
        return true;
    struct redist_seen larger = {.count = seen->count, .capacity = seen->capacity ? 2 * seen->capacity : 16};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < seen->capacity; i++)
        if (seen->slots[i])
            *slot_of(&larger, seen->slots[i]) = seen->slots[i];
    free(seen->slots);
    *seen = larger;
    return true;
}

bool redist_sweep_new_holders(struct redist_sweep *sweep, struct redist_holder **holders)
{
    *holders = NULL;
    if (!make_room(&sweep->seen))
        return false;
    uint64_t *slot = slot_of(&sweep->seen, sweep->signature);
    if (*slot)
        return true;
    *slot = sweep->signature;
    sweep->seen.count++;
    size_t count = sweep->holding[0] + sweep->holding[1];
    *holders = malloc(count * sizeof **holders);
    for (size_t i = 0; *holders && i < count; i++)
        (*holders)[i] = *sweep->inside[i]->member;
    return *holders != NULL;
}

static void break_pattern(struct redist_sweep *sweep)
{
    sweep->periodic_since = sweep->index;
    sweep->steps = 0;
    sweep->steps_to_next_look = sweep->heap_size;
}

static void enter(struct redist_sweep *sweep, struct redist_cursor *cursor)
{
    const struct redist_slice *slice = cursor->slice;
    cursor->inside = true;
    cursor->slot = sweep->holding[0] + sweep->holding[1];
    sweep->inside[cursor->slot] = cursor;
    sweep->holding[cursor->member->role]++;
    sweep->signature += cursor->hash;
    if (!slice || cursor->next == slice->first)
        break_pattern(sweep);
    if (slice) {
        cursor->next += redist_min(slice->block, slice->last + 1 - cursor->next);
        return;
    }
    do
        cursor->next++;
    while (!cursor->second && ++cursor->loose < cursor->loose_end && *cursor->loose == cursor->next);
}

/* False if the cursor has no further block. */
static bool leave(struct redist_sweep *sweep, struct redist_cursor *cursor)
{
    const struct redist_slice *slice = cursor->slice;
    cursor->inside = false;
    sweep->holding[cursor->member->role]--;
    sweep->signature -= cursor->hash;
    struct redist_cursor *moved = sweep->inside[sweep->holding[0] + sweep->holding[1]];
    moved->slot = cursor->slot;
    sweep->inside[moved->slot] = moved;
    if (slice && cursor->next <= slice->last) {
        cursor->next += slice->period - slice->block;
        return true;
    }
    break_pattern(sweep);
    return !slice && seek_loose(cursor, cursor->next);
}

static bool is_repeating(const struct redist_sweep *sweep, const struct redist_cursor *cursor)
{
    return cursor->slice && cursor->slice->block < cursor->slice->count &&
           cursor->slice->first <= sweep->index;
}

/* Once a whole common period has been seen, moves on by as many as are sure to look the same. */
static void skip_repetitions(struct redist_sweep *sweep)
{
    int64_t period = 1;
    int64_t room = INT64_MAX;
    for (size_t i = 0; i < sweep->heap_size && period; i++) {
        const struct redist_cursor *cursor = sweep->heap[i];
        if (is_repeating(sweep, cursor)) {
            period = redist_common_multiple(period, cursor->slice->period);
            room = redist_min(room, cursor->slice->last - cursor->next);
        } else {
            room = redist_min(room, cursor->next - 1 - sweep->index);
        }
    }
    if (!period || sweep->index - sweep->periodic_since < period || room < period)
        return;
    for (size_t i = 0; i < sweep->heap_size; i++)
        if (is_repeating(sweep, sweep->heap[i]))
            sweep->heap[i]->next += room / period * period;
    make_heap(sweep);
}

bool redist_sweep_next(struct redist_sweep *sweep)
{
    if (sweep->heap_size == 0)
        return false;
    if (sweep->steps++ > sweep->steps_to_next_look) {
        sweep->steps_to_next_look *= 2;
        skip_repetitions(sweep);
    }
    sweep->index = sweep->heap[0]->next;
    while (sweep->heap_size > 0 && sweep->heap[0]->next == sweep->index) {
        struct redist_cursor *cursor = sweep->heap[0];
        if (!cursor->inside)
            enter(sweep, cursor);
        else if (!leave(sweep, cursor))
            sweep->heap[0] = sweep->heap[--sweep->heap_size];
        sift_down(sweep, 0);
    }
    return true;
}
