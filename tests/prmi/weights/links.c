/* The scenes that need no file: fromLinks, setShapes and renormalize. */
#include <math.h>

#include "sidl_dynamic.h"
#include "tests/prmi/weights/scenes.h"

enum { COUNT = 4 };

struct share {
    int64_t targets[COUNT], sources[2 * COUNT];
    double values[COUNT];
    int32_t lengths[3];
};

static struct share good_share(void)
{
    return (struct share){.targets = {7, 3 + rank, 9, REDIST_MAX_GRID_CELLS - 1},
                          .sources = {0, -1, 5, -1, 6, -1, 2, -1},
                          .values = {-0.25, -0.0, 1e-310, 0.5},
                          .lengths = {COUNT, COUNT, COUNT}};
}

/* Each array has its own lower bound and stride, and the values go backwards. */
static sidl_prmi_Weights from_share(struct share share, sidl_BaseInterface *ex)
{
    struct sidl_long__array *targets = sidl_long__array_borrow(share.targets, 1, (int32_t[]){1},
                                                               (int32_t[]){share.lengths[0]}, (int32_t[]){1});
    struct sidl_long__array *sources = sidl_long__array_borrow(
        share.sources, 1, (int32_t[]){-3}, (int32_t[]){share.lengths[1] - 4}, (int32_t[]){2});
    struct sidl_double__array *values = sidl_double__array_borrow(
        &share.values[COUNT - 1], 1, (int32_t[]){0}, (int32_t[]){share.lengths[2] - 1}, (int32_t[]){-1});
    REQUIRE(targets && sources && values);
    sidl_prmi_Weights weights = sidl_prmi_Weights_fromLinks(targets, sources, values, ex);
    sidl_long__array_deleteRef(targets);
    sidl_long__array_deleteRef(sources);
    sidl_double__array_deleteRef(values);
    return weights;
}

static bool has_link(const struct redist_links *links, int64_t target, int64_t source, double weight)
{
    for (const struct redist_link *link = links->each; link < links->each + links->count; link++)
        if (link->target == target && link->source == source && link->weight == weight)
            return true;
    return false;
}

static void require_no_links(sidl_prmi_Weights weights, sidl_BaseInterface ex)
{
    require_success(ex);
    REQUIRE(prmi_weights_of(weights)->links->count == 0 &&
            prmi_weights_of(weights)->links->last_target == -1);
    sidl_release(weights);
}

void scene_links(char *words[])
{
    (void)words;
    sidl_BaseInterface ex = NULL;
    sidl_prmi_Weights weights = from_share(good_share(), &ex);
    require_success(ex);
    const struct redist_links *links = prmi_weights_of(weights)->links;
    REQUIRE(links->count == 3 && has_link(links, 7, 0, 0.5) && has_link(links, 3 + rank, 5, 1e-310) &&
            has_link(links, REDIST_MAX_GRID_CELLS - 1, 2, -0.25));
    REQUIRE(links->first_target == 3 + rank && links->last_source == 5);
    REQUIRE(has_shapes(weights, "", "") && !prmi_weights_of(weights)->renormalizes);
    sidl_release(weights);

    weights = sidl_prmi_Weights_fromLinks(NULL, NULL, NULL, &ex);
    require_no_links(weights, ex);
    weights = from_share((struct share){0}, &ex);
    require_no_links(weights, ex);

    weights = sidl_prmi_Weights__create(&ex);
    REQUIRE(weights && !prmi_weights_of(weights) && !prmi_weights_of(NULL));
    sidl_release(weights);
}

/* Only the last rank gives the bad share. */
static void require_refused(struct share bad, const char *format)
{
    char words[128];
    snprintf(words, sizeof words, format, ranks - 1);
    sidl_BaseInterface ex = NULL;
    REQUIRE(!from_share(rank == ranks - 1 ? bad : good_share(), &ex));
    require_raised(ex, LAYOUT, words);
    clear(&ex);
}

void scene_bad_links(char *words[])
{
    (void)words;
    struct share bad = good_share();
    bad.lengths[1] = 3;
    require_refused(bad, "rank %d gives 4 targets, 3 sources and 4 values");
    bad = good_share();
    bad.lengths[2] = 0;
    require_refused(bad, "rank %d gives 4 targets, 4 sources and 0 values");

    const int64_t addresses[] = {-1, REDIST_MAX_GRID_CELLS, INT64_MIN, INT64_MAX};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        bad = good_share();
        bad.targets[2] = addresses[i];
        require_refused(bad, "link 2 of rank %d");
        bad = good_share();
        bad.sources[0] = addresses[i];
        require_refused(bad, "and the weight 0.5. Addresses go from 0 to 4294967295.");
    }
    const double values[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        bad = good_share();
        bad.values[0] = values[i];
        require_refused(bad, "link 3 of rank %d");
        require_refused(bad, "Weights must be finite.");
    }

    sidl_BaseInterface ex = NULL;
    struct sidl_long__array *table = rank == 0 ? sidl_long__array_create2dCol(0, 2) : NULL;
    REQUIRE(!sidl_prmi_Weights_fromLinks(NULL, table, NULL, &ex));
    require_raised(ex, LAYOUT, "argument 'sources': a list has one dimension, not 2");
    clear(&ex);
    sidl_long__array_deleteRef(table);
}

void scene_shapes(char *words[])
{
    (void)words;
    static const char *const refusals[][2] = {{"", "1 to 7 lengths, not 0"},
                                              {"1x1x1x1x1x1x1x1", "1 to 7 lengths, not 8"},
                                              {"4x0", "4 x 0 is no shape"},
                                              {"-2x-2", "-2 x -2 is no shape"},
                                              {"4294967297", "at most 4294967296 cells"},
                                              {"4294967296x4294967297", "at most 4294967296 cells"}};
    sidl_BaseInterface ex = NULL;
    sidl_prmi_Weights weights = from_share(good_share(), &ex);
    sidl_prmi_Weights other = from_share(good_share(), &ex);
    /* Both methods are local, so one rank may call them. */
    if (rank == 0) {
        set_shapes(weights, "7", "65536x65536", &ex);
        REQUIRE(!ex && has_shapes(weights, "7", "65536x65536"));
        set_shapes(weights, "1x2x3x4x5x6x7", "4294967296", &ex);
        for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
            set_shapes(weights, refusals[i][0], "9", &ex);
            require_raised(ex, LAYOUT, refusals[i][1]);
            clear(&ex);
            set_shapes(weights, "9", refusals[i][0], &ex);
            require_raised(ex, LAYOUT, "argument 'target'");
            clear(&ex);
        }
        sidl_prmi_Weights_setShapes(weights, NULL, NULL, &ex);
        require_raised(ex, LAYOUT, "argument 'source'");
        clear(&ex);
        REQUIRE(has_shapes(weights, "1x2x3x4x5x6x7", "4294967296"));
        sidl_prmi_Weights_renormalize(weights, &ex);
        REQUIRE(!ex && prmi_weights_of(weights)->renormalizes);
    }
    REQUIRE(has_shapes(other, "", "") && !prmi_weights_of(other)->renormalizes);
    sidl_release(weights);
    sidl_release(other);
}
