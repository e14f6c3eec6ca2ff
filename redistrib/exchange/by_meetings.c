/* Joins all the meetings with one peer into a piece: a block for each pair of boxes, and one for all loose
 * elements. Both ends put them in the same order. */
#include "redistrib/exchange/by_meetings.h"

#include <stdlib.h>

#include "redistrib/directory/meeting.h"
#include "redistrib/exchange/repeats.h"
#include "redistrib/plan/cover.h"
#include "redistrib/plan/match.h"

struct numbered {
    struct redist_meeting meeting;
    size_t number;
};

struct box_pair {
    uint32_t numbers[2]; /* by role */
    const void *extents; /* the peer's, at any alignment */
};

/* One piece while it is made. */
struct joining {
    struct redist_exchange *exchange;
    const struct redist_round *round;
    enum redist_role role;
    const struct numbered *meetings;
    size_t count;
    struct redist_peers *peers;
    const struct redist_holding *theirs;
    /* A receiver may also make the piece as its giver has it, in a plan of its own. */
    enum redist_role viewer;
    struct redist_plan *plan;
    struct redist_piece piece;
    struct redist_track common[REDIST_MAX_DIMS]; /* in the dimensions where neither has a group */
    struct redist_error *error;
};

static bool is_common(const struct joining *joining, int32_t dim)
{
    return !redist_among(joining->exchange->holding.group, dim) && !redist_among(joining->theirs->group, dim);
}

static bool meet(const struct joining *joining, const struct redist_line *own,
                 const struct redist_line *other, struct redist_track *track)
{
    const bool is_own = joining->viewer == joining->role;
    return redist_lines_meet(is_own ? own : other, is_own ? other : own, joining->viewer, joining->plan,
                             track);
}

static bool find_common_tracks(struct joining *joining)
{
    const struct redist_holding *mine = &joining->exchange->holding;
    for (int32_t dim = 0; dim < mine->dims; dim++)
        if (is_common(joining, dim) &&
            !meet(joining, &mine->lines[dim], &joining->theirs->lines[dim], &joining->common[dim]))
            return redist_no_memory(joining->error);
    return true;
}

static bool add_boxes(struct joining *joining, const struct box_pair *pair)
{
    const struct redist_holding *mine = &joining->exchange->holding;
    struct redist_peers *peers = joining->peers;
    struct redist_extent box[REDIST_MAX_DIMS];
    struct redist_track tracks[REDIST_MAX_DIMS];
    const size_t dims = (size_t)mine->dims;
    memcpy(box, pair->extents, (size_t)joining->theirs->boxes.dims * sizeof *box);
    if (pair->numbers[joining->role] >= mine->boxes.count ||
        !redist_box_is_sound(joining->round, joining->theirs, box))
        return redist_damaged(joining->error);
    if (peers->are_boxes && !redist_reserve(&peers->lines, &peers->line_capacity, ++peers->box_count * dims,
                                            sizeof *peers->lines))
        return redist_no_memory(joining->error);
    for (int32_t dim = 0; dim < mine->dims; dim++) {
        const struct redist_line own =
            redist_holding_line(mine, redist_holding_box(mine, pair->numbers[joining->role]), dim);
        const struct redist_line other = redist_holding_line(joining->theirs, box, dim);
        tracks[dim] = joining->common[dim];
        if (peers->are_boxes)
            peers->lines[(peers->box_count - 1) * dims + (size_t)dim] = other;
        if (!is_common(joining, dim) && !meet(joining, &own, &other, &tracks[dim]))
            return redist_no_memory(joining->error);
    }
    return redist_piece_add_block(joining->plan, &joining->piece, tracks, (struct redist_dims){0},
                                  joining->error);
}

static int compare_pairs(const void *left, const void *right)
{
    const uint32_t *a = ((const struct box_pair *)left)->numbers;
    const uint32_t *b = ((const struct box_pair *)right)->numbers;
    const int role = a[0] == b[0];
    return (a[role] > b[role]) - (a[role] < b[role]);
}

