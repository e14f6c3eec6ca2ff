/* `PROGRAM local`, `PROGRAM server`, or `PROGRAM TRIAL` for a client. */
#include "trials.hxx"

int main(int argc, char **argv) /* NOLINT(bugprone-exception-escape): one trial is about that */
{
    const std::string role = argc > 1 ? argv[1] : "";
    if (role == "local") {
        try_locally();
    } else if (role == "server") {
        lab::Bench_impl bench;
        bench.is_last_rank = rank() == 1;
        prmi::publish(bench, "bench");
        prmi::serve();
    } else {
        return try_remotely(role);
    }
    return 0;
}
