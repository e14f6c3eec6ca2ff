/* Makes a share's holding: as it is if it is regular, and else element by element. */
#include "redistrib/plan/holding.h"

#include <stdlib.h>
#include <string.h>

#include "redistrib/plan/rectangles.h"

enum {
    /* Finding an index in an axis takes a step for each span. */
    FEW_SPANS = 8,
    /* A share whose indices are dealt in turn has every loose element in its hull. It is cheaper taken apart
     * too, unless it is this much larger than the longest list of indices, cells or links. */
    LARGER = 16
};

static bool must_take_apart(const struct redist_share *share, struct redist_keying keying)
{
    bool has_period = false;
    for (int32_t dim = keying.keyed.first; dim < keying.keyed.end; dim++) {
        const struct redist_list *list = share->axes[dim] ? &share->axes[dim]->list : NULL;
        if (list && (list->span_count > FEW_SPANS || list->index_count > 0))
            return true;
        for (size_t i = 0; list && i < list->span_count; i++)
            has_period |= !redist_is_range(&list->spans[i]);
    }
    return share->cells || share->mask ||
           (has_period && redist_volume(share->lengths, keying.keyed) / LARGER <= keying.most_entries);
}

static int64_t count_in_group(const struct redist_holding *holding)
{
    int64_t count = holding->loose_count;
    for (size_t i = 0; i < holding->boxes.count; i++) {
        int64_t volume = 1;
        for (int32_t dim = 0; dim < holding->boxes.dims; dim++)
            volume *= redist_holding_box(holding, i)[dim].count;
        count = redist_min(count + volume, REDIST_MAX_ELEMENTS);
    }
    return count;
}

bool redist_holding_make(struct redist_holding *holding, const struct redist_share *share,
                         struct redist_keying keying, struct redist_loose_sink *sink)
{
    *holding = (struct redist_holding){.dims = share->dims};
    memcpy(holding->lengths, share->lengths, sizeof holding->lengths);
    if (share->is_empty)
        return true;
    const bool takes_apart = must_take_apart(share, keying);
    holding->group = takes_apart ? keying.keyed : share->group;
    holding->boxes.dims = holding->group.end - holding->group.first;
    int64_t counts[REDIST_MAX_DIMS + 1];
    for (int32_t dim = 0; dim < share->dims; dim++) {
        const bool has_line = !redist_among(holding->group, dim);
        counts[dim] = has_line ? redist_axis_count(share->axes[dim], share->role) : 1;
        if (counts[dim] == 0)
            return true;
        if (has_line && !redist_line_make(&holding->lines[dim], share->axes[dim], share->role))
            return false;
    }
    if (takes_apart ? !redist_find_rectangles(holding, share, sink)
                    : !redist_boxes_add(&holding->boxes, share->boxes ? share->boxes->extents : NULL,
                                        share->boxes ? share->boxes->count : 1))
        return false;
    counts[share->dims] = count_in_group(holding);
    holding->elements = redist_volume(counts, (struct redist_dims){0, share->dims + 1});
    return true;
}

void redist_holding_clear(struct redist_holding *holding)
{
    free(holding->boxes.extents);
    *holding = (struct redist_holding){0};
}
