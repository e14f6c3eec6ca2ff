/* The worker, and the parts that serve it. */
#include <fenv.h>
#include <signal.h>

#include "life_Worker_Impl.h"
#include "tests/bos/life.h"

#define SELF SIDL_UNUSED life_Worker self
#define EX sidl_BaseInterface *_ex

static int calls;
static life_Worker kept;

void impl_life_Worker_put(SELF, SIDL_UNUSED struct sidl_double__array *u, EX)
{
    *_ex = NULL;
    calls++;
}

void impl_life_Worker_note(SELF, SIDL_UNUSED struct sidl_double__array *u, EX)
{
    *_ex = NULL;
    if (++calls == 3)
        prmi_stop();
}

int32_t impl_life_Worker_notes(SELF, EX)
{
    *_ex = NULL;
    return calls;
}

void impl_life_Worker_keep(SELF, life_Worker other, EX)
{
    kept = life_Worker__cast(other, _ex);
    prmi_stop();
}

void impl_life_Worker_fail(SELF, EX)
{
    *_ex = NULL;
    SIDL_THROW(*_ex, sidl_SIDLException, "the mesh is tangled");
EXIT:;
}

double impl_life_Worker_sum(SELF, struct sidl_double__array *u, EX)
{
    double sum = 0;
    *_ex = NULL;
    for (int32_t i = sidlLower(u, 0); i <= sidlUpper(u, 0); i++)
        sum += sidlArrayElem1(u, i);
    return sum;
}

void impl_life_Worker_gate(SELF, const char *file, EX)
{
    *_ex = NULL;
    await_file(file);
}

void impl_life_Worker_hold(SELF, const char *file, EX)
{
    *_ex = NULL;
    await_file(file);
}

void impl_life_Worker_doze(SELF, EX)
{
    *_ex = NULL;
    usleep(20000);
    calls++;
}

void impl_life_Worker_nod(SELF, EX)
{
    *_ex = NULL;
}

void impl_life_Worker_ping(SELF, EX)
{
    *_ex = NULL;
}

void impl_life_Worker_quit(SELF, EX)
{
    *_ex = NULL;
    exit(0);
}

void impl_life_Worker_inspect(SELF, int32_t mebibytes, EX)
{
    *_ex = NULL;
    volatile char locals[mebibytes << 20];
    for (size_t i = sizeof locals; i > 0; i -= 1024)
        locals[i - 1] = 1;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    REQUIRE(sigismember(&blocked, SIGUSR2) && !sigismember(&blocked, SIGTERM));
    REQUIRE(fegetround() == FE_UPWARD);
}

static void publish(void)
{
    life_Worker worker = life_Worker__create(&ex);
    MUST(prmi_publish(worker, "worker", &ex));
    char *url = rank == 0 ? life_Worker__getURL(worker, &ex) : NULL;
    FILE *file = url ? fopen("url.new", "w") : NULL;
    REQUIRE(rank > 0 ||
            (file && fputs(url, file) >= 0 && fclose(file) == 0 && rename("url.new", "url") == 0));
    free(url);
    life_Worker_deleteRef(worker, &ex);
}

/* Until one client has left or, for "notes", three notes have come. */
PART(serve)
{
    start();
    publish();
    if (is("notes"))
        MUST(prmi_serve(&ex));
    else
        MUST(prmi_serve_clients(1, &ex));
    printf("ran %d\n", calls);
    return end_plainly();
}

PART(release_what_a_stopped_client_gave)
{
    start();
    publish();
    MUST(prmi_serve(&ex));
    await_file("stopped");
    MUST(life_Worker_deleteRef(kept, &ex));
    return end_plainly();
}

static void *exit_soon(SIDL_UNUSED void *unused)
{
    usleep(200000);
    exit(0);
}

PART(exit_on_another_thread)
{
    pthread_t thread;
    start();
    publish();
    REQUIRE(pthread_create(&thread, NULL, exit_soon, NULL) == 0 && pthread_detach(thread) == 0);
    prmi_serve(&ex);
    _exit(5);
}

PART(serve_in_background)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR2);
    start();
    publish();
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    fesetround(FE_UPWARD);
    MUST(prmi_serve_in_background(&ex));
    await_file("inspected");
    return end_plainly();
}

PART(inspect)
{
    start();
    MUST(life_Worker_inspect(connect_cohort(), (int32_t)strtol(word, NULL, 10), &ex));
    touch("inspected");
    return 0;
}

/* The client sends before it calls, and so waits for the serve loop to take the message. */
PART(serve_while_receiving)
{
    enum { SIZE = 4 << 20 };
    static char message[SIZE];
    MPI_Request request;
    start();
    publish();
    MPI_Irecv(message, SIZE, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    MUST(prmi_serve_clients(1, &ex));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return end_plainly();
}

PART(send_to_server)
{
    enum { SIZE = 4 << 20 };
    static char message[SIZE];
    start();
    life_Worker worker = connect_cohort();
    MUST(life_Worker_ping(worker, &ex));
    MPI_Ssend(message, SIZE, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    return end_plainly();
}
