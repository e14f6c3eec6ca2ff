/* Keeps notes, and writes and reads their headers. */
#include "redistrib/directory/note.h"

#include <stdlib.h>

size_t redist_note_peek(const struct redist_note *note, size_t offset, const void **at)
{
    const struct redist_loan *loan = &note->loan;
    const size_t size = sizeof(struct redist_link);
    if (offset >= loan->links * size) {
        *at = note->bytes.data + (offset - loan->links * size);
        return redist_note_size(note) - offset;
    }
    const size_t number = redist_last_not_after(&loan->stretches->before, sizeof *loan->stretches,
                                                loan->count, (int64_t)(offset / size));
    offset -= (size_t)loan->stretches[number].before * size;
    *at = (const char *)loan->stretches[number].first + offset;
    return redist_stretch_length(loan, number) * size - offset;
}

bool redist_note_lend(struct redist_note *note, uint64_t links, struct redist_error *error)
{
    const size_t size = links * sizeof(struct redist_link);
    if (note->loan.links == links)
        return true;
    if (note->loan.links > 0 || links > note->bytes.size / sizeof(struct redist_link))
        return redist_damaged(error);
    struct sidl_buffer rest = {0};
    sidl_put(&rest, note->bytes.data + size, note->bytes.size - size);
    struct redist_links *owner = rest.failed ? NULL : redist_links_adopt((void *)note->bytes.data);
    if (!owner) {
        sidl_buffer_free(&rest);
        return redist_no_memory(error);
    }
    note->bytes = rest;
    const bool has_room = redist_loan_add(&note->loan, owner, owner->each, links);
    redist_links_release(owner);
    return has_room || redist_no_memory(error);
}

void redist_note_move(struct redist_note *from, struct redist_note *to)
{
    to->loan = from->loan;
    to->bytes = from->bytes;
    *from = (struct redist_note){from->rank, .callee = from->callee};
}

void redist_note_empty(struct redist_note *note)
{
    redist_loan_clear(&note->loan);
    sidl_buffer_free(&note->bytes);
}

struct redist_note *redist_mail_add(struct redist_mail *mail, bool callee, int32_t rank)
{
    if (!redist_reserve(&mail->notes, &mail->capacity, mail->count + 1, sizeof *mail->notes))
        return NULL;
    mail->notes[mail->count] = (struct redist_note){rank, .callee = callee};
    return &mail->notes[mail->count++];
}

static int compare_notes(const void *left, const void *right)
{
    const struct redist_note *a = left;
    const struct redist_note *b = right;
    return a->callee != b->callee ? a->callee - b->callee : a->rank - b->rank;
}

void redist_mail_sort(struct redist_mail *mail)
{
    if (mail->count > 1)
        qsort(mail->notes, mail->count, sizeof *mail->notes, compare_notes);
}

size_t redist_mail_size(const struct redist_mail *mail)
{
    size_t size = 0;
    for (size_t i = 0; i < mail->count; i++)
        size += redist_note_size(&mail->notes[i]);
    return size;
}

void redist_mail_clear(struct redist_mail *mail)
{
    for (size_t i = 0; i < mail->count; i++)
        redist_note_empty(&mail->notes[i]);
    free(mail->notes);
    *mail = (struct redist_mail){0};
}

struct redist_round redist_round_of(const struct redist_terms *terms, int32_t number)
{
    const bool is_for_links = number == 0 && redist_has_dims(terms->weighted);
    struct redist_round round = {terms,
                                 is_for_links,
                                 (int32_t)terms->dims,
                                 is_for_links ? terms->weighted : terms->keyed,
                                 is_for_links ? terms->target_tiles : terms->tiles,
                                 .bounds =
                                     terms->frames[is_for_links ? REDIST_RECEIVER : REDIST_GIVER].bounds};
    for (int32_t dim = 0; dim < round.dims; dim++)
        round.extents[dim] = redist_extent_of(round.bounds[dim]);
    const bool is_narrow = redist_volume(round.extents, round.keyed) <= (int64_t)UINT32_MAX + 1;
    round.loose_size = sizeof(uint32_t) + (is_narrow ? sizeof(uint32_t) : sizeof(int64_t));
    return round;
}

bool redist_damaged(struct redist_error *error)
{
    return redist_refuse(error,
                         "a peer sent a malformed part. Check that both sides use the same version of prmi.");
}

enum { FIRST, COUNT, BLOCK, PERIOD, USE, SPAN_FIELDS };

