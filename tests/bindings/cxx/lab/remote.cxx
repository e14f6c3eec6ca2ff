/* How the handles of a parallel proxy end. */
#include <unistd.h>

#include "trials.hxx"

using lab::Bench;

static Bench global;

static Bench find_bench()
{
    return Bench::_connectNamed("bench");
}

/* Rank 1 makes a call that rank 0 never does, so to flush the proxy there is to wait for ever. */
static void part_ways(const Bench &bench)
{
    bench.posted();
    if (rank() == 1)
        bench.post(false);
}

static void throw_on_one_rank()
{
    const Bench bench = find_bench();
    part_ways(bench);
    if (rank() == 1)
        throw lab::Spill("on one rank");
    MPI_Barrier(prmi::comm());
}

static int unwinding()
{
    try {
        throw_on_one_rank();
    } catch (const lab::Spill &) {
        std::fputs("rank 1 has unwound\n", stderr);
        MPI_Barrier(prmi::comm());
    }
    return 3;
}

/* Its destructor runs before the library's exit handler. */
static int static_and_failing()
{
    static const Bench bench = find_bench();
    part_ways(bench);
    if (rank() == 0)
        MPI_Barrier(prmi::comm());
    std::fputs("rank 1 is leaving\n", stderr);
    return 3;
}

static void failures_reach_all_ranks()
{
    Bench bench = find_bench();
    THROWS(sidl::LangSpecificException, "100% %s wrong", bench.provoke("standard"));
    THROWS(lab::Alarming, "hot", bench.provoke("fire"));
    THROWS(sidl::prmi::MismatchException, "provoke", bench.provoke(std::to_string(rank())));
    THROWS(sidl::PreViolation, "null character", bench.provoke(std::string("a\0b", rank() ? 3 : 1)));
    THROWS(sidl::PreViolation, "was given a remote", lab::Bench_impl::_of(bench));

    const Bench second = Bench::_connectParallel(bench._getParallelURLs());
    bench.post(true);
    THROWS(lab::Spill, "posted", bench.deleteRef());
    CHECK(bench._is_nil());

    /* A failure that has been caught does not come again at the proxy's end. */
    prmi::set_timeout(second, 0.05);
    THROWS(sidl::rmi::TimeOutException, "", second.doze(0.5));
}

static void the_last_release_flushes()
{
    const Bench observer = find_bench();
    const int before = observer.posted();
    {
        const Bench bench = find_bench();
        for (int i = 0; i < 100; i++)
            bench.post(false);
    }
    CHECK(observer.posted() == before + 100);

    find_bench().post(true);
    THROWS(sidl::PostViolation, "lab.Spill: posted", prmi::finalize());
    THROWS(std::exception, "", observer.posted());
}

static void handles_outlive_mpi()
{
    MPI_Init(nullptr, nullptr);
    const Bench bench = find_bench();
    global = find_bench();
    auto pending = bench.ramp_send(1);
    bench.post(false);
    MPI_Finalize();
}

int try_remotely(const std::string &trial)
{
    if (trial == "unwinding")
        return unwinding();
    if (trial == "static-and-failing")
        return static_and_failing();
    if (trial == "uncaught") {
        throw_on_one_rank();
    } else if (trial == "failures") {
        failures_reach_all_ranks();
        the_last_release_flushes();
    } else if (trial == "unheard") {
        find_bench().post(true);
    } else if (trial == "outliving") {
        handles_outlive_mpi();
    } else if (trial == "global") {
        global = find_bench();
        global.post(true);
    } else if (trial == "vanishing") {
        global = find_bench();
        global.subscribe(lab::Spoon::_create());
        global.post(false);
        usleep(200000); /* The server rings meanwhile, and nobody answers. */
        std::fputs("the client vanishes\n", stderr);
        return 3;
    } else {
        find_bench().quit();
    }
    return 0;
}
