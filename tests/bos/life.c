/* Picks the part to play, and has what the parts share. */
#include "tests/bos/life.h"

enum { MOST_PARTS = 64 };

int rank;
bool owns_mpi;
const char *word;
_Thread_local sidl_BaseInterface ex;

static const char *manner;
static struct part {
    const char *name;
    int (*play)(void);
} parts[MOST_PARTS];
static int part_count;

void add_part(const char *name, int (*play)(void))
{
    REQUIRE(part_count < MOST_PARTS);
    parts[part_count++] = (struct part){name, play};
}

bool is(const char *wanted)
{
    return strcmp(word, wanted) == 0;
}

void touch(const char *file)
{
    FILE *made = fopen(file, "w");
    REQUIRE(made && fclose(made) == 0);
}

void await_file(const char *file)
{
    while (access(file, F_OK) != 0)
        usleep(2000);
}

void on_thread(void *(*run)(void *argument), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run, argument) == 0 && pthread_join(thread, NULL) == 0);
}

void start(void)
{
    const int level = strstr(manner, "multiple")     ? MPI_THREAD_MULTIPLE
                      : strstr(manner, "serialized") ? MPI_THREAD_SERIALIZED
                      : strstr(manner, "funneled")   ? MPI_THREAD_FUNNELED
                                                     : MPI_THREAD_SINGLE;
    const bool is_serial = strcmp(manner, "serial") == 0;
    int provided;
    owns_mpi = !is_serial && strcmp(manner, "library") != 0 && strcmp(manner, "-") != 0;
    if (owns_mpi)
        REQUIRE(MPI_Init_thread(NULL, NULL, level, &provided) == MPI_SUCCESS && provided == level);
    if (is_serial) {
        sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
        MUST(prmi_init_context((sidl_prmi_ParallelContext)context, &ex));
        sidl_prmi_SerialParallelContext_deleteRef(context, &ex);
    } else if (manner[0] != '-') {
        MPI_Comm_rank(prmi_comm(), &rank);
    } else if (owns_mpi) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
}

life_Worker connect_cohort(void)
{
    static life_Worker volatile kept; /* where the leak checker sees it */
    MUST(kept = life_Worker__connectNamed("worker", &ex));
    return kept;
}

life_Worker connect_alone(void)
{
    static life_Worker volatile kept[2];
    static int count;
    REQUIRE(count < 2);
    char url[256];
    await_file("url");
    FILE *file = fopen("url", "r");
    REQUIRE(file && fgets(url, sizeof url, file) && fclose(file) == 0);
    MUST(kept[count] = life_Worker__connect(url, &ex));
    return kept[count++];
}

struct sidl_double__array *ones(int32_t length)
{
    static struct sidl_double__array *volatile kept;
    const int32_t first = rank * length;
    kept = sidl_double__array_createCol(1, &first, &(int32_t){first + length - 1});
    for (int32_t i = 0; i < length; i++)
        kept->d_firstElement[i] = 1;
    return kept;
}

int end_plainly(void)
{
    if (owns_mpi)
        MPI_Finalize();
    return 0;
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 3);
    manner = argv[1];
    word = argc > 3 ? argv[3] : "";
    for (int i = 0; i < part_count; i++)
        if (strcmp(parts[i].name, argv[2]) == 0)
            return parts[i].play();
    require_at(false, "there is such a part", __FILE__, __LINE__);
}
