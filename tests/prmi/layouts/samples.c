/* The scene of weight files. */
#include "tests/prmi/layouts/regrid.h"

static double *read_field(const char *path, const struct grid *grid)
{
    char word[64];
    const int64_t count = volume_of(grid, grid->dims);
    double *values = calloc((size_t)count, sizeof *values);
    FILE *file = fopen(path, "re");
    REQUIRE(file != NULL);
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(fscanf(file, "%63s", word) == 1);
        values[i] = strtod(word, NULL);
    }
    REQUIRE(fscanf(file, "%63s", word) == EOF && fclose(file) == 0);
    return values;
}

static struct grid read_grid(const char *text)
{
    char *rest;
    const int32_t first = (int32_t)strtol(text, &rest, 10);
    return (struct grid){2, .lengths = {first, *rest ? (int32_t)strtol(rest + 1, NULL, 10) : 1}};
}

static void flatten(struct grid *grid)
{
    *grid = (struct grid){1, .lengths = {grid->lengths[0] * grid->lengths[1]}};
}

/* Each line of the file `samples` has: how the weights are read, their file, the shapes of both grids as in
 * 36x18, the file of a field and that of its image. */
SCENE(solo_weight_files_give_the_expected_fields)
{
    char how[32], path[128], source[32], target[32], field[128], image[128], name[256];
    FILE *list = fopen("samples", "re");
    REQUIRE(list != NULL);
    while (fscanf(list, "%31s %127s %31s %31s %127s %127s", how, path, source, target, field, image) == 6) {
        struct regridding regridding = {name, .source = read_grid(source), .target = read_grid(target)};
        snprintf(name, sizeof name, "%s:%s", path, how);
        regridding.field = read_field(field, &regridding.source);
        regridding.expected = read_field(image, &regridding.target);
        MUST(regridding.weights = strcmp(how, "first_order") == 0
                                      ? sidl_prmi_Weights_readFirstOrder(path, &ex)
                                      : sidl_prmi_Weights_read(path, &ex));
        if (strcmp(how, "renormalized") == 0)
            MUST(sidl_prmi_Weights_renormalize(regridding.weights, &ex));
        for (int trial = 0; trial < 4; trial++) {
            if (trial == 3) {
                flatten(&regridding.source);
                flatten(&regridding.target);
            }
            regridding.offers_no_land = trial % 2;
            regrid(&regridding);
        }
        clear_regridding(&regridding);
    }
    REQUIRE(feof(list) && fclose(list) == 0);
}
