/* Notes: what ranks tell the directory, and what it answers.
 *
 * A rank sends a note to each callee rank whose tiles it has anything in, and gets one answer for each. A
 * note has, in this order: loose elements, links, boxes with their numbers, a header with the holding's
 * lengths and lines, and the sizes of those four. Nothing here does I/O: the notes are only handed over. */
#ifndef REDISTRIB_DIRECTORY_NOTE_H
#define REDISTRIB_DIRECTORY_NOTE_H

#include "redistrib/plan/holding.h"
#include "sidl/runtime/base/buffer.h"

struct redist_note {
    int32_t rank; /* that it goes to, or has come from */
    bool callee;
    struct sidl_buffer bytes;
};

/* All zeros is empty. */
struct redist_mail {
    struct redist_note *notes;
    size_t count, capacity;
};

/* An empty note, which lasts until the next is added. NULL if memory ran out. */
struct redist_note *redist_mail_add(struct redist_mail *mail, bool callee, int32_t rank);
/* Callers first, and then by rank, so that nothing depends on the order in which they came. */
void redist_mail_sort(struct redist_mail *mail);
size_t redist_mail_size(const struct redist_mail *mail);
void redist_mail_clear(struct redist_mail *mail);

/* One round of notes and answers. With weights, the first brings the links to their targets. */
struct redist_round {
    const struct redist_terms *terms;
    bool is_for_links;
    int32_t dims;
    struct redist_dims keyed;
    const struct redist_tiling *tiles;
    const struct redist_bounds *bounds;
    int64_t extents[REDIST_MAX_DIMS];
    size_t loose_size; /* a position of 4 bytes, and an address of 4 or 8 */
};

struct redist_round redist_round_of(const struct redist_terms *terms, int32_t number);

/* The global indices at an address, in the keyed dimensions. */
static inline void redist_round_indices(const struct redist_round *round, int64_t address, int64_t indices[])
{
    const int32_t last = round->keyed.end - 1;
    for (int32_t dim = round->keyed.first; dim < last; address /= round->extents[dim++])
        indices[dim] = round->bounds[dim].lower + address % round->extents[dim];
    indices[last] = round->bounds[last].lower + address;
}

/* The callee rank that has the tile of an element, by those dimensions alone. */
static inline int32_t redist_round_rank(const struct redist_round *round, struct redist_dims dims,
                                        const int64_t indices[])
{
    int64_t rank = 0;
    for (int32_t dim = dims.first; dim < dims.end; dim++)
        if (round->tiles[dim].across > 1)
            rank += redist_tile_of(&round->tiles[dim], indices[dim] - round->bounds[dim].lower) *
                    round->tiles[dim].apart;
    return (int32_t)rank;
}

static inline void redist_loose_put(unsigned char *to, size_t size, struct redist_loose loose)
{
    const uint32_t narrow[] = {(uint32_t)loose.position, (uint32_t)loose.address};
    memcpy(to, narrow, sizeof narrow);
    if (size > sizeof narrow)
        memcpy(to + sizeof *narrow, &loose.address, sizeof loose.address);
}

static inline struct redist_loose redist_loose_get(const unsigned char *from, size_t size)
{
    uint32_t narrow[2];
    memcpy(narrow, from, sizeof narrow);
    struct redist_loose loose = {narrow[1], narrow[0]};
    if (size > sizeof narrow)
        memcpy(&loose.address, from + sizeof *narrow, sizeof loose.address);
    return loose;
}

/* The end of a note. The loose elements are padded to 8 bytes. */
struct redist_note_sizes {
    uint64_t loose, links, boxes; /* counts */
    uint64_t header;              /* bytes; 0 if its rank holds nothing here */
};

void redist_header_put(struct sidl_buffer *to, const struct redist_holding *holding);
/* Reads a holding without its boxes. It owns its axes, and must be cleared in any case. */
bool redist_header_get(struct sidl_reader from, const struct redist_round *round, enum redist_role role,
                       struct redist_holding *holding, struct redist_error *error);
void redist_header_clear(struct redist_holding *holding);
/* Whether a box that a peer sent lies within the bounds, and within the array that its header describes. */
bool redist_box_is_sound(const struct redist_round *round, const struct redist_holding *holding,
                         const struct redist_extent box[]);

/* A note as it is read, in place. */
struct redist_posted {
    int32_t rank;
    enum redist_role role;
    struct redist_note_sizes sizes;
    const unsigned char *loose;
    const struct redist_link *links;
    const int64_t *boxes; /* each is its number, and its extents */
    struct sidl_reader header;
    struct redist_holding holding;
};

/* It refuses any index or address outside the bounds. Its holding must be cleared in any case. */
bool redist_note_read(const struct redist_round *round, const struct redist_note *note,
                      struct redist_posted *posted, struct redist_error *error);

static inline const int64_t *redist_posted_box(const struct redist_posted *posted, size_t index)
{
    return posted->boxes + index * (1 + 3 * (size_t)posted->holding.boxes.dims);
}

static inline const struct redist_extent *redist_posted_extents(const struct redist_posted *posted,
                                                                size_t index)
{
    return (const struct redist_extent *)(const void *)(redist_posted_box(posted, index) + 1);
}

static inline struct redist_line redist_posted_line(const struct redist_posted *posted, size_t index,
                                                    int32_t dim)
{
    return redist_holding_line(&posted->holding, redist_posted_extents(posted, index), dim);
}

/* Says that a peer's bytes make no sense, and is false. */
bool redist_damaged(struct redist_error *error);

#endif
