#!/bin/bash
# Programs that end as MPI programs do, without prmi_finalize.
. "$(dirname "$0")/../support/lib.sh"
. "$top_srcdir/tests/bos/lib.sh"

# calls_arrive PART COMMAND...
calls_arrive() {
    start server alone serial serve "$1"
    "${@:2}"
    finish server
    expect_match '^ran 3$' server.log
}

# calls_arrive_in_one_launch START
calls_arrive_in_one_launch() {
    expect_status 0 mpi_run -n 2 "$life" "$1" put : -n 1 "$life" "$1" serve
    expect_match 'ran 3' run.log
}

slow_ranks_finish() {
    expect_status 0 mpi_run "$@"
    expect_equal complete "$(cat results)"
}

# an_unseen_failure_is_told_once_and_kills_nobody START
an_unseen_failure_is_told_once_and_kills_nobody() {
    expect_status 1 served 3 "$1" fail_unseen
    expect_equal 1 "$(grep -c 'fails at its end' run.log)"
    expect_match 'fails at its end.*the mesh is tangled' run.log
    expect_equal complete "$(cat results)"
}

an_uncollected_failure_changes_only_status_0() {
    expect_status 1 mpi_run -n 1 "$life" single leave_a_failure 0
    expect_match 'nobody has collected' run.log
    expect_status 1 alone serial leave_a_failure 256
    expect_status 7 alone serial leave_a_failure 7
}

# later_handlers_work START
later_handlers_work() {
    expect_status 0 served 2 "$1" clean_up_late
    expect_equal 2 "$(grep -o 'cleaned up' run.log | wc -l)"
}

a_failing_rank_waits_for_nobody() {
    expect_failure 'giving up' mpi_run -n 2 "$life" library fail_alone
}

an_exit_in_a_method_is_a_loss() {
    start server alone serial serve
    alone serial quit_the_server
    finish server
}

a_collective_call_overtakes_no_earlier_call() {
    start server mpi_run -n 2 "$life" library serve notes
    PRMI_TRANSPORT=tcp alone - note_and_ask
    finish server
}

a_stopped_client_holds_up_no_release() {
    start server alone serial release_what_a_stopped_client_gave
    start client "$life" - give_and_stop
    wait_until is_stopped "${started[client]}"
    touch stopped
    finish server
}

a_failed_start_names_its_cause() {
    expect_status 4 with PRMI_WINDOW_BYTES=lots mpi_run -n 1 "$life" library start_badly
    expect_match 'prmi_comm cannot start the library.*PRMI_WINDOW_BYTES' run.log
}

scene slow_ranks_finish -n 2 "$life" library write_slowly
scene slow_ranks_finish -n 1 "$life" library start_only : -n 1 "$life" library write_slowly
scene an_unseen_failure_is_told_once_and_kills_nobody library
scene an_unseen_failure_is_told_once_and_kills_nobody single
scene calls_arrive client mpi_run -n 2 "$life" library put 256
scene calls_arrive client mpi_run -n 2 "$life" single put
scene calls_arrive client alone serial put
scene calls_arrive notes alone - note
scene calls_arrive notes alone - note_in_a_child
scene a_collective_call_overtakes_no_earlier_call
scene a_stopped_client_holds_up_no_release
scene alone serial exit_on_another_thread
scene calls_arrive_in_one_launch library
scene with PRMI_TRANSPORT=mpi calls_arrive_in_one_launch library
scene with PRMI_TRANSPORT=mpi calls_arrive_in_one_launch single
scene served 1 -single call_after_mpi
scene an_uncollected_failure_changes_only_status_0
scene later_handlers_work library
scene later_handlers_work single
scene a_failing_rank_waits_for_nobody
scene an_exit_in_a_method_is_a_loss
scene served 2 library fork_and_go_on
scene mpi_run -n 2 "$life" -single fortran_handles
scene a_failed_start_names_its_cause
finish_scenes
