#!/bin/bash
# What C++ has and the other languages lack: handles that count, exceptions by type, views, and destructors.
. "$(dirname "$0")/../../support/lib.sh"
[[ $CXX != no ]] || skip "there is no C++ compiler"
flags=(-O0 -g -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror -I.)

cp "$top_srcdir"/tests/bindings/cxx/lab/* .
chmod u+w ./*
sidlc --server=cxx --generate-hooks lab.sidl 2>sidlc.log
printf '#include "%s"\n' ./*.c >c.joined
printf '#include "%s"\n' ./*.cxx >cxx.joined
tree_cc -I. -c -x c c.joined -o c.o
tree_cxx "${flags[@]}" -x c++ cxx.joined -x none c.o -o trials

client() {
    mpi_run -n 2 ./trials "$1"
}

# A launcher may end the other rank first, so the status is any but a timeout's.
a_handle_that_an_exception_destroys_does_not_wait() {
    expect_failure 'rank 1 has unwound' client unwinding
}

an_uncaught_exception_ends_the_job() {
    ulimit -c 0
    expect_failure 'lab.Spill: on one rank' client uncaught
}

a_static_handle_does_not_hold_up_a_failing_exit() {
    expect_failure 'rank 1 is leaving' client static-and-failing
}

a_failure_at_the_last_release_fails_the_program() {
    expect_failure 'lab.Bench.deleteRef failed: lab.Spill: posted' client unheard
}

a_global_handle_is_flushed_at_exit() {
    expect_failure 'fails at its end: lab.Spill: posted' client global
}

a_lost_client_does_not_fail_the_server_that_holds_its_object() {
    expect_failure 'the client vanishes' client vanishing
    client quit
    finish server
}

test_case ./trials local
# It must outlast a client that hangs, which its end would set free.
time_limit=$((3 * time_limit)) start server mpi_run -n 2 ./trials server
test_case client failures
test_case client outliving
test_case a_failure_at_the_last_release_fails_the_program
test_case a_global_handle_is_flushed_at_exit
test_case a_handle_that_an_exception_destroys_does_not_wait
test_case an_uncaught_exception_ends_the_job
test_case a_static_handle_does_not_hold_up_a_failing_exit
test_case a_lost_client_does_not_fail_the_server_that_holds_its_object
