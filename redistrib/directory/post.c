/* Deals a rank's loose elements, links and boxes to the callee ranks whose tiles they lie in. */
#include "redistrib/directory/post.h"

#include <stdlib.h>

/* Numbers of callee ranks, or what some dimensions add to one. */
struct ranks {
    int32_t *each;
    size_t count, capacity;
};

struct posting {
    struct redist_loose_sink sink;
    const struct redist_round *round;
    const struct redist_holding *holding;
    struct redist_mail *notes;
    struct redist_roll roll; /* numbers the notes */
    struct redist_note_sizes *sizes;
    size_t capacity;
    struct ranks across_lines; /* by the dimensions outside the holding's group, once they are known */
};

static int32_t add_note(struct posting *posting, int32_t number, int32_t rank)
{
    if (number < 0 ||
        !redist_reserve(&posting->sizes, &posting->capacity, (size_t)number + 1, sizeof *posting->sizes) ||
        !redist_mail_add(posting->notes, true, rank))
        return -1;
    posting->sizes[number] = (struct redist_note_sizes){0};
    return number;
}

/* The number of the note to that rank; -1 if memory ran out. */
static inline int32_t note_to(struct posting *posting, int32_t rank)
{
    const int32_t number = redist_roll_number(&posting->roll, rank);
    return (size_t)number < posting->notes->count ? number : add_note(posting, number, rank);
}

static bool start_ranks(struct ranks *ranks, const int32_t first[], size_t count)
{
    ranks->count = count;
    return redist_reserve(&ranks->each, &ranks->capacity, count + 1, sizeof *first) &&
           memcpy(ranks->each, first, count * sizeof *first);
}

/* Makes each of the ranks one for each tile that the line has indices in. */
static bool spread_along(struct ranks *ranks, const struct redist_round *round,
                         const struct redist_line *line, int32_t dim)
{
    if (round->tiles[dim].across == 1)
        return true;
    struct redist_roll tiles = {0};
    const size_t count = ranks->count;
    const bool has_room =
        redist_line_reach(line, round->bounds[dim], &round->tiles[dim], NULL, &tiles) &&
        redist_reserve(&ranks->each, &ranks->capacity, count * (tiles.count + 1), sizeof(int32_t));
    for (size_t slot = 0; has_room && slot < tiles.capacity; slot++)
        for (size_t i = 0; tiles.slots[slot].rank && i < count; i++)
            ranks->each[ranks->count++] =
                ranks->each[i] + (tiles.slots[slot].rank - 1) * (int32_t)round->tiles[dim].apart;
    if (has_room)
        memmove(ranks->each, ranks->each + count, (ranks->count -= count) * sizeof *ranks->each);
    free(tiles.slots);
    return has_room;
}

static bool find_across_lines(struct posting *posting)
{
    const struct redist_holding *holding = posting->holding;
    if (posting->across_lines.each)
        return true;
    bool has_room = start_ranks(&posting->across_lines, &(int32_t){0}, 1);
    for (int32_t dim = 0; has_room && dim < holding->dims; dim++)
        has_room = redist_among(holding->group, dim) ||
                   spread_along(&posting->across_lines, posting->round, &holding->lines[dim], dim);
    return has_room;
}

static inline int32_t rank_at(const struct redist_round *round, int64_t address)
{
    int64_t indices[REDIST_MAX_DIMS];
    redist_round_indices(round, address, indices);
    return redist_round_rank(round, round->keyed, indices);
}

/* Most lists have one keyed dimension, for which the loop is made apart. */
static void find_ranks(const struct redist_round *round, const struct redist_loose loose[], size_t count,
                       int32_t ranks[])
{
    const struct redist_tiling tiling = round->tiles[round->keyed.first];
    if (round->keyed.end - round->keyed.first == 1)
        for (size_t k = 0; k < count; k++)
            ranks[k] = (int32_t)(redist_tile_of(&tiling, loose[k].address) * tiling.apart);
    else
        for (size_t k = 0; k < count; k++)
            ranks[k] = rank_at(round, loose[k].address);
}

static bool post_loose(struct redist_loose_sink *sink, const struct redist_loose loose[], size_t count)
{
    struct posting *posting = (struct posting *)sink;
    const size_t size = posting->round->loose_size;
    int32_t ranks[REDIST_LOOSE_BATCH];
    if (!find_across_lines(posting))
        return false;
    find_ranks(posting->round, loose, count, ranks);
    for (size_t i = 0; i < posting->across_lines.count; i++) {
        const int32_t across = posting->across_lines.each[i];
        for (size_t k = 0; k < count; k++) {
            const int32_t number = note_to(posting, ranks[k] + across);
            unsigned char *to =
                number < 0 ? NULL : sidl_buffer_extend(&posting->notes->notes[number].bytes, size);
            if (!to)
                return false;
            redist_loose_put(to, size, loose[k]);
        }
    }
    return true;
}

