/* start MPIEXEC: starts servers side by side, as Jobs and by the launcher alone, until each has answered a
 * call. `start --serve NAME` is such a server. */
#include <prmi.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/measure.h"
#include "crew_Sleeper.h"

enum { MEMBERS = 16, ROUNDS = 7 };

static sidl_BaseInterface ex;

static void must(void)
{
    if (ex)
        sidl_report_exception(ex);
    require(!ex, "a call failed");
}

static void serve(const char *name)
{
    crew_Sleeper sleeper = crew_Sleeper__create(&ex);
    prmi_publish(sleeper, name, &ex);
    must();
    prmi_serve_clients(1, &ex);
    must();
    crew_Sleeper_deleteRef(sleeper, &ex);
}

/* Takes the proxy. */
static crew_Sleeper greet(sidl_BaseInterface proxy)
{
    must();
    crew_Sleeper sleeper = crew_Sleeper__cast(proxy, &ex);
    sidl_BaseInterface_deleteRef(proxy, &ex);
    require(crew_Sleeper_sleep(sleeper, 0, &ex) == 0, "the result is wrong");
    must();
    return sleeper;
}

static void dismiss(crew_Sleeper sleepers[])
{
    for (int i = 0; i < MEMBERS; i++)
        crew_Sleeper_deleteRef(sleepers[i], &ex);
}

static void start_as_jobs(const char *self)
{
    sidl_prmi_Job jobs[MEMBERS];
    crew_Sleeper sleepers[MEMBERS];
    struct sidl_string__array *command =
        sidl_string__array_create1dInit(3, (char *[]){(char *)self, "--serve", "sleeper"});
    const double start = now();
    for (int i = 0; i < MEMBERS; i++) {
        jobs[i] = sidl_prmi_Job__create(&ex);
        sidl_prmi_Job_start(jobs[i], command, &ex);
        must();
    }
    for (int i = 0; i < MEMBERS; i++)
        sleepers[i] = greet(sidl_prmi_Job_connect(jobs[i], "sleeper", &ex));
    print_sample("job-start", "jobs", now() - start);
    dismiss(sleepers);
    for (int i = 0; i < MEMBERS; i++) {
        require(sidl_prmi_Job_wait(jobs[i], &ex) == 0 && !ex, "a job failed");
        sidl_prmi_Job_deleteRef(jobs[i], &ex);
    }
    sidl_string__array_deleteRef(command);
}

static void start_plainly(char *self, char *launcher)
{
    char names[MEMBERS][16];
    pid_t launchers[MEMBERS];
    crew_Sleeper sleepers[MEMBERS];
    const double start = now();
    for (int i = 0; i < MEMBERS; i++) {
        snprintf(names[i], sizeof names[i], "sleeper%d", i);
        char *const words[] = {launcher, "-n", "1", self, "--serve", names[i], NULL};
        require(posix_spawnp(&launchers[i], launcher, NULL, NULL, words, environ) == 0, "cannot launch");
    }
    for (int i = 0; i < MEMBERS; i++)
        sleepers[i] = greet(sidl_parallel_connect_named(&sidl_BaseInterface__type, names[i], &ex));
    print_sample("job-start", "plain", now() - start);
    dismiss(sleepers);
    for (int i = 0; i < MEMBERS; i++) {
        int status;
        require(waitpid(launchers[i], &status, 0) == launchers[i] && status == 0, "a launch failed");
    }
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--serve") == 0) {
        serve(argv[2]);
        return 0;
    }
    require(argc == 2, "usage: start MPIEXEC");
    /* Without MPI, which would leave settings here that a plain launch takes for its own. */
    sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
    prmi_init_context((sidl_prmi_ParallelContext)context, &ex);
    must();
    sidl_prmi_SerialParallelContext_deleteRef(context, &ex);
    for (int round = 0; round < ROUNDS; round++) {
        start_as_jobs(argv[0]);
        start_plainly(argv[0], argv[1]);
    }
    return 0;
}
