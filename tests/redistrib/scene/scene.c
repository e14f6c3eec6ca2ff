/* Draws a scene's global arrays and links, and what its ranks say beside their indices. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/redistrib/scene/drawing.h"
#include "tests/support/require.h"

static struct redist_error error;

/* About `volume` elements in those dimensions, whose addresses need no more than `bits`. */
static void draw_scales(const struct scene *scene, struct scale scales[], struct redist_dims dims,
                        double volume, int bits, struct random *random)
{
    const int32_t count = dims.end - dims.first;
    const int32_t start = (int32_t)random_below(random, (size_t)count);
    for (int32_t i = 0; i < count; i++) {
        const int64_t lowers[] = {0, 0, 1, -7, INT64_C(1) << 40, -(INT64_C(1) << 61)};
        struct scale *scale = &scales[dims.first + (start + i) % count];
        int64_t length = 1;
        while ((double)(length * length * (i + 1 < count)) < volume && (double)length < volume)
            length += 1 + length / 4;
        *scale = (struct scale){lowers[random_below(random, 6)],
                                random_between(random, 1 + length / 3, length), .run = 1, .period = 1};
        scale->count *= !scene->is_stated || !random_one_in(random, 100);
        volume /= (double)redist_max(scale->count, 1);
        const int64_t room = (INT64_C(1) << bits / count) / (scale->count + 1);
        if (bits && !random_one_in(random, 3)) {
            scale->run = INT64_C(1) << random_below(random, 8);
            scale->period = redist_max(scale->run + 1, room >> random_below(random, (size_t)(bits / count)));
        }
    }
}

static void measure(const struct scene *scene, struct scale scales[])
{
    for (int32_t dim = 0; dim < scene->dims; dim++) {
        scales[dim].extent = scales[dim].count ? scale_offset(&scales[dim], scales[dim].count - 1) + 1 : 0;
        scales[dim].pitch = dim ? scales[dim - 1].pitch * redist_max(scales[dim - 1].extent, 1) : 1;
    }
}

static void draw_arrays(struct scene *scene, struct random *random)
{
    static const double volumes[] = {12, 60, 300, 300, 1500, 5000};
    const double volume = volumes[random_below(random, 6)];
    const struct redist_dims all = {0, scene->dims}, weighted = scene->weighted;
    const bool has_weights = redist_has_dims(weighted);
    struct scale *sources = scene->sides[REDIST_GIVER].scales,
                 *targets = scene->sides[REDIST_RECEIVER].scales;
    draw_scales(scene, sources, all, has_weights ? 12 : volume, scene->is_sparse && !has_weights ? 60 : 0,
                random);
    memcpy(targets, sources, SCENE_DIMS * sizeof *sources);
    for (int role = 0; role < 2; role++) {
        if (has_weights)
            draw_scales(scene, scene->sides[role].scales, weighted, volume / 3, scene->is_sparse ? 30 : 0,
                        random);
        measure(scene, scene->sides[role].scales);
    }
    for (int32_t dim = 0; !scene->is_stated && dim < scene->dims; dim++)
        targets[dim].lower = sources[dim].lower;
}

static int64_t count_cells(const struct scene *scene, enum redist_role role)
{
    int64_t count = 1;
    for (int32_t dim = scene->weighted.first; dim < scene->weighted.end; dim++)
        count *= scene->sides[role].scales[dim].count;
    return count;
}

/* Of a cell that is in use, by its number. */
static uint32_t grid_address(const struct scene *scene, enum redist_role role, int64_t number)
{
    const struct scale *scales = scene->sides[role].scales;
    int64_t address = 0;
    for (int32_t dim = scene->weighted.first; dim < scene->weighted.end; number /= scales[dim++].count)
        address += scale_offset(&scales[dim], number % scales[dim].count) * scales[dim].pitch;
    return (uint32_t)(address / scales[scene->weighted.first].pitch);
}

/* Some repeat the link before, or cancel it, or its weight. */
static size_t draw_links(const struct scene *scene, struct redist_link **links, struct random *random)
{
    const int64_t sources = count_cells(scene, REDIST_GIVER), targets = count_cells(scene, REDIST_RECEIVER);
    const int64_t fewest = !random_one_in(random, 3), reach = random_one_in(random, 2) ? 3 : sources;
    size_t count = 0, capacity = 0;
    for (int64_t target = 0; target < targets && sources > 0; target++) {
        const int64_t row = random_between(random, fewest, random_one_in(random, 60) ? 70 : 5);
        REQUIRE(redist_reserve(links, &capacity, count + (size_t)row, sizeof **links));
        for (int64_t k = 0; k < row; k++, count++) {
            struct redist_link *link = &(*links)[count];
            const int64_t source = (target * sources / targets + random_between(random, 0, reach)) % sources;
            *link = (struct redist_link){grid_address(scene, REDIST_RECEIVER, target),
                                         grid_address(scene, REDIST_GIVER, source), 0.25};
            link->weight -= random_one_in(random, 2) ? random_fraction(random) : -random_fraction(random);
            if (k > 0 && random_one_in(random, 6))
                link->source = link[-1].source;
            if (k > 0 && !fewest && random_one_in(random, 4))
                link->weight = -link[-1].weight;
        }
    }
    return count;
}

