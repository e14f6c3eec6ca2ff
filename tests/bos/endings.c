/* Parts that end in all the ways in which programs do. */
#include <signal.h>
#include <sys/wait.h>

#include "sidl/runtime/rmi/failures.h"
#include "tests/bos/life.h"

/* More than the links hold, so that calls are still on their way at the end. */
enum { LENGTH = 1 << 20 };
/* Longer than a launcher waits before it kills. */
enum { SLOW_MICROSECONDS = 1500000 };

static life_Worker worker;

PART(put)
{
    start();
    worker = connect_cohort();
    struct sidl_double__array *u = ones(LENGTH);
    for (int i = 0; i < 3; i++)
        MUST(life_Worker_put(worker, u, &ex));
    end_plainly();
    return is("256") ? 256 : 0;
}

PART(note)
{
    start();
    worker = connect_alone();
    struct sidl_double__array *u = ones(LENGTH);
    for (int i = 0; i < 3; i++)
        MUST(life_Worker_note(worker, u, &ex));
    return end_plainly();
}

/* The collective call takes another way to the server. */
PART(note_and_ask)
{
    start();
    worker = connect_alone();
    struct sidl_double__array *u = ones(3 * LENGTH);
    MUST(life_Worker_ping(worker, &ex));
    for (int i = 0; i < 2; i++)
        MUST(life_Worker_note(worker, u, &ex));
    REQUIRE(life_Worker_notes(worker, &ex) == 2);
    MUST(life_Worker_note(worker, u, &ex));
    return end_plainly();
}

PART(note_in_a_child)
{
    int status;
    start();
    MUST(life_Worker_ping(connect_alone(), &ex));
    const pid_t child = fork();
    if (child == 0)
        exit(part_note());
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    return 0;
}

PART(give_and_stop)
{
    start();
    MUST(life_Worker_keep(connect_alone(), life_Worker__create(&ex), &ex));
    return raise(SIGSTOP);
}

PART(call_after_mpi)
{
    start();
    worker = connect_alone();
    MUST(life_Worker_ping(worker, &ex));
    MPI_Finalize();
    MUST_RAISE("sidl.RuntimeException", life_Worker_ping(worker, &ex));
    return 0;
}

/* The file is never closed, and the line has no end. */
static void write_results(void)
{
    if (rank != 0)
        return;
    usleep(SLOW_MICROSECONDS);
    FILE *results = fopen("results", "w");
    REQUIRE(results && fputs("complete", results) >= 0);
}

PART(write_slowly)
{
    start();
    write_results();
    return 0;
}

PART(start_only)
{
    start();
    return end_plainly();
}

/* A handler from before the start runs after the library's. */
PART(fail_unseen)
{
    atexit(write_results);
    start();
    MUST(life_Worker_fail(connect_cohort(), &ex));
    return end_plainly();
}

PART(leave_a_failure)
{
    static struct sidl_failures failures;
    start();
    sidl_loop_lock();
    sidl_failures_add(&failures, &(struct sidl_failure){.type = "T", .method = "m", .why = "no"}, false);
    sidl_loop_unlock();
    MUST(prmi_finalize(&ex));
    end_plainly();
    return (int)strtol(word, NULL, 10);
}

static void clean_up(void)
{
    MPI_Barrier(prmi_comm());
    life_Worker_deleteRef(worker, &ex);
    SIDL_CLEAR(ex);
    MUST(prmi_finalize(&ex));
    MPI_Finalize();
    puts("cleaned up");
}

PART(clean_up_late)
{
    atexit(clean_up);
    start();
    worker = connect_cohort();
    MUST(life_Worker_put(worker, ones(1), &ex));
    return 0;
}

PART(fail_alone)
{
    start();
    if (rank == 0)
        await_file("never");
    fputs("giving up\n", stderr);
    return 3;
}

PART(quit_the_server)
{
    start();
    MUST_RAISE("sidl.prmi.PeerLostException", life_Worker_quit(connect_cohort(), &ex));
    return 0;
}

PART(fork_and_go_on)
{
    int status;
    start();
    worker = connect_cohort();
    const pid_t child = fork();
    if (child == 0)
        exit(0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    MUST(life_Worker_put(worker, ones(1), &ex));
    return end_plainly();
}

PART(fortran_handles)
{
    int likeness;
    start();
    MUST(prmi_init_f(MPI_Comm_c2f(MPI_COMM_SELF), &ex));
    REQUIRE(MPI_Comm_f2c(prmi_comm_f()) == prmi_comm());
    MPI_Comm_compare(prmi_comm(), MPI_COMM_SELF, &likeness);
    REQUIRE(likeness == MPI_CONGRUENT);
    const MPI_Fint null = MPI_Comm_c2f(MPI_COMM_NULL);
    MPI_Finalize();
    REQUIRE(prmi_comm_f() == null);
    return 0;
}

PART(start_badly)
{
    return prmi_comm() == MPI_COMM_NULL ? 4 : 0;
}
