/* Checks one rank's part against its array, and finds the rule of each dimension. */
#include "redistrib/layout/stand.h"

#include <string.h>

static const struct redist_part no_part;

static bool check_shape(const struct redist_member *member, struct redist_error *error)
{
    const struct redist_shape *shape = &member->shape;
    const char *side = redist_side_name(member->callee);
    if (member->dims < 1 || member->dims > REDIST_MAX_DIMS || member->ranks < 1)
        return redist_refuse(error, "an array of %d dimensions cannot lie on %d ranks.", member->dims,
                             member->ranks);
    if (shape->dims && shape->dims != member->dims)
        return redist_refuse(error, "the array of %s rank %d has %d dimensions, and should have %d.", side,
                             member->rank, shape->dims, member->dims);
    for (int32_t dim = 0; dim < shape->dims; dim++)
        if (shape->length[dim] < 0 || shape->length[dim] > REDIST_MAX_LENGTH ||
            !redist_is_index(shape->lower[dim]) || !redist_is_index(shape->lower[dim] + shape->length[dim]))
            return redist_refuse(error, "the bounds of the array of %s rank %d overflow in dimension %d.",
                                 side, member->rank, dim);
    return true;
}

static struct redist_dims group_of(const struct redist_part *part)
{
    return part->cells ? redist_table_dims(part->cells, part->cells_from)
                       : (struct redist_dims){0, part->boxes.dims};
}

static bool check_rule(const struct redist_member *member, const struct redist_part *part, int32_t dim,
                       struct redist_error *error)
{
    const struct redist_rule *rule = &part->rules[dim];
    const char *side = redist_side_name(member->callee);
    const bool is_grouped = redist_among(group_of(part), dim);
    const bool is_used = rule->kind != REDIST_UNSET || is_grouped || redist_among(part->weighted, dim) ||
                         redist_among(redist_table_dims(part->mask, part->mask_from), dim);
    if (rule->flaw != REDIST_SOUND)
        return redist_refuse(error,
                             "the part of %s rank %d has %s in dimension %d. Set that dimension again.", side,
                             member->rank, redist_flaw_name(rule->flaw), dim);
    if (dim >= member->dims && is_used)
        return redist_refuse(error,
                             "the part of %s rank %d sets dimension %d, but the array has %d. Dimensions "
                             "count from 0.",
                             side, member->rank, dim, member->dims);
    if (is_grouped && (rule->kind != REDIST_UNSET || rule->below || rule->above))
        return redist_refuse(
            error,
            "the part of %s rank %d has %s in dimension %d, and also other indices or a halo. "
            "Say it all with %s.",
            side, member->rank, part->cells ? "cells" : "boxes", dim,
            part->cells ? "setPartToCells" : "addBox");
    return true;
}

/* Whether SIDL also tells the caller what it holds. */
static bool has_words(const struct redist_member *member)
{
    for (int32_t dim = 0; dim < member->dims; dim++)
        if (member->like[dim].stand || member->deal[dim] <= REDIST_RECORDS)
            return true;
    return false;
}

static bool check_all_are_set(const struct redist_member *member, const struct redist_part *part,
                              struct redist_error *error)
{
    int32_t set = -1;
    int32_t unset = -1;
    for (int32_t dim = member->dims; dim-- > 0;)
        *(part->rules[dim].kind != REDIST_UNSET ? &set : &unset) = dim;
    if (set < 0 || unset < 0)
        return true;
    return redist_refuse(error,
                         "the part of callee rank %d sets dimension %d but not dimension %d. Set every one; "
                         "setPartToWhole takes all of a dimension.",
                         member->rank, set, unset);
}

static void take_default(struct redist_placement *placement, const struct redist_member *member, int32_t dim)
{
    const int64_t deal = member->otherwise == REDIST_DEALT ? member->deal[dim] : REDIST_WHOLE;
    struct redist_rule *rule = &placement->rule;
    rule->kind = deal > 0               ? REDIST_CYCLIC
                 : deal == REDIST_WHOLE ? REDIST_ALL
                 : deal == REDIST_BLOCK ? REDIST_BLOCKS
                                        : REDIST_RAGGED;
    rule->size = redist_max(deal, 0);
    if (deal == REDIST_ROUTED)
        placement->source = REDIST_BY_ROUTES;
    if (member->otherwise != REDIST_OWN_BOUNDS)
        return;
    placement->source = REDIST_BY_ARRAY;
    placement->before = member->shape.lower[dim];
    rule->kind = REDIST_LISTED;
    rule->size = member->shape.length[dim];
}

