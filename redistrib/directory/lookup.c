/* Finds loose elements in a table by their addresses, and boxes in an index. */
#include "redistrib/directory/lookup.h"

#include <stdlib.h>

/* Addresses that leave no more room than this for each need no hashing. */
enum { DENSE = 4 };
enum { AHEAD = 16 };
/* A look along a row finds every box on the way, so it goes no further. */
enum { FARTHEST = 1024 };

static inline bool add_hit(struct redist_hits *hits, size_t note, int64_t at)
{
    if (hits->count == hits->capacity &&
        !redist_reserve(&hits->each, &hits->capacity, hits->count + 1, sizeof *hits->each))
        return false;
    hits->each[hits->count++] = (struct redist_hit){(uint32_t)note, (uint32_t)at};
    return true;
}

static void find_hull(const struct redist_posted *note, size_t box, struct redist_bounds hull[])
{
    for (int32_t dim = 0; dim < note->holding.dims; dim++) {
        const struct redist_line line = redist_posted_line(note, box, dim);
        hull[dim] = redist_line_hull(&line);
    }
}

bool redist_lookup_start(struct redist_lookup *lookup, const struct redist_round *round,
                         const struct redist_posted notes[], size_t count, enum redist_role role)
{
    *lookup = (struct redist_lookup){round, notes, count, .index.dims = round->dims};
    for (size_t i = 0; i < count; i++) {
        for (size_t box = 0; notes[i].role == role && box < notes[i].sizes.boxes; box++) {
            struct redist_bounds hull[REDIST_MAX_DIMS];
            find_hull(&notes[i], box, hull);
            if (!redist_index_add(&lookup->index, hull) || !add_hit(&lookup->boxes, i, (int64_t)box))
                return false;
        }
    }
    return redist_index_build(&lookup->index);
}

static inline const unsigned char *place_of(const struct redist_lookup *lookup, uint32_t number, size_t *note)
{
    *note = redist_last_not_after(lookup->firsts, sizeof *lookup->firsts, lookup->note_count, number);
    return lookup->notes[*note].loose + (size_t)(number - lookup->firsts[*note]) * lookup->round->loose_size;
}

static inline struct redist_loose loose_at(const struct redist_lookup *lookup, uint32_t number, size_t *note)
{
    return redist_loose_get(place_of(lookup, number, note), lookup->round->loose_size);
}

/* Where the search for an address begins. NULL for one that none can have. */
static inline uint32_t *first_slot(const struct redist_lookup *lookup, int64_t address)
{
    const size_t at = (size_t)address - (size_t)lookup->lowest;
    if (!lookup->is_hashed)
        return at < lookup->slot_count ? &lookup->slots[at] : NULL;
    return &lookup->slots[(at ^ at >> 29) * UINT64_C(0x9e3779b97f4a7c15) >>
                          (65 - redist_bits(lookup->slot_count))];
}

static inline uint32_t *slot_of(const struct redist_lookup *lookup, int64_t address)
{
    uint32_t *slot = first_slot(lookup, address);
    size_t note;
    while (lookup->is_hashed && *slot && loose_at(lookup, *slot, &note).address != address)
        slot = slot + 1 < lookup->slots + lookup->slot_count ? slot + 1 : lookup->slots;
    return slot;
}

static inline const uint32_t *slot_for(const struct redist_lookup *lookup, const struct redist_posted *note,
                                       size_t k)
{
    const size_t size = lookup->round->loose_size;
    return k < note->sizes.loose ? first_slot(lookup, redist_loose_get(note->loose + k * size, size).address)
                                 : NULL;
}

void redist_lookup_ahead(const struct redist_lookup *lookup, const struct redist_posted *note, size_t k)
{
    if (!lookup->slots)
        return;
    const uint32_t *near = slot_for(lookup, note, k + AHEAD);
    size_t ignored;
    __builtin_prefetch(slot_for(lookup, note, k + AHEAD + AHEAD));
    if (near && *near)
        __builtin_prefetch(place_of(lookup, *near, &ignored));
}

static bool make_slots(struct redist_lookup *lookup, enum redist_role role, int64_t *total)
{
    const size_t size = lookup->round->loose_size;
    struct redist_bounds hull = REDIST_NO_BOUNDS;
    lookup->firsts = malloc((lookup->note_count + 1) * sizeof *lookup->firsts);
    *total = 0;
    for (size_t i = 0; lookup->firsts && i < lookup->note_count; i++) {
        const struct redist_posted *note = &lookup->notes[i];
        lookup->firsts[i] = *total + 1;
        for (size_t k = 0; note->role == role && k < note->sizes.loose; k++, ++*total) {
            const int64_t address = redist_loose_get(note->loose + k * size, size).address;
            redist_widen(&hull, (struct redist_bounds){address, address});
        }
    }
    if (*total == 0 || *total >= UINT32_MAX)
        return lookup->firsts && *total == 0;
    const size_t span = (size_t)hull.upper - (size_t)hull.lower;
    lookup->lowest = hull.lower;
    lookup->is_hashed = span / DENSE >= (size_t)*total;
    lookup->slot_count =
        lookup->is_hashed ? (size_t)1 << redist_bits((uint64_t)(*total + *total / 2)) : span + 1;
    lookup->slots = calloc(lookup->slot_count, sizeof *lookup->slots);
    redist_prepare_pages(lookup->slots, lookup->slot_count * sizeof *lookup->slots);
    return lookup->slots != NULL;
}

