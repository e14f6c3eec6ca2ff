#!/bin/bash
# What goes on while a thread is in the library: MPI, other threads, and signal handlers.
. "$(dirname "$0")/../support/lib.sh"
. "$top_srcdir/tests/bos/lib.sh"

served_alone() {
    start server alone serial serve notes
    alone "$@"
}

an_interrupted_rank_ends_without_the_others() {
    expect_failure 'MPI was not finalized' mpi_run -n 2 "$life" library interrupt_an_exchange never
}

# an_interrupted_start_raises WORD
an_interrupted_start_raises() {
    start job mpi_run -n 2 "$life" -single interrupt_the_start "$1"
    wait_until test -e raised
}

# a_check_ends_the_wait_for_other_ranks ARGUMENT...
a_check_ends_the_wait_for_other_ranks() {
    start server alone serial serve notes
    start job mpi_run -n 2 "$life" "$@"
    wait_until test -e raised
}

a_check_ends_serve_loops() {
    start client alone serial keep_busy
    alone serial check_in_serve_loops
}

# methods_have_their_stack MEBIBYTES ULIMIT-OPTION...
methods_have_their_stack() {
    [[ $SANITIZER == no && $(ulimit -H -s) == unlimited ]] || return 0
    ulimit "${@:2}"
    start server alone serial serve_in_background
    alone serial inspect "$1"
    finish server
}

scene an_interrupted_rank_ends_without_the_others
scene mpi_run -n 2 "$life" library interrupt_an_exchange late
scene mpi_run -n 2 "$life" single interrupt_an_exchange late
scene an_interrupted_start_raises world
scene with PRMI_TRANSPORT=mpi an_interrupted_start_raises self
scene served_alone serial fork_under_another_lock
scene with PRMI_TRANSPORT=shm served_alone serial fork_in_a_call
scene served_alone serial exit_with_the_lock
scene alone - interrupt_many_threads
scene served_alone serial check_in_calls
scene a_check_ends_the_wait_for_other_ranks single check_in_exchanges
scene with PRMI_TRANSPORT=mpi a_check_ends_the_wait_for_other_ranks -single check_in_the_start
scene a_check_ends_serve_loops
scene alone - check_on_a_socket
scene alone - check_on_one_thread
scene served 2 single overlap collective
scene served 2 serialized overlap collective
scene served 2 -multiple overlap alone
scene served 2 -funneled overlap busy
scene mpi_run -n 1 "$life" single serve_while_receiving : -n 1 "$life" single send_to_server
scene served 1 funneled wait_on_a_thread
scene served 1 serialized wait_on_a_thread
scene served 1 single stay_idle crowded
scene served 1 single stay_idle uneven
scene served 1 -multiple wait_after_mpi
scene with PRMI_TRANSPORT=mpi mpi_run -n 2 "$life" -funneled use_a_forbidden_thread
scene with PRMI_TRANSPORT=mpi mpi_run -n 1 "$life" funneled call_over_mpi_from_a_forbidden_thread : -n 1 "$life" single serve
scene methods_have_their_stack 24 -s unlimited
scene methods_have_their_stack 24 -s unlimited -v 900000
scene methods_have_their_stack 8 -s 8192
finish_scenes
