/* Usage: weights SCENE WORD... Runs one scene on all ranks, with floating-point traps on. */
#include <dirent.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "tests/prmi/weights/scenes.h"

int rank, ranks;

void require_success(sidl_BaseInterface ex)
{
    sidl_report_exception(ex);
    REQUIRE(!ex);
}

void require_raised(sidl_BaseInterface ex, const char *type, const char *words)
{
    REQUIRE(ex);
    sidl_BaseInterface failure = NULL;
    char *note = sidl_BaseException_getNote((sidl_BaseException)ex, &failure);
    if (!SIDL_CATCH(ex, type) || !strstr(note, words)) {
        fprintf(stderr, "rank %d expected a %s with \"%s\", but got:\n", rank, type, words);
        require_success(ex);
    }
    free(note);
}

void clear(sidl_BaseInterface *ex)
{
    SIDL_CLEAR(*ex);
}

/* Every second element of an array whose bounds do not begin at 0. */
static struct sidl_long__array *parse_shape(const char *text, int64_t storage[])
{
    int32_t dims = 0;
    for (char *end; *text; text = end + (*end == 'x'))
        storage[2 * dims++] = strtoll(text, &end, 10);
    return sidl_long__array_borrow(storage, 1, (int32_t[]){5}, (int32_t[]){4 + dims}, (int32_t[]){2});
}

void set_shapes(sidl_prmi_Weights weights, const char *source, const char *target, sidl_BaseInterface *ex)
{
    int64_t storage[2][4 * REDIST_MAX_DIMS] = {{0}};
    struct sidl_long__array *shapes[] = {parse_shape(source, storage[0]), parse_shape(target, storage[1])};
    sidl_prmi_Weights_setShapes(weights, shapes[0], shapes[1], ex);
    sidl_long__array_deleteRef(shapes[0]);
    sidl_long__array_deleteRef(shapes[1]);
}

static bool is_shape(const struct redist_grid_shape *shape, const char *text)
{
    return strcmp(redist_join(shape->length, (int32_t)shape->dims, "x").text, text) == 0;
}

bool has_shapes(sidl_prmi_Weights weights, const char *source, const char *target)
{
    return is_shape(&prmi_weights_of(weights)->source, source) &&
           is_shape(&prmi_weights_of(weights)->target, target);
}

/* Those of files whose names end in ".nc". */
static int count_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char path[4096];
        const ssize_t length = readlinkat(dirfd(folder), entry->d_name, path, sizeof path);
        count += length > 3 && memcmp(path + length - 3, ".nc", 3) == 0;
    }
    closedir(folder);
    return count;
}

int main(int argc, char *argv[])
{
    static const struct {
        const char *name;
        void (*run)(char *words[]);
    } scenes[] = {{"links", scene_links},    {"bad_links", scene_bad_links},
                  {"shapes", scene_shapes},  {"product", scene_product},
                  {"list", scene_list},      {"refused", scene_refused},
                  {"cut", scene_cut},        {"file_shapes", scene_file_shapes},
                  {"spoiled", scene_spoiled}};
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    size_t scene = 0;
    REQUIRE(argc > 1);
    while (strcmp(scenes[scene].name, argv[1]) != 0)
        REQUIRE(++scene < sizeof scenes / sizeof *scenes);

    sidl_BaseInterface ex = NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    prmi_init(MPI_COMM_WORLD, &ex);
    require_success(ex);
    feenableexcept(traps);
    const int enabled = fegetexcept();
    scenes[scene].run(argv + 2);
    REQUIRE(fegetexcept() == enabled);
    fedisableexcept(traps);
    REQUIRE(count_descriptors() == 0);
    MPI_Finalize();
    return 0;
}