static void count_records(struct redist_placement *placement, const struct redist_member *member, int32_t dim)
{
    struct redist_rule *rule = &placement->rule;
    if (member->role == REDIST_RECEIVER && !member->is_in_place && placement->source != REDIST_BY_ROUTES) {
        rule->kind = REDIST_BLOCKS;
        return;
    }
    if (placement->source == REDIST_BY_RULE)
        placement->source = REDIST_BY_COUNT;
    rule->kind = REDIST_LENGTH;
    rule->size = redist_max(member->shape.length[dim] - rule->added.length - rule->below - rule->above, 0);
}

/* All but the dimensions that are like another array's. */
static bool place_own(struct redist_stand *stand, const struct redist_member *member,
                      struct redist_error *error)
{
    const struct redist_part *part = stand->part;
    const bool keeps_default = !member->part || !member->part->has_rules || has_words(member);
    const bool needs_all =
        member->callee && !keeps_default && !redist_has_dims(stand->group) && !stand->is_void;
    if (needs_all && !check_all_are_set(member, part, error))
        return false;
    struct redist_rule rules[REDIST_MAX_DIMS] = {0};
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        struct redist_placement *placement = &stand->placements[dim];
        *placement = (struct redist_placement){.rule = part->rules[dim], .before = member->before[dim]};
        placement->outline =
            member->part ? member->part->outlines[dim] : (struct redist_outline){.hull = REDIST_NO_BOUNDS};
        if (redist_among(stand->group, dim))
            placement->source = REDIST_BY_GROUP;
        else if (placement->rule.kind == REDIST_UNSET && member->like[dim].stand)
            placement->is_like = true;
        else if (placement->rule.kind == REDIST_UNSET && keeps_default)
            take_default(placement, member, dim);
        else if (placement->rule.kind == REDIST_UNSET)
            placement->rule.kind = needs_all ? REDIST_LISTED : REDIST_ALL;
        if (placement->rule.kind == REDIST_RAGGED)
            count_records(placement, member, dim);
        rules[dim] = placement->rule;
    }
    for (int32_t dim = stand->dims; dim < REDIST_MAX_DIMS; dim++)
        rules[dim].grid = part->rules[dim].grid;
    struct redist_place places[REDIST_MAX_DIMS];
    if (!redist_find_places(rules, member->rank, member->ranks, member->grid, places, error))
        return false;
    for (int32_t dim = 0; dim < stand->dims; dim++)
        stand->placements[dim].place = places[dim];
    return true;
}

/* Whether the dimensions `theirs` of the model are all those, and in that order, that this array is like from
 * its dimension `first` on. */
static bool follows(const struct redist_stand *stand, const struct redist_member *member,
                    const struct redist_stand *model, struct redist_dims theirs, int32_t first)
{
    for (int32_t dim = theirs.first; dim < theirs.end; dim++, first++)
        if (first < 0 || first >= stand->dims || !stand->placements[first].is_like ||
            member->like[first].stand != model || member->like[first].dim != dim)
            return false;
    return true;
}

static bool take_likeness(struct redist_stand *stand, const struct redist_member *member, int32_t dim,
                          struct redist_error *error)
{
    const struct redist_stand *model = member->like[dim].stand;
    const int32_t theirs = member->like[dim].dim;
    const struct redist_dims masked = redist_table_dims(model->mask, model->mask_from);
    stand->placements[dim] = model->placements[theirs];
    stand->placements[dim].is_like = true;
    stand->is_void |= model->is_void;
    stand->bulk += model->bulk;
    if (model->placements[theirs].source == REDIST_BY_ROUTES)
        stand->routes = model->routes;
    if (!stand->mask && theirs == masked.first && follows(stand, member, model, masked, dim)) {
        stand->mask = model->mask;
        stand->mask_from = dim;
    }
    if (!redist_among(model->group, theirs))
        return true;
    const int32_t first = dim - (theirs - model->group.first);
    if (!follows(stand, member, model, model->group, first) ||
        (redist_has_dims(stand->group) && stand->group.first != first))
        return redist_refuse(
            error,
            "on %s rank %d it is like an array that has boxes or cells in %d dimensions. Make "
            "it like that array in all of them, and give it none of its own.",
            redist_side_name(stand->callee), stand->rank, model->group.end - model->group.first);
    stand->group = (struct redist_dims){first, first + model->group.end - model->group.first};
    stand->boxes = model->boxes;
    stand->cells = model->cells;
    return true;
}