static void end_loose(struct posting *posting)
{
    for (size_t i = 0; i < posting->notes->count; i++) {
        struct sidl_buffer *bytes = &posting->notes->notes[i].bytes;
        posting->sizes[i].loose = bytes->size / posting->round->loose_size;
        sidl_put(bytes, &(uint64_t){0}, -bytes->size % sizeof(uint64_t));
    }
}

/* The addresses around one that lie in its tile without a break. */
static struct redist_bounds tile_around(const struct redist_round *round, int64_t address)
{
    int64_t stride = 1;
    for (int32_t dim = round->keyed.first; dim < round->keyed.end; stride *= round->extents[dim++]) {
        if (round->tiles[dim].across == 1)
            continue;
        const int64_t distance = address / stride % round->extents[dim];
        const int64_t within = distance % round->tiles[dim].size;
        const int64_t first = (address / stride - within) * stride;
        const int64_t length = redist_min(round->tiles[dim].size, round->extents[dim] - (distance - within));
        return (struct redist_bounds){first, first + length * stride - 1};
    }
    return (struct redist_bounds){0, stride - 1};
}

static bool post_links(struct posting *posting, struct redist_links *links)
{
    for (size_t from = 0, end = 0; from < links->count; from = end) {
        const struct redist_bounds tile = tile_around(posting->round, links->each[end++].target);
        if (tile.lower <= links->first_target && tile.upper >= links->last_target)
            end = links->count;
        while (end < links->count && links->each[end].target >= tile.lower &&
               links->each[end].target <= tile.upper)
            end++;
        const int32_t number = note_to(posting, rank_at(posting->round, links->each[from].target));
        if (number < 0 ||
            !redist_loan_add(&posting->notes->notes[number].loan, links, &links->each[from], end - from))
            return false;
        posting->sizes[number].links += end - from;
    }
    return true;
}

static bool post_box(struct posting *posting, size_t box_number, struct ranks *ranks)
{
    const struct redist_holding *holding = posting->holding;
    const struct redist_extent *box = redist_holding_box(holding, box_number);
    if (!find_across_lines(posting) ||
        !start_ranks(ranks, posting->across_lines.each, posting->across_lines.count))
        return false;
    for (int32_t dim = holding->group.first; dim < holding->group.end; dim++)
        if (!spread_along(ranks, posting->round,
                          &(struct redist_line){.range = box[dim - holding->group.first]}, dim))
            return false;
    for (size_t i = 0; i < ranks->count; i++) {
        const int32_t number = note_to(posting, ranks->each[i]);
        if (number < 0)
            return false;
        posting->sizes[number].boxes++;
        sidl_put_u64(&posting->notes->notes[number].bytes, box_number);
        sidl_put(&posting->notes->notes[number].bytes, box, (size_t)holding->boxes.dims * sizeof *box);
    }
    return true;
}

static bool end_notes(struct posting *posting)
{
    struct sidl_buffer header = {0};
    redist_header_put(&header, posting->holding);
    bool has_room = !header.failed;
    for (size_t i = 0; i < posting->notes->count; i++) {
        struct sidl_buffer *bytes = &posting->notes->notes[i].bytes;
        struct redist_note_sizes *sizes = &posting->sizes[i];
        sizes->header = sizes->loose || sizes->boxes ? header.size : 0;
        sidl_put(bytes, header.data, sizes->header);
        sidl_put(bytes, sizes, sizeof *sizes);
        has_room &= !bytes->failed;
    }
    sidl_buffer_free(&header);
    return has_room;
}

bool redist_post(const struct redist_round *round, const struct redist_share *share,
                 struct redist_links *links, struct redist_holding *holding, struct redist_mail *notes)
{
    struct posting posting = {{post_loose}, round, holding, .notes = notes};
    const struct redist_keying keying = {round->keyed, round->terms->most_entries};
    struct ranks ranks = {0};
    *holding = (struct redist_holding){0};
    bool has_room = !share || redist_holding_make(holding, share, keying, &posting.sink);
    if (has_room)
        end_loose(&posting);
    has_room = has_room && (!links || post_links(&posting, links));
    for (size_t i = 0; has_room && i < holding->boxes.count; i++)
        has_room = post_box(&posting, i, &ranks);
    has_room = has_room && end_notes(&posting);
    free(ranks.each);
    free(posting.across_lines.each);
    free(posting.sizes);
    free(posting.roll.slots);
    return has_room;
}
