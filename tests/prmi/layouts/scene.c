/* Plays the scenes. */
#include "tests/prmi/layouts/scene.h"

#include <fnmatch.h>
#include <pthread.h>

#include <sidlx_rmi_SimpleOrb.h>

bool is_caller;
int rank, size, callers, callees;
const char *scene_name;
field_Model model;
struct random shared;

static struct scene *scenes;
static sidlx_rmi_SimpleOrb orb;
static pthread_t orb_thread;

void scene_register(struct scene *scene)
{
    struct scene **place = &scenes;
    while (*place && strcmp((*place)->name, scene->name) < 0)
        place = &(*place)->next;
    scene->next = *place;
    *place = scene;
}

sidl_prmi_ParallelArrayPart new_part(void)
{
    sidl_prmi_ParallelArrayPart part;
    MUST(part = sidl_prmi_ParallelArrayPart__create(&ex));
    return part;
}

void set_part(const char *argument, sidl_prmi_ParallelArrayPart part)
{
    MUST(prmi_set_part(model, argument, part, &ex));
    release(part);
}

static void start_simhandle(void)
{
    MUST(sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex));
    MUST(orb = sidlx_rmi_SimpleOrb__create(&ex));
    MUST(sidlx_rmi_SimpleOrb_requestLocalPort(orb, 0, &ex));
    sidl_rmi_ServerInfo server = sidl_rmi_ServerInfo__cast(orb, &ex);
    MUST(sidl_rmi_ServerRegistry_registerServer(server, &ex));
    release(server);
    MUST(orb_thread = (pthread_t)sidlx_rmi_SimpleOrb_run(orb, &ex));
}

static void stop_simhandle(void)
{
    MUST(sidlx_rmi_SimpleOrb_shutdown(orb, &ex));
    pthread_join(orb_thread, NULL);
    release(orb);
}

static void connect_model(void)
{
    struct sidl_string__array *urls;
    MUST(model = field_Model__connectNamed(scene_name, &ex));
    MUST(urls = field_Model__getParallelURLs(model, &ex));
    char *url = sidl_string__array_get1(urls, 0);
    REQUIRE(strstr(url, orb ? "simhandle:" : "prmi:") == url && sidlLength(urls, 0) == callees);
    free(url);
    sidl_string__array_deleteRef(urls);
}

static void play(const struct scene *scene)
{
    scene_name = scene->name;
    shared.state = mixed((uint64_t)setting("TEST_SEED", 1), setting("SCENES_SEED", 0));
    if (is_caller) {
        connect_model();
    } else {
        MUST(model = field_Model__create(&ex));
        MUST(prmi_publish(model, scene_name, &ex));
    }
    scene->play();
    if (!is_caller) {
        MUST(prmi_serve_clients(1, &ex));
        MUST(prmi_unpublish(scene_name, &ex));
    }
    release(model);
    if (is_caller && rank == 0)
        printf("played %s\n", scene_name);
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
    static char line[BUFSIZ];
    REQUIRE(argc >= 5);
    MPI_Init(&argc, &argv);
    setvbuf(stdout, line, _IOLBF, sizeof line);
    is_caller = strcmp(argv[1], "caller") == 0;
    callers = (int)strtol(argv[2], NULL, 10);
    callees = (int)strtol(argv[3], NULL, 10);
    implement_model();
    MUST(prmi_poll(&ex));
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    REQUIRE(size == (is_caller ? callers : callees));
    if (setting("SCENES_SIMHANDLE", 0))
        start_simhandle();
    for (const struct scene *scene = scenes; scene; scene = scene->next)
        if (is_chosen(scene, argv + 4))
            play(scene);
    REQUIRE(scene_name != NULL);
    MUST(prmi_finalize(&ex));
    if (orb)
        stop_simhandle();
    return MPI_Finalize();
}