static bool add_all_boxes(struct joining *joining)
{
    struct box_pair *pairs = NULL;
    size_t count = 0;
    size_t capacity = 0;
    bool is_done = true;
    for (size_t i = 0; i < joining->count; i++) {
        for (struct sidl_reader boxes = joining->meetings[i].meeting.boxes; is_done && boxes.left > 0;) {
            struct box_pair pair;
            sidl_get(&boxes, pair.numbers, sizeof pair.numbers);
            pair.extents =
                sidl_take(&boxes, (size_t)joining->theirs->boxes.dims * sizeof(struct redist_extent));
            is_done = (!boxes.failed || redist_damaged(joining->error)) &&
                      (redist_reserve(&pairs, &capacity, count + 1, sizeof pair) ||
                       redist_no_memory(joining->error));
            if (is_done)
                pairs[count++] = pair;
        }
    }
    if (count > 1)
        qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (size_t i = 0; is_done && i < count; i++)
        is_done = add_boxes(joining, &pairs[i]);
    free(pairs);
    return is_done;
}

static bool select_loose(struct joining *joining, size_t count, struct redist_track *track)
{
    struct redist_plan *plan = joining->plan;
    const int64_t limit = redist_volume(plan->lengths, joining->exchange->terms->keyed);
    uint64_t *pairs = redist_allocate(count, sizeof *pairs);
    struct redist_selection *selection = pairs ? redist_plan_add_selection(plan) : NULL;
    bool is_done = selection || redist_no_memory(joining->error);
    for (size_t i = 0, filled = 0; is_done && i < joining->count;
         filled += joining->meetings[i++].meeting.pairs)
        is_done =
            redist_meeting_pairs(&joining->meetings[i].meeting, joining->viewer, limit, pairs + filled) ||
            redist_damaged(joining->error);
    is_done = is_done && ((redist_select_pairs(pairs, count, joining->viewer, selection) &&
                           redist_plan_end_selection(plan, track)) ||
                          redist_no_memory(joining->error));
    free(pairs);
    return is_done;
}

static bool add_loose(struct joining *joining)
{
    const struct redist_dims keyed = joining->exchange->terms->keyed;
    struct redist_track tracks[REDIST_MAX_DIMS];
    size_t count = 0;
    for (size_t i = 0; i < joining->count; i++)
        count += joining->meetings[i].meeting.pairs;
    if (count == 0)
        return true;
    if (!redist_has_dims(keyed))
        return redist_damaged(joining->error);
    joining->peers->are_boxes = false;
    for (int32_t dim = 0; dim < joining->theirs->dims; dim++)
        tracks[dim] = redist_among(keyed, dim) ? (struct redist_track){.count = 1} : joining->common[dim];
    return select_loose(joining, count, &tracks[keyed.first]) &&
           redist_piece_add_block(joining->plan, &joining->piece, tracks, keyed, joining->error);
}

static bool add_blocks(struct joining *joining)
{
    joining->piece = redist_piece_for(joining->plan, joining->meetings->meeting.peer);
    return find_common_tracks(joining) && add_all_boxes(joining) && add_loose(joining);
}

/* One pair of boxes has an element twice only if one of the giver's lines has an index twice. */
static bool may_repeat(const struct joining *joining)
{
    const struct redist_piece *piece = &joining->piece;
    if (joining->role == REDIST_GIVER || joining->plan->combination == REDIST_REFUSE ||
        piece->block_count == 0)
        return false;
    bool may = piece->block_count > 1 || redist_has_dims(redist_piece_block(piece, 0)->fold);
    for (int32_t dim = 0; !may && dim < joining->theirs->dims; dim++) {
        const struct redist_axis *axis = joining->theirs->lines[dim].axis;
        int64_t index;
        if (axis && !redist_find_repeat(axis, &may, &index))
            return true;
    }
    return may;
}

