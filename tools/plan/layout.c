/* Reads a shape, a layout and its mask from the command line. */
#include "tools/plan/layout.h"

#include <errno.h>
#include <string.h>

#include "redistrib/layout/grid.h"
#include "sidl_dynamic.h"
#include "tools/npy.h"
#include "tools/plan/boxes.h"
#include "tools/tool.h"

/* Reads a positive number, and moves past it. 0 if there is none. */
static int64_t take_number(const char **at)
{
    char *end;
    errno = 0;
    const int64_t number = strtoll(*at, &end, 10);
    *at = end;
    return errno || number < 0 ? 0 : number;
}

static bool take_word(const char **at, const char *word)
{
    *at += strspn(*at, " ");
    const bool is_there = strncmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

int plan_parse_shape(const char *text, struct plan_shape *shape)
{
    const char *at = text;
    bool is_sound;
    do
        is_sound = shape->dims < REDIST_MAX_DIMS && (shape->length[shape->dims++] = take_number(&at));
    while (is_sound && take_word(&at, "x"));
    return is_sound && !*at ? TOOL_OK
                            : tool_usage("a shape is one to seven lengths, as in 1000x800, not '%s'", text);
}

static bool parse_deal(const char **at, int64_t *deal)
{
    if (take_word(at, "cyclic")) {
        *deal = 1;
        return !take_word(at, "(") || ((*deal = take_number(at)) && take_word(at, ")"));
    }
    *deal = take_word(at, "block") ? REDIST_BLOCK : REDIST_WHOLE;
    return *deal == REDIST_BLOCK || take_word(at, "*");
}

static int parse_deals(const char *text, struct redist_member *common)
{
    const char *at = text;
    for (int32_t dim = 0; dim < common->dims; dim++) {
        const bool is_last = dim == common->dims - 1;
        if (!parse_deal(&at, &common->deal[dim]) || take_word(&at, ",") == is_last || (is_last && *at))
            return tool_usage(
                "the layout '%s' must be @FILE, or have block, cyclic, cyclic(k) or * for each of "
                "the %d dimensions",
                text, common->dims);
        common->grid[dim] = common->deal[dim] == REDIST_WHOLE;
    }
    if (!common->ranks)
        return tool_usage("the layout '%s' needs its number of ranks: give %s", text,
                          common->callee ? "-n" : "-m");
    redist_fill_grid(common->ranks, common->dims, common->grid);
    return TOOL_OK;
}

static int read_mask(const char *path, const struct plan_shape *shape, struct plan_layout *layout)
{
    layout->mask = npy_read(path, sidl_bool_array, 0);
    if (!layout->mask)
        return TOOL_FAILED;
    const int32_t dims = sidlArrayDim(layout->mask);
    int64_t lengths[REDIST_MAX_DIMS];
    bool fits = dims <= shape->dims;
    for (int32_t dim = 0; dim < dims; dim++) {
        lengths[dim] = sidl__array_length(layout->mask, dim);
        fits &= lengths[dim] == shape->length[dim];
    }
    if (fits)
        return TOOL_OK;
    return tool_fail(TOOL_FAILED,
                     "%s has the shape %s, but the array has %s. A mask has the array's first dimensions, in "
                     "their order",
                     path, redist_join(lengths, dims, "x").text,
                     redist_join(shape->length, shape->dims, "x").text);
}

int plan_parse_layout(struct plan_words words, const struct plan_shape *shape, struct plan_layout *layout)
{
    const char *at = words.ranks;
    const int64_t ranks = at ? take_number(&at) : 0;
    if (at && (*at || ranks == 0 || ranks > INT32_MAX))
        return tool_usage("a number of ranks is from 1 to %d, not '%s'", INT32_MAX, words.ranks);
    layout->common.ranks = (int32_t)ranks;
    layout->common.dims = shape->dims;
    layout->common.otherwise = REDIST_DEALT;
    const int status = *words.layout == '@' ? plan_read_boxes(words.layout + 1, shape, layout)
                                            : parse_deals(words.layout, &layout->common);
    return status || !words.mask ? status : read_mask(words.mask, shape, layout);
}

void plan_layout_clear(struct plan_layout *layout)
{
    free(layout->boxes);
    sidl__array_deleteRef(layout->mask);
}

struct plan_bands plan_bands_of(const struct plan_shape *shape, const struct plan_layout *layout, int32_t dim)
{
    if (dim >= shape->dims)
        return (struct plan_bands){1, 1, 1};
    const struct redist_member *common = &layout->common;
    struct plan_bands bands = {common->deal[dim], common->grid[dim], 1};
    if (bands.size <= 0)
        bands.size = (shape->length[dim] - 1) / bands.ranks + 1;
    for (int32_t later = dim + 1; later < shape->dims; later++)
        bands.apart *= common->grid[later];
    return bands;
}

bool plan_is_masked(const struct plan_layout *layout, const int64_t element[])
{
    if (!layout->mask)
        return false;
    const sidl_bool *entry = sidl_array_first(layout->mask);
    for (int32_t dim = 0; dim < sidlArrayDim(layout->mask); dim++)
        entry += element[dim] * sidl__array_stride(layout->mask, dim);
    return !*entry;
}
