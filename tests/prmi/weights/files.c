/* The scenes that read weight files. A METHOD is "read" or "readFirstOrder". */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sidl_dynamic.h"
#include "tests/prmi/weights/scenes.h"

static sidl_prmi_Weights read_by(const char *method, const char *path, sidl_BaseInterface *ex)
{
    return strcmp(method, "read") == 0 ? sidl_prmi_Weights_read(path, ex)
                                       : sidl_prmi_Weights_readFirstOrder(path, ex);
}

/* All ranks' links, in rank order, for the caller to free. */
static struct redist_link *gather_links(sidl_prmi_Weights weights, size_t *count)
{
    enum { MOST_RANKS = 8 };
    const struct redist_links *links = prmi_weights_of(weights)->links;
    const int size = (int)(links->count * sizeof *links->each);
    int sizes[MOST_RANKS];
    int starts[MOST_RANKS + 1] = {0};
    REQUIRE(ranks <= MOST_RANKS);
    MPI_Allgather(&size, 1, MPI_INT, sizes, 1, MPI_INT, MPI_COMM_WORLD);
    for (int other = 0; other < ranks; other++)
        starts[other + 1] = starts[other] + sizes[other];
    struct redist_link *all = malloc((size_t)starts[ranks] + 1);
    MPI_Allgatherv(links->each, size, MPI_BYTE, all, sizes, starts, MPI_BYTE, MPI_COMM_WORLD);
    *count = (size_t)starts[ranks] / sizeof *all;
    return all;
}

static double *read_field(const char *path, size_t *count)
{
    enum { MOST_CELLS = 1 << 20 };
    double *values = malloc(MOST_CELLS * sizeof *values);
    FILE *file = fopen(path, "r");
    REQUIRE(values && file);
    *count = 0;
    for (char line[64]; fgets(line, sizeof line, file);) {
        REQUIRE(*count < MOST_CELLS);
        values[(*count)++] = strtod(line, NULL);
    }
    fclose(file);
    return values;
}

/* METHOD PATH SOURCE-SHAPE TARGET-SHAPE FIELD EXPECTED: the ranks' links together map the one to the other.
 */
void scene_product(char *words[])
{
    sidl_BaseInterface ex = NULL;
    sidl_prmi_Weights weights = read_by(words[0], words[1], &ex);
    require_success(ex);
    REQUIRE(has_shapes(weights, words[2], words[3]));
    size_t count, sources, targets;
    struct redist_link *links = gather_links(weights, &count);
    REQUIRE(ranks == 1 || prmi_weights_of(weights)->links->count < 2 * count / (size_t)ranks);
    double *field = read_field(words[4], &sources);
    double *expected = read_field(words[5], &targets);
    double *sums = calloc(targets, sizeof *sums);
    bool *is_linked = calloc(targets, sizeof *is_linked);
    for (const struct redist_link *link = links; link < links + count; link++) {
        REQUIRE(link->weight != 0 && link->source < sources && link->target < targets);
        sums[link->target] += link->weight * field[link->source];
        is_linked[link->target] = true;
    }
    for (size_t i = 0; i < targets; i++)
        REQUIRE(is_linked[i] ? fabs(sums[i] - expected[i]) <= 1e-13 : isnan(expected[i]));
    free(is_linked);
    free(sums);
    free(expected);
    free(field);
    free(links);
    sidl_release(weights);
}

/* METHOD PATH SOURCE-SHAPE TARGET-SHAPE: prints each link as "TARGET SOURCE WEIGHT". */
void scene_list(char *words[])
{
    sidl_BaseInterface ex = NULL;
    sidl_prmi_Weights weights = read_by(words[0], words[1], &ex);
    require_success(ex);
    REQUIRE(has_shapes(weights, words[2], words[3]));
    size_t count;
    struct redist_link *links = gather_links(weights, &count);
    for (size_t i = 0; i < count && rank == 0; i++)
        printf("%" PRIu32 " %" PRIu32 " %g\n", links[i].target, links[i].source, links[i].weight);
    free(links);
    sidl_release(weights);
}

/* METHOD io|layout WORDS PATH [PATH OF THE LAST RANK]: all ranks raise, and name the last path. */
void scene_refused(char *words[])
{
    const char *type = strcmp(words[1], "io") == 0 ? IO : LAYOUT;
    const char *last_path = words[4] ? words[4] : words[3];
    const char *path = rank == ranks - 1 ? last_path : words[3];
    sidl_BaseInterface ex = NULL;
    REQUIRE(!read_by(words[0], path, &ex));
    require_raised(ex, type, words[2]);
    require_raised(ex, type, last_path);
    clear(&ex);
}

/* PATH SOURCE TARGET BAD-SOURCE BAD-TARGET: the shapes that the file allows, and two that it does not. */
void scene_file_shapes(char *words[])
{
    sidl_BaseInterface ex = NULL;
    sidl_prmi_Weights weights = sidl_prmi_Weights_read(words[0], &ex);
    require_success(ex);
    set_shapes(weights, words[1], words[2], &ex);
    require_success(ex);
    set_shapes(weights, words[3], words[2], &ex);
    require_raised(ex, LAYOUT, "argument 'source': the weight file is for a grid of");
    clear(&ex);
    set_shapes(weights, words[1], words[4], &ex);
    require_raised(ex, LAYOUT, "argument 'target': the weight file is for a grid of");
    clear(&ex);
    REQUIRE(has_shapes(weights, words[1], words[2]));
    sidl_release(weights);
}

/* PATH: cuts the file ever shorter, by single bytes at both ends. No length may pass. */
void scene_cut(char *words[])
{
    enum { END = 40, STEPS = 60 };
    struct stat status;
    REQUIRE(stat(words[0], &status) == 0);
    const off_t size = status.st_size;
    for (off_t length = size - 1; length >= 0;
         length -= length < END || length > size - END ? 1 : 1 + length / STEPS) {
        MPI_Barrier(MPI_COMM_WORLD);
        REQUIRE(rank > 0 || truncate(words[0], length) == 0);
        MPI_Barrier(MPI_COMM_WORLD);
        sidl_BaseInterface ex = NULL;
        REQUIRE(!sidl_prmi_Weights_read(words[0], &ex));
        require_raised(ex, IO, words[0]);
        clear(&ex);
    }
}

/* PATH, on one rank: changes each byte in turn. The file is refused by name, or its links fit its grids. */
void scene_spoiled(char *words[])
{
    const int file = open(words[0], O_RDWR);
    unsigned char byte;
    for (off_t at = 0; pread(file, &byte, 1, at) == 1; at++) {
        const unsigned char changes[] = {0, 0x7f, 0xff, (unsigned char)(byte + 1), byte};
        for (size_t i = 0; i < sizeof changes; i++) {
            REQUIRE(pwrite(file, &changes[i], 1, at) == 1);
            sidl_BaseInterface ex = NULL;
            sidl_prmi_Weights weights = sidl_prmi_Weights_read(words[0], &ex);
            const struct redist_weights *got = prmi_weights_of(weights);
            if (!got)
                require_raised(ex, "sidl.RuntimeException", words[0]);
            REQUIRE(got || changes[i] != byte);
            REQUIRE(!got || got->source.dims != 1 || got->links->last_source < got->source.length[0]);
            clear(&ex);
            sidl_release(weights);
        }
    }
    close(file);
}
