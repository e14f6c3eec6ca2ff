/* groups WORK PRMI LIBRARY MPIEXEC: group calls and remote creation. Without arguments, an MPI rank that only
 * starts. */
#include <prmi.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/measure.h"
#include "crew_Sleeper.h"

enum { MEMBERS = 16, CREATED = 15, MILLISECONDS = 50, ROUNDS = 9, URL_SIZE = 256 };

static void must(sidl_BaseInterface ex)
{
    if (ex)
        sidl_report_exception(ex);
    require(!ex, "a call failed");
}

static pid_t spawn(char *const words[])
{
    pid_t child;
    require(posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0, "cannot start a program");
    return child;
}

static void finish(pid_t child)
{
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "a program failed");
}

/* Starts `prmi serve`, and waits for its URL. */
static pid_t start_server(char *tool, char *library, int number, char url[URL_SIZE])
{
    char path[32];
    snprintf(path, sizeof path, "urls-%d", number);
    const pid_t child = spawn((char *[]){tool, "serve", "--urls", path, library, NULL});
    FILE *file;
    while (!(file = fopen(path, "re"))) {
        require(waitpid(child, NULL, WNOHANG) == 0, "a server has ended");
        usleep(1000);
    }
    require(fgets(url, URL_SIZE, file), "a server gave no URL");
    url[strcspn(url, "\n")] = '\0';
    fclose(file);
    return child;
}

static sidl_prmi_Group create_members(char urls[][URL_SIZE], int count)
{
    sidl_BaseInterface ex;
    sidl_prmi_Group group = sidl_prmi_Group__create(&ex);
    for (int i = 0; i < count; i++) {
        crew_Sleeper member = crew_Sleeper__createRemote(urls[i], &ex);
        must(ex);
        sidl_prmi_Group_add(group, (sidl_BaseInterface)member, &ex);
        must(ex);
        crew_Sleeper_deleteRef(member, &ex);
    }
    return group;
}

static double sleep_all(sidl_prmi_Group group, int32_t milliseconds)
{
    sidl_BaseInterface ex;
    int32_t sum;
    const double start = now();
    prmi_group_call(group, "sleep", &ex, prmi_same(milliseconds), prmi_reduce(PRMI_SUM, &sum));
    const double seconds = now() - start;
    must(ex);
    require(sum == milliseconds * sidl_prmi_Group_getSize(group, &ex), "the sum is wrong");
    return seconds;
}

static void compare_calls(char urls[][URL_SIZE])
{
    sidl_BaseInterface ex;
    sidl_prmi_Group all = create_members(urls, MEMBERS);
    crew_Sleeper one = (crew_Sleeper)sidl_prmi_Group_getMember(all, 0, &ex);
    for (int round = 0; round < ROUNDS; round++) {
        print_sample("group-call", "group", sleep_all(all, MILLISECONDS));
        const double start = now();
        require(crew_Sleeper_sleep(one, MILLISECONDS, &ex) == MILLISECONDS, "the result is wrong");
        print_sample("group-call", "one", now() - start);
    }
    crew_Sleeper_deleteRef(one, &ex);
    sidl_prmi_Group_deleteRef(all, &ex);
}

/* The servers run already, as POP-C++'s job managers do. */
static void compare_creation(char urls[][URL_SIZE], char *self, char *launcher)
{
    char ranks[8];
    snprintf(ranks, sizeof ranks, "%d", CREATED);
    for (int round = 0; round < ROUNDS; round++) {
        sidl_BaseInterface ex;
        double start = now();
        sidl_prmi_Group group = create_members(urls, CREATED);
        print_sample("group-create", "prmi", now() - start);
        sleep_all(group, 1);
        sidl_prmi_Group_deleteRef(group, &ex);
        start = now();
        finish(spawn((char *[]){launcher, "-n", ranks, self, NULL}));
        print_sample("group-create", "mpi", now() - start);
    }
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return MPI_Init(NULL, NULL) || MPI_Finalize();
    require(argc == 5, "usage: groups group-call|group-create PRMI LIBRARY MPIEXEC");
    char urls[MEMBERS][URL_SIZE];
    pid_t servers[MEMBERS];
    for (int i = 0; i < MEMBERS; i++)
        servers[i] = start_server(argv[2], argv[3], i, urls[i]);
    if (strcmp(argv[1], "group-call") == 0)
        compare_calls(urls);
    else
        compare_creation(urls, argv[0], argv[4]);
    sidl_BaseInterface ex;
    prmi_finalize(&ex);
    for (int i = 0; i < MEMBERS; i++)
        finish(spawn((char *[]){argv[2], "stop", urls[i], NULL}));
    for (int i = 0; i < MEMBERS; i++)
        finish(servers[i]);
    return 0;
}