/* From the last to the first, so that each chain ascends. */
bool redist_lookup_add_loose(struct redist_lookup *lookup, enum redist_role role)
{
    const size_t size = lookup->round->loose_size;
    int64_t total;
    if (!make_slots(lookup, role, &total))
        return false;
    for (size_t i = lookup->note_count; i-- > 0;) {
        const struct redist_posted *note = &lookup->notes[i];
        for (size_t k = note->role == role ? note->sizes.loose : 0; k-- > 0;) {
            const uint32_t number = (uint32_t)((size_t)lookup->firsts[i] + k);
            uint32_t *slot = slot_of(lookup, redist_loose_get(note->loose + k * size, size).address);
            __builtin_prefetch(slot_for(lookup, note, k - AHEAD - AHEAD));
            if (*slot && !lookup->next && !(lookup->next = calloc((size_t)total + 1, sizeof *lookup->next)))
                return false;
            if (*slot)
                lookup->next[number] = *slot;
            *slot = number;
        }
    }
    return true;
}

/* Adds each position at which a box has the indices from `dim` down, and `position` in the later ones. An
 * axis may have an index more than once. */
static bool add_positions(const struct redist_lookup *lookup, struct redist_hit box, const int64_t indices[],
                          int32_t dim, int64_t position, struct redist_hits *hits)
{
    const struct redist_posted *note = &lookup->notes[box.note];
    for (; dim >= lookup->round->keyed.first; dim--) {
        const struct redist_line line = redist_posted_line(note, box.at, dim);
        position *= note->holding.lengths[dim];
        for (size_t i = 0; line.axis && i < line.axis->slice_count; i++) {
            const struct redist_slice *slice = &line.axis->slices[i];
            if (indices[dim] < slice->first || indices[dim] > slice->last ||
                (indices[dim] - slice->first) % slice->period >= slice->block)
                continue;
            const int64_t along =
                slice->position + slice->direction * redist_slice_below(slice, indices[dim]);
            if (!add_positions(lookup, box, indices, dim - 1, position + along, hits))
                return false;
        }
        if (line.axis)
            return true;
        position += line.range.position + indices[dim] - line.range.first;
    }
    return add_hit(hits, box.note, position);
}

static bool add_from_boxes(struct redist_lookup *lookup, int64_t address, struct redist_hits *hits)
{
    const struct redist_dims keyed = lookup->round->keyed;
    int64_t indices[REDIST_MAX_DIMS];
    struct redist_bounds point[REDIST_MAX_DIMS];
    redist_round_indices(lookup->round, address, indices);
    for (int32_t dim = keyed.first; dim < keyed.end; dim++)
        point[dim] = (struct redist_bounds){indices[dim], indices[dim]};
    bool has_room = redist_index_find(&lookup->index, point, keyed, &lookup->found);
    for (size_t i = 0; has_room && i < lookup->found.count; i++)
        has_room = add_positions(lookup, lookup->boxes.each[lookup->found.numbers[i]], indices, keyed.end - 1,
                                 0, hits);
    return has_room;
}

bool redist_lookup_address(struct redist_lookup *lookup, int64_t address, struct redist_hits *hits)
{
    const uint32_t *slot = lookup->slots ? slot_of(lookup, address) : NULL;
    hits->count = 0;
    for (uint32_t number = slot ? *slot : 0; number; number = lookup->next ? lookup->next[number] : 0) {
        size_t note;
        const int64_t position = loose_at(lookup, number, &note).position;
        if (!add_hit(hits, note, position))
            return false;
    }
    return lookup->boxes.count == 0 || add_from_boxes(lookup, address, hits);
}

bool redist_lookup_reach(struct redist_lookup *lookup, int64_t address, int64_t *reach)
{
    const struct redist_dims keyed = lookup->round->keyed;
    int64_t indices[REDIST_MAX_DIMS];
    struct redist_bounds row[REDIST_MAX_DIMS];
    *reach = 1;
    if (lookup->slots)
        return true;
    redist_round_indices(lookup->round, address, indices);
    for (int32_t dim = keyed.first; dim < keyed.end; dim++)
        row[dim] = (struct redist_bounds){indices[dim], indices[dim]};
    const int64_t index = indices[keyed.first];
    int64_t last = row[keyed.first].upper =
        redist_min(lookup->round->bounds[keyed.first].upper, index + FARTHEST);
    if (!redist_index_find(&lookup->index, row, keyed, &lookup->found))
        return false;
    for (size_t i = 0; i < lookup->found.count; i++) {
        const struct redist_hit box = lookup->boxes.each[lookup->found.numbers[i]];
        const struct redist_line line = redist_posted_line(&lookup->notes[box.note], box.at, keyed.first);
        const struct redist_bounds hull = redist_line_hull(&line);
        last = redist_min(last, hull.lower > index ? hull.lower - 1 : line.axis ? index : hull.upper);
    }
    *reach = last - index + 1;
    return true;
}

static int compare_numbers(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool redist_lookup_box(struct redist_lookup *lookup, const struct redist_posted *note, size_t box,
                       struct redist_hits *hits)
{
    struct redist_bounds hull[REDIST_MAX_DIMS];
    struct redist_found *found = &lookup->found;
    find_hull(note, box, hull);
    hits->count = 0;
    bool has_room =
        redist_index_find(&lookup->index, hull, (struct redist_dims){0, lookup->round->dims}, found);
    if (found->count > 1)
        qsort(found->numbers, found->count, sizeof *found->numbers, compare_numbers);
    for (size_t i = 0; has_room && i < found->count; i++)
        has_room = add_hit(hits, lookup->boxes.each[found->numbers[i]].note,
                           lookup->boxes.each[found->numbers[i]].at);
    return has_room;
}

void redist_lookup_clear(struct redist_lookup *lookup)
{
    redist_index_clear(&lookup->index);
    free(lookup->boxes.each);
    free(lookup->found.numbers);
    free(lookup->firsts);
    free(lookup->slots);
    free(lookup->next);
    *lookup = (struct redist_lookup){0};
}
