/* The inside of a plan. A piece is some blocks, and a block is the product of one track for each dimension.
 */
#ifndef REDISTRIB_PLAN_PIECE_H
#define REDISTRIB_PLAN_PIECE_H

#include "redistrib/plan/plan.h"
#include "redistrib/plan/selection.h"

/* `count` positions along one dimension: those of the selection or, without one, from `position` on. */
struct redist_track {
    const struct redist_selection *selection;
    int64_t position, count;
};

/* Writes `count` of its positions, from number `from` on. */
static inline void redist_track_expand(const struct redist_track *track, int64_t from, int64_t count,
                                       int64_t positions[])
{
    if (track->selection)
        redist_selection_expand(track->selection, from, count, 1, positions);
    else
        for (int64_t k = 0; k < count; k++)
            positions[k] = track->position + from + k;
}

struct redist_block {
    int64_t before, elements;
    /* These dimensions count as one, the first fastest. It has the first one's track, and the others have the
     * position 0. */
    struct redist_dims fold;
};

struct redist_piece {
    const struct redist_plan *plan;
    const int64_t *lengths; /* of the array that it lies in */
    int32_t peer;
    int64_t elements;
    size_t first_block, block_count;
    size_t first_repeat, repeat_count;
};

/* One offer of an element that a receiver's piece has several times, and perhaps not in the giver's order. A
 * piece's repeats ascend by their elements, and then by their origins. */
struct redist_repeat {
    uint64_t element, origin; /* in the receiver's array and in the giver's, the first dimension fastest */
    uint64_t packed[2];       /* its number in the piece, by the order that this is packed in */
};

/* A receiver's share of the weights: a row for each local position in the weighted dimensions. A column is a
 * position of the staging array there. Each row's columns ascend by their addresses. */
struct redist_matrix {
    struct redist_dims dims;
    int64_t rows;
    uint32_t *starts; /* of each row's links, and their end */
    uint32_t *columns;
    double *weights;
    bool renormalizes;
    /* A byte for each element, the first dimension fastest; NULL if all would be set. */
    unsigned char *offered; /* of the staging array */
    unsigned char *written; /* of the receiver's own */
};

struct redist_plan {
    atomic_size_t references;
    uint64_t key;
    int32_t dims;
    int64_t lengths[REDIST_MAX_DIMS]; /* of the local array, or of the staging array */
    struct redist_shape shape;
    struct redist_piece *pieces;
    struct redist_block *blocks;
    struct redist_track *tracks; /* of each block */
    struct redist_selection **selections;
    size_t piece_count, piece_capacity, block_count, block_capacity, track_capacity;
    size_t selection_count, selection_capacity;
    struct redist_routes *routes; /* that its selections borrow from */
    enum redist_combination combination;
    bool combines, sends_all;

    /* A receiver's: */
    struct redist_piece blanks; /* all elements that nothing fills */
    struct redist_piece gaps;   /* those of them that are wanted, if they have a fill value */
    double fill;
    struct redist_repeat *repeats;
    size_t repeat_count, repeat_capacity;
    struct redist_matrix *matrix; /* or NULL */
};

/* Those that give a pointer or a truth value are NULL or false if memory ran out. */

/* With no pieces. */
struct redist_plan *redist_plan_create(int32_t dims);
/* A new, empty one that the plan owns. */
struct redist_selection *redist_plan_add_selection(struct redist_plan *plan);
/* The track of the selection that was added last, which is dropped if the track can do without it. */
bool redist_plan_end_selection(struct redist_plan *plan, struct redist_track *track);
/* Adds a block, unless it is empty, to a piece that is new or had the block before. */
bool redist_piece_add_block(struct redist_plan *plan, struct redist_piece *piece,
                            const struct redist_track tracks[], struct redist_dims fold,
                            struct redist_error *error);
/* Adds a piece, unless it is empty. */
bool redist_plan_add_piece(struct redist_plan *plan, const struct redist_piece *piece);

static inline struct redist_piece redist_piece_for(const struct redist_plan *plan, int32_t peer)
{
    return (struct redist_piece){plan, plan->lengths, .peer = peer};
}

static inline const struct redist_block *redist_piece_block(const struct redist_piece *piece, size_t number)
{
    return &piece->plan->blocks[piece->first_block + number];
}

static inline const struct redist_track *redist_piece_tracks(const struct redist_piece *piece, size_t number)
{
    return &piece->plan->tracks[(piece->first_block + number) * (size_t)piece->plan->dims];
}

/* The offset of a position that counts through several dimensions. */
static inline int64_t redist_unfold(const int64_t lengths[], struct redist_dims fold, const int64_t strides[],
                                    int64_t position)
{
    int64_t offset = 0;
    for (int32_t dim = fold.first; dim < fold.end - 1; position /= lengths[dim++])
        offset += position % lengths[dim] * strides[dim];
    return offset + position * strides[fold.end - 1];
}

/* Whether those offsets are just multiples of one stride, which it then gives. */
bool redist_is_flat(const int64_t lengths[], struct redist_dims fold, const int64_t strides[],
                    int64_t *stride);

#endif