static bool order_repeats(struct joining *joining)
{
    struct redist_peers *peers = joining->peers;
    struct redist_plan *plan = joining->plan;
    if (!peers->counts)
        peers->counts = calloc((size_t)redist_volume(plan->lengths, (struct redist_dims){0, plan->dims}), 1);
    if (!peers->counts)
        return redist_no_memory(joining->error);
    if (!redist_find_repeats(&joining->piece, peers->counts))
        return true;
    struct joining given = *joining;
    given.peers = &(struct redist_peers){0};
    given.viewer = REDIST_GIVER;
    given.plan = redist_plan_create(plan->dims);
    if (!given.plan)
        return redist_no_memory(joining->error);
    memcpy(given.plan->lengths, joining->theirs->lengths, sizeof plan->lengths);
    const bool is_done =
        add_blocks(&given) && (redist_list_repeats(plan, &joining->piece, &given.piece, peers->counts) ||
                               redist_no_memory(joining->error));
    redist_plan_release(given.plan);
    return is_done;
}

static bool add_piece(struct joining *joining)
{
    struct redist_peers *peers = joining->peers;
    struct redist_plan *plan = joining->plan;
    const struct redist_meeting *first = &joining->meetings->meeting;
    const enum redist_role other = redist_other(joining->role);
    if (first->peer < 0 || first->peer >= joining->exchange->terms->ranks[other] ||
        !joining->exchange->holding.elements)
        return redist_damaged(joining->error);
    if (!redist_reserve(&peers->headers, &peers->capacity, peers->count + 1, sizeof *peers->headers))
        return redist_no_memory(joining->error);
    struct redist_holding *theirs = &peers->headers[peers->count++];
    joining->theirs = theirs;
    return redist_header_get(first->header, joining->round, other, theirs, joining->error) &&
           add_blocks(joining) && (!may_repeat(joining) || order_repeats(joining)) &&
           (redist_plan_add_piece(plan, &joining->piece) || redist_no_memory(joining->error));
}

static int compare_meetings(const void *left, const void *right)
{
    const struct numbered *a = left;
    const struct numbered *b = right;
    if (a->meeting.peer != b->meeting.peer)
        return a->meeting.peer < b->meeting.peer ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static bool read_meetings(const struct redist_mail *answers, struct numbered **meetings, size_t *count,
                          struct redist_error *error)
{
    size_t capacity = 0;
    for (size_t i = 0; i < answers->count; i++) {
        struct sidl_reader from = sidl_reader_of(answers->notes[i].bytes.data, answers->notes[i].bytes.size);
        for (; from.left > 0; ++*count) {
            if (!redist_reserve(meetings, &capacity, *count + 1, sizeof **meetings))
                return redist_no_memory(error);
            (*meetings)[*count] = (struct numbered){redist_meeting_get(&from), *count};
            if (from.failed)
                return redist_damaged(error);
        }
    }
    if (*count > 1)
        qsort(*meetings, *count, sizeof **meetings, compare_meetings);
    return true;
}

bool redist_plan_by_meetings(struct redist_exchange *exchange, struct redist_mail *answers,
                             struct redist_peers *peers, struct redist_error *error)
{
    const struct redist_round round = redist_round_of(exchange->terms, exchange->round - 1);
    struct numbered *meetings = NULL;
    size_t count = 0;
    bool is_done = read_meetings(answers, &meetings, &count, error);
    peers->are_boxes = !redist_has_dims(exchange->holding.group);
    for (size_t first = 0, end = 0; is_done && first < count; first = end) {
        while (end < count && meetings[end].meeting.peer == meetings[first].meeting.peer)
            end++;
        is_done = add_piece(&(struct joining){exchange, &round, exchange->stand->role, meetings + first,
                                              end - first, peers, .viewer = exchange->stand->role,
                                              exchange->plan, .error = error});
    }
    free(meetings);
    redist_mail_clear(answers);
    return is_done;
}

void redist_peers_clear(struct redist_peers *peers)
{
    for (size_t i = 0; i < peers->count; i++)
        redist_header_clear(&peers->headers[i]);
    free(peers->headers);
    free(peers->lines);
    free(peers->counts);
    *peers = (struct redist_peers){0};
}