/* Records are joined in rank order, which no grid of several dimensions has. */
static bool check_records(const struct redist_stand *stand, const struct redist_member *member,
                          struct redist_error *error)
{
    const char *side = redist_side_name(stand->callee);
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        const struct redist_placement *placement = &stand->placements[dim];
        const struct redist_likeness *like = &member->like[dim];
        const bool is_routed = member->deal[dim] == REDIST_ROUTED ||
                               (like->stand && like->stand->placements[like->dim].source == REDIST_BY_ROUTES);
        if (is_routed && member->part)
            return redist_refuse(error, "its records are routed, so %s rank %d cannot give it a part.", side,
                                 stand->rank);
        if (placement->source == REDIST_BY_COUNT && placement->place.across != stand->ranks)
            return redist_refuse(error,
                                 "the part of %s rank %d is ragged in dimension %d, and deals another to the "
                                 "ranks. Records are joined in rank order, so make the others whole.",
                                 side, stand->rank, dim);
    }
    return true;
}

/* Of the layout alone, so that an array that is like another in all ways has its hash. */
static uint64_t hash_of(const struct redist_stand *stand, const struct redist_member *member)
{
    const struct redist_stand *model = member->like[0].stand;
    if (model && !member->part && model->dims == stand->dims &&
        follows(stand, member, model, (struct redist_dims){0, model->dims}, 0))
        return model->hash;
    uint64_t hash = member->part ? member->part->hash : 0;
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        const struct redist_placement *placement = &stand->placements[dim];
        const int64_t fields[] = {placement->source,
                                  placement->rule.kind,
                                  placement->rule.size,
                                  placement->place.across,
                                  placement->place.apart,
                                  placement->before,
                                  stand->is_void,
                                  placement->is_like ? (int64_t)member->like[dim].stand->hash : 0,
                                  placement->is_like ? member->like[dim].dim : -1};
        redist_mix(&hash, fields, sizeof fields);
    }
    return hash;
}

bool redist_stand_make(struct redist_stand *stand, const struct redist_member *member,
                       struct redist_error *error)
{
    const struct redist_part *part = member->part ? member->part->part : &no_part;
    *stand = (struct redist_stand){member->role,
                                   member->callee,
                                   member->unnumbered,
                                   .is_void = member->has_boxes && !part->boxes.dims,
                                   .rank = member->rank,
                                   .ranks = member->ranks,
                                   .dims = member->dims,
                                   .shape = member->shape,
                                   .group = group_of(part),
                                   .boxes = part->boxes.dims ? &part->boxes : NULL,
                                   .cells = part->cells,
                                   .mask = part->mask,
                                   .mask_from = part->mask_from,
                                   .part = part,
                                   .routes = member->routes,
                                   .bulk = redist_part_bulk(part)};
    const bool has_rules = member->part && member->part->has_rules;
    stand->is_by_sidl = member->role == REDIST_GIVER && member->otherwise == REDIST_DEALT && !has_rules;
    stand->wants_all = member->otherwise == REDIST_EVERYTHING && !has_rules;
    if (!check_shape(member, error))
        return false;
    for (int32_t dim = REDIST_MAX_DIMS; dim-- > 0;)
        if (!check_rule(member, part, dim, error))
            return false;
    if (!place_own(stand, member, error))
        return false;
    for (int32_t dim = 0; dim < stand->dims; dim++)
        if (stand->placements[dim].is_like && !take_likeness(stand, member, dim, error))
            return false;
    stand->hash = hash_of(stand, member);
    return check_records(stand, member, error);
}

int64_t redist_stand_records(const struct redist_stand *stand)
{
    for (int32_t dim = 0; dim < stand->dims; dim++)
        if (stand->placements[dim].source == REDIST_BY_COUNT ||
            stand->placements[dim].source == REDIST_BY_ROUTES)
            return stand->placements[dim].rule.size;
    return 0;
}

void redist_stand_take_all(struct redist_stand *stand, int32_t dim)
{
    stand->placements[dim] = (struct redist_placement){.rule.kind = REDIST_ALL};
    stand->mask = NULL;
    if (!redist_among(stand->group, dim) && !stand->is_void)
        return;
    stand->is_void = false;
    stand->group = (struct redist_dims){0};
    stand->boxes = NULL;
    stand->cells = NULL;
}