static int compare_links(const void *left, const void *right)
{
    const struct redist_link *a = left, *b = right;
    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

static void add_up_links(struct scene *scene, const struct redist_link drawn[], size_t count)
{
    struct redist_link *links = scene->links = malloc((count + 1) * sizeof *links);
    if (count > 0)
        qsort(memcpy(links, drawn, count * sizeof *links), count, sizeof *links, compare_links);
    for (size_t k = 0; k < count;) {
        struct redist_link sum = links[k++];
        for (; k < count && links[k].target == sum.target && links[k].source == sum.source; k++)
            sum.weight += links[k].weight;
        if (sum.weight != 0)
            links[scene->link_count++] = sum;
    }
}

static struct redist_grid_shape shape_of(const struct scene *scene, enum redist_role role)
{
    struct redist_grid_shape shape = {.dims = scene->weighted.end - scene->weighted.first};
    for (int64_t i = 0; i < shape.dims; i++)
        shape.length[i] = scene->sides[role].scales[scene->weighted.first + i].extent;
    if (shape.dims == 1 && shape.length[0] % 2 == 0)
        shape = (struct redist_grid_shape){2, {2, shape.length[0] / 2}};
    return shape;
}

static void deal_links(struct scene *scene, struct redist_link links[], size_t count, struct random *random)
{
    struct side *side = &scene->sides[random_below(random, 2)];
    struct redist_weights weights = {.renormalizes = scene->renormalizes};
    if (!scene->is_stated || random_one_in(random, 2)) {
        weights.source = shape_of(scene, REDIST_GIVER);
        weights.target = shape_of(scene, REDIST_RECEIVER);
    }
    if (random_one_in(random, 2))
        random_shuffle(random, links, count, sizeof *links);
    for (int32_t rank = 0; rank < side->common.ranks; rank++) {
        const size_t share = rank + 1 < side->common.ranks ? random_below(random, count + 1) : count;
        weights.links = redist_links_create(share);
        while (weights.links->count < share)
            weights.links->each[weights.links->count++] = links[--count];
        redist_links_seal(weights.links);
        REQUIRE(redist_part_set_weights(part_of(&side->holders[rank]), scene->weighted.first,
                                        scene->weighted.end - scene->weighted.first, &weights, &error));
        redist_links_release(weights.links);
    }
}

/* A part with nothing but bounds would not keep the default layout. */
static void state_bounds(const struct scene *scene, struct side *side, struct random *random)
{
    struct holder *holder = &side->holders[random_below(random, (size_t)side->common.ranks)];
    holder->shape.has_global = !holder->part;
    for (int32_t dim = 0; dim < scene->dims; dim++) {
        const int64_t lower = holder->shape.global_lower[dim] = side->scales[dim].lower;
        const int64_t upper = holder->shape.global_upper[dim] = lower + side->scales[dim].extent - 1;
        REQUIRE(!holder->part || redist_part_set_bounds(holder->part, dim, lower, upper, &error));
    }
}

static void draw_settings(struct scene *scene, struct random *random)
{
    static const enum reduce_type types[] = {REDUCE_DOUBLE, REDUCE_FLOAT, REDUCE_DCOMPLEX, REDUCE_FCOMPLEX,
                                             REDUCE_INT,    REDUCE_LONG,  REDUCE_CHAR};
    const bool has_weights = redist_has_dims(scene->weighted);
    const size_t role = random_below(random, 2);
    struct side *side = &scene->sides[role];
    struct holder *holder = &side->holders[random_below(random, (size_t)side->common.ranks)];
    scene->type = types[random_below(random, has_weights ? 4 : 7)];
    const bool is_complex = scene->type == REDUCE_DCOMPLEX || scene->type == REDUCE_FCOMPLEX;
    if (holder->part && (scene->has_repeats || random_one_in(random, 3))) {
        scene->combination =
            (enum redist_combination)random_between(random, REDIST_FIRST,
                                                    scene->type == REDUCE_CHAR         ? REDIST_FIRST
                                                    : is_complex || scene->has_repeats ? REDIST_SUM
                                                                                       : REDIST_MAX);
        redist_part_set_combination(holder->part, scene->combination);
    }
    if (scene->is_stated && !random_one_in(random, 3)) {
        scene->gaps = random_one_in(random, 2) ? REDIST_GAPS_FILLED : REDIST_GAPS_LEFT;
        scene->fill = scene->gaps == REDIST_GAPS_FILLED ? -9 : 0;
        redist_part_set_gaps(part_of(&scene->sides[random_below(random, 2)].holders[0]), scene->gaps,
                             scene->fill);
    }
    if (scene->is_stated)
        state_bounds(scene, side, random);
    if (scene->is_stated && (has_weights || random_one_in(random, 2)))
        state_bounds(scene, &scene->sides[1 - role], random);
}

static void draw(struct scene *scene, struct random *random, bool has_weights)
{
    scene->dims = (int32_t)random_between(random, 1, SCENE_DIMS);
    scene->is_sparse = random_one_in(random, 5);
    scene->is_stated = !random_one_in(random, 5);
    scene->sides[random_below(random, 2)].common.callee = true;
    if (has_weights) {
        scene->weighted.first = (int32_t)random_below(random, (size_t)scene->dims);
        scene->weighted.end = (int32_t)random_between(random, scene->weighted.first + 1, scene->dims);
        scene->renormalizes = random_one_in(random, 2);
    }
    draw_arrays(scene, random);
    struct redist_link *links = NULL;
    const size_t count = has_weights ? draw_links(scene, &links, random) : 0;
    add_up_links(scene, links, count);
    draw_side(scene, REDIST_GIVER, random);
    draw_side(scene, REDIST_RECEIVER, random);
    if (has_weights)
        deal_links(scene, links, count, random);
    draw_settings(scene, random);
    free(links);
}

void scene_draw(struct scene *scene, struct random *random, bool has_weights)
{
    *scene = (struct scene){0};
    draw(scene, random, has_weights);
}

void scene_draw_repeats(struct scene *scene, struct random *random, bool has_weights)
{
    *scene = (struct scene){.has_repeats = true};
    draw(scene, random, has_weights);
}

void scene_clear(struct scene *scene)
{
    for (int i = 0; i < 2 * SCENE_RANKS; i++) {
        redist_part_release(scene->sides[i % 2].holders[i / 2].part);
        free(scene->sides[i % 2].holders[i / 2].elements);
    }
    free(scene->links);
}

void scene_print(const struct scene *scene)
{
    printf("type %d, combination %d, gaps %d, weights in %d..%d\n", scene->type, scene->combination,
           scene->gaps, scene->weighted.first, scene->weighted.end - 1);
    for (const struct side *side = scene->sides; side < scene->sides + 2; side++) {
        printf("%ss%s:", redist_side_name(side->common.callee), side->has_arrays ? " with arrays" : "");
        for (const struct scale *scale = side->scales; scale < side->scales + scene->dims; scale++)
            printf(" %" PRId64 " of %" PRId64 " from %" PRId64 ";", scale->count, scale->extent,
                   scale->lower);
        for (const struct holder *holder = side->holders; holder < side->holders + side->common.ranks;
             holder++) {
            const struct redist_part *part = holder->part;
            printf("\n  %s, %zu boxes%s%s", redist_join(holder->shape.length, scene->dims, " x ").text,
                   part ? part->boxes.count : 0, part && part->cells ? ", cells" : "",
                   part && part->mask ? ", a mask" : "");
            for (int32_t dim = 0; part && dim < scene->dims; dim++)
                printf(", kind %d", part->rules[dim].kind);
        }
        printf("\n");
    }
}

struct redist_shape scene_shape(const struct side *side, int32_t rank)
{
    struct redist_shape shape = side->holders[rank].shape;
    for (int32_t dim = 0; !side->has_arrays && dim < SCENE_DIMS; dim++)
        shape.lower[dim] = shape.length[dim] = shape.dims = 0;
    return shape;
}

bool scene_rehearse(const struct scene *scene, struct redist_rehearsal *rehearsal,
                    struct redist_error *refusal)
{
    struct redist_part *parts[2][SCENE_RANKS];
    struct redist_shape shapes[2][SCENE_RANKS];
    struct redist_side sides[2];
    for (int role = 0; role < 2; role++) {
        for (int32_t rank = 0; rank < SCENE_RANKS; rank++) {
            parts[role][rank] = scene->sides[role].holders[rank].part;
            shapes[role][rank] = scene_shape(&scene->sides[role], rank);
        }
        sides[role] = (struct redist_side){scene->sides[role].common, parts[role], shapes[role]};
    }
    return redist_rehearse(rehearsal, sides, refusal);
}
