/* Plays the scenes. */
#include "tests/prmi/collective/scene.h"

#include <fnmatch.h>

int rank, size, callees;
const char *scene_name;

static struct scene *scenes;

void scene_register(struct scene *scene)
{
    struct scene **place = &scenes;
    while (*place && strcmp((*place)->name, scene->name) < 0)
        place = &(*place)->next;
    scene->next = *place;
    *place = scene;
}

struct sidl_double__array *my_block(int32_t length)
{
    const int32_t lower = (int32_t)((int64_t)length * rank / size),
                  upper = (int32_t)((int64_t)length * (rank + 1) / size) - 1;
    struct sidl_double__array *a = sidl_double__array_createCol(1, &lower, &upper);
    for (int32_t i = lower; i <= upper; i++)
        sidlArrayElem1(a, i) = i;
    return a;
}

void want_blocks(suite_Subject proxy, const char *argument)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    sidl_prmi_ParallelArrayPart_setPartToBlock(part, 0, &ex);
    MUST(prmi_set_part(proxy, argument, part, &ex));
    release(part);
}

void require_multiple(struct sidl_double__array *a, double factor)
{
    for (int32_t i = sidlLower(a, 0); i <= sidlUpper(a, 0); i++)
        REQUIRE(sidlArrayElem1(a, i) == factor * i);
    sidl_double__array_deleteRef(a);
}

static void play_caller(const struct scene *scene)
{
    suite_Subject subject;
    counts.ticks = 0;
    MUST(subject = suite_Subject__connectNamed(scene->name, &ex));
    struct sidl_string__array *urls;
    MUST(urls = suite_Subject__getParallelURLs(subject, &ex));
    callees = sidl_string__array_length(urls, 0);
    char *url = sidl_string__array_get1(urls, 0);
    const char *scheme = getenv("SUITE_PROTOCOL") ? getenv("SUITE_PROTOCOL") : "prmi";
    REQUIRE(strncmp(url, scheme, strlen(scheme)) == 0);
    free(url);
    sidl_string__array_deleteRef(urls);
    scene->call(subject);
    release(subject);
    if (rank == 0)
        printf("played %s\n", scene->name);
}

static void play_callee(const struct scene *scene)
{
    suite_Subject subject;
    counts.steps = counts.ticks = counts.elements = 0;
    MUST(subject = suite_Subject__create(&ex));
    MUST(prmi_publish(subject, scene->name, &ex));
    if (scene->serve)
        scene->serve(subject);
    else
        MUST(prmi_serve_clients((int)setting("SUITE_CLIENTS", 1), &ex));
    MUST(prmi_unpublish(scene->name, &ex));
    release(subject);
}

static bool is_chosen(const struct scene *scene, char **patterns)
{
    bool is_chosen = false;
    for (; *patterns; patterns++)
        is_chosen |= fnmatch(*patterns, scene->name, 0) == 0 &&
                     (strncmp(scene->name, "solo_", 5) != 0 || strcmp(*patterns, scene->name) == 0);
    return is_chosen;
}

int main(int argc, char **argv)
{
    int provided;
    REQUIRE(argc >= 2);
    if (setting("SUITE_THREADS", 0))
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    static char line[BUFSIZ];
    setvbuf(stdout, line, _IOLBF, sizeof line);
    const bool is_caller = strcmp(argv[1], "caller") == 0, is_bystander = strcmp(argv[1], "bystander") == 0;
    if (setting("SUITE_SPLIT", 0)) {
        MPI_Comm own;
        MPI_Comm_split(MPI_COMM_WORLD, is_caller + 2 * is_bystander, 0, &own);
        if (!is_bystander)
            MUST(prmi_init(own, &ex));
        MPI_Comm_free(&own);
    }
    if (is_bystander)
        return MPI_Finalize();
    if (!setting("SUITE_SPLIT", 0))
        MUST(prmi_poll(&ex));
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    protocol_start();
    int played = 0;
    for (const struct scene *scene = scenes; scene; scene = scene->next) {
        if (!is_chosen(scene, argv + 2))
            continue;
        scene_name = scene->name;
        (is_caller ? play_caller : play_callee)(scene);
        played++;
    }
    REQUIRE(played > 0);
    MUST(prmi_finalize(&ex));
    protocol_stop();
    REQUIRE(counts.subjects == 0);
    return MPI_Finalize();
}