static void put_line(struct sidl_buffer *to, const struct redist_line *line)
{
    const struct redist_list *list = line->axis ? &line->axis->list : NULL;
    sidl_put_u64(to, list ? list->span_count : 0);
    if (!list)
        sidl_put(to, &line->range, sizeof line->range);
    for (size_t i = 0; list && i < list->span_count; i++) {
        const struct redist_span *span = &list->spans[i];
        const int64_t fields[SPAN_FIELDS] = {span->first, span->count, span->block, span->period, span->use};
        sidl_put(to, fields, sizeof fields);
        if (!span->block)
            sidl_put(to, list->indices + span->first, (size_t)span->count * sizeof *list->indices);
    }
}

void redist_header_put(struct sidl_buffer *to, const struct redist_holding *holding)
{
    sidl_put(to, &holding->group, sizeof holding->group);
    sidl_put(to, holding->lengths, (size_t)holding->dims * sizeof *holding->lengths);
    for (int32_t dim = 0; dim < holding->dims; dim++)
        if (!redist_among(holding->group, dim))
            put_line(to, &holding->lines[dim]);
}

static bool is_regular(const struct redist_span *span)
{
    if (span->block < 1 || span->period == 0 || (span->block > 1 && span->period < span->block))
        return false;
    int64_t last;
    return !__builtin_mul_overflow((span->count - 1) / span->block, span->period, &last) &&
           !__builtin_add_overflow(last, (span->count - 1) % span->block, &last) &&
           !__builtin_add_overflow(last, span->first, &last) &&
           redist_are_bounds(redist_min(span->first, last), redist_max(span->first, last));
}

static bool is_within(const struct redist_list *list, const struct redist_span *span,
                      struct redist_bounds bounds)
{
    struct redist_bounds hull = bounds;
    redist_span_widen(list, span, &hull);
    return hull.lower == bounds.lower && hull.upper == bounds.upper;
}

static bool get_listed(struct sidl_reader *from, struct redist_span span, struct redist_bounds bounds,
                       struct redist_list *list, struct redist_error *error)
{
    const size_t size = (size_t)span.count * sizeof(int64_t);
    const void *bytes = sidl_take(from, size);
    if (!bytes)
        return redist_damaged(error);
    struct redist_list listed = {.indices = malloc(size)};
    if (!listed.indices)
        return redist_no_memory(error);
    memcpy(listed.indices, bytes, size);
    span.first = 0;
    const bool is_done = (is_within(&listed, &span, bounds) || redist_damaged(error)) &&
                         (redist_list_add_from(list, &listed, &span) || redist_no_memory(error));
    redist_list_clear(&listed);
    return is_done;
}

static bool get_span(struct sidl_reader *from, struct redist_bounds bounds, struct redist_list *list,
                     struct redist_error *error)
{
    int64_t field[SPAN_FIELDS];
    sidl_get(from, field, sizeof field);
    struct redist_span span = {
        field[FIRST], field[COUNT], field[BLOCK], field[PERIOD], 0, (enum redist_use)field[USE]};
    if ((uint64_t)field[USE] > REDIST_HOLE || span.count < 1 || span.count > REDIST_MAX_LENGTH - list->length)
        return redist_damaged(error);
    if (span.use == REDIST_HOLE)
        span = redist_range(0, span.count, REDIST_HOLE);
    else if (!span.block)
        return get_listed(from, span, bounds, list, error);
    else if (!is_regular(&span) || !is_within(list, &span, bounds))
        return redist_damaged(error);
    return redist_list_add(list, span) || redist_no_memory(error);
}

static bool is_extent(struct redist_extent extent, struct redist_bounds bounds, int64_t length)
{
    return extent.count > 0 && extent.first >= bounds.lower && extent.first <= bounds.upper &&
           extent.count - 1 <= bounds.upper - extent.first && extent.position >= 0 &&
           extent.count <= length - extent.position;
}

static bool get_line(struct sidl_reader *from, struct redist_bounds bounds, int64_t length,
                     enum redist_role role, struct redist_line *line, struct redist_error *error)
{
    const uint64_t spans = sidl_get_u64(from);
    if (spans == 0) {
        sidl_get(from, &line->range, sizeof line->range);
        return is_extent(line->range, bounds, length) || redist_damaged(error);
    }
    struct redist_axis *axis = line->axis = redist_axis_of_extent((struct redist_extent){0}, 0);
    if (!axis)
        return redist_no_memory(error);
    for (uint64_t i = 0; i < spans; i++)
        if (!get_span(from, bounds, &axis->list, error))
            return false;
    axis->hull = REDIST_NO_BOUNDS;
    for (size_t i = 0; i < axis->list.span_count; i++)
        if (axis->list.spans[i].use <= REDIST_GHOST)
            redist_span_widen(&axis->list, &axis->list.spans[i], &axis->hull);
    return (axis->list.length == length || redist_damaged(error)) &&
           (redist_axis_index(axis, role) || redist_no_memory(error));
}

static bool fits_round(const struct redist_holding *holding, const struct redist_round *round)
{
    const struct redist_dims room =
        redist_has_dims(round->keyed) ? round->keyed : (struct redist_dims){0, round->dims};
    for (int32_t dim = 0; dim < round->dims; dim++)
        if (holding->lengths[dim] < 1 || holding->lengths[dim] > REDIST_MAX_LENGTH)
            return false;
    return holding->group.first >= 0 && holding->group.end >= holding->group.first &&
           redist_dims_within(holding->group, room) &&
           redist_volume(holding->lengths, round->keyed) <= REDIST_MAX_LENGTH;
}

bool redist_header_get(struct sidl_reader from, const struct redist_round *round, enum redist_role role,
                       struct redist_holding *holding, struct redist_error *error)
{
    *holding = (struct redist_holding){.dims = round->dims};
    sidl_get(&from, &holding->group, sizeof holding->group);
    sidl_get(&from, holding->lengths, (size_t)round->dims * sizeof *holding->lengths);
    if (!fits_round(holding, round))
        return redist_damaged(error);
    holding->boxes.dims = holding->group.end - holding->group.first;
    for (int32_t dim = 0; dim < round->dims; dim++)
        if (!redist_among(holding->group, dim) &&
            !get_line(&from, round->bounds[dim], holding->lengths[dim], role, &holding->lines[dim], error))
            return false;
    return !from.failed || redist_damaged(error);
}

bool redist_box_is_sound(const struct redist_round *round, const struct redist_holding *holding,
                         const struct redist_extent box[])
{
    for (int32_t dim = holding->group.first; dim < holding->group.end; dim++)
        if (!is_extent(box[dim - holding->group.first], round->bounds[dim], holding->lengths[dim]))
            return false;
    return true;
}

void redist_header_clear(struct redist_holding *holding)
{
    for (int32_t dim = 0; dim < holding->dims; dim++)
        redist_axis_release(holding->lines[dim].axis);
    *holding = (struct redist_holding){0};
}

/* NULL if there are not that many. */
static const void *take_items(struct sidl_reader *from, uint64_t count, size_t size)
{
    return sidl_take(from, count > from->left / size ? SIZE_MAX : (count * size + 7) / 8 * 8);
}

static bool is_within_bounds(const struct redist_round *round, const struct redist_posted *posted)
{
    const size_t size = round->loose_size;
    const uint64_t addresses =
        redist_has_dims(round->keyed) ? (uint64_t)redist_volume(round->extents, round->keyed) : 0;
    bool is_sound = true;
    for (size_t k = 0; k < posted->sizes.loose; k++)
        is_sound &= (uint64_t)redist_loose_get(posted->loose + k * size, size).address < addresses;
    for (size_t k = 0; k < posted->sizes.boxes; k++)
        is_sound &= redist_box_is_sound(round, &posted->holding, redist_posted_extents(posted, k));
    return is_sound;
}

bool redist_note_read(const struct redist_round *round, struct redist_note *note,
                      struct redist_posted *posted, struct redist_error *error)
{
    const enum redist_role callees = (enum redist_role)round->terms->callee_role;
    struct redist_note_sizes *sizes = &posted->sizes;
    *posted = (struct redist_posted){note->rank, .role = note->callee ? callees : redist_other(callees)};
    if (note->bytes.size < sizeof *sizes)
        return redist_damaged(error);
    memcpy(sizes, note->bytes.data + (note->bytes.size -= sizeof *sizes), sizeof *sizes);
    if (!redist_note_lend(note, sizes->links, error))
        return false;
    struct sidl_reader from = sidl_reader_of(note->bytes.data, note->bytes.size);
    if (sizes->header > from.left || (!sizes->header && (sizes->loose || sizes->boxes)))
        return redist_damaged(error);
    posted->header = from;
    from.left -= sizes->header;
    sidl_take(&posted->header, from.left);
    if (sizes->header && !redist_header_get(posted->header, round, posted->role, &posted->holding, error))
        return false;
    posted->loose = take_items(&from, sizes->loose, round->loose_size);
    posted->links = &note->loan;
    posted->boxes =
        take_items(&from, sizes->boxes,
                   sizeof(int64_t) + (size_t)posted->holding.boxes.dims * sizeof(struct redist_extent));
    return (!from.failed && is_within_bounds(round, posted)) || redist_damaged(error);
}
