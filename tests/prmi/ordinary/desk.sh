#!/bin/bash
# Ordinary proxies between real processes: failures, callbacks, stopped peers, interrupts, and ranks that come home.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"
desk=$top_builddir/tests/prmi/ordinary/desk
export PRMI_WINDOW_CALLS=4

serve_alone() {
    start "$1" env DESK_ALONE=1 "$desk" serve "$1"
    wait_until test -s "$1.0"
}

# play SERVER SCENE...
play() {
    DESK_ALONE=1 timeout --verbose "$time_limit" "$desk" play "$@" >client.log 2>&1
}

failures_are_printed_once() {
    play "$1" flush_names_the_failures
    expect_match '^prmi: desk: desk.Clerk.post \(call 2\) failed: desk.Refusal: not today' client.log
    expect_equal 2 "$(grep -c '^prmi: ' client.log)"
}

the_end_collects_the_rest() {
    play one.0 the_end_collects_the_rest
    expect_equal 3 "$(grep -c '^prmi: ' client.log)"
    expect_equal 3 "$(grep -v '^prmi: ' client.log | grep -Ec 'desk.Clerk.(post|work).* failed')"
}

a_stopped_client_holds_up_nobody() {
    start stopped env DESK_ALONE=1 "$desk" play one.0 pass_objects_and_stop
    wait_until is_stopped "${started[stopped]}"
    kill -CONT "${started[one]}"
    play one.0 is_served is_served
    kill_job stopped
    wait_until grep -q 'desk.Clerk.post (call 1) failed' one.log
}

ranks_stay_parallel() {
    start wide mpi_run -n 2 "$desk" serve wide
    mpi_run -n 2 "$desk" play one.0 ranks_stay_parallel >client.log 2>&1
    play wide.0 ends_the_server
    finish wide
}

the_server_ends_well() {
    play one.0 ends_the_server
    finish one
}

two_programs_do_not_wait_for_each_other_at_their_ends() {
    start left env DESK_ALONE=1 timeout "$time_limit" "$desk" cross left right
    DESK_ALONE=1 timeout "$time_limit" "$desk" cross right left >right.log 2>&1
    finish left
}

a_call_to_a_third_party_is_not_lost_in_silence() {
    serve_alone middle
    serve_alone third
    play middle.0 passes_on_a_clerk_that_dies
    ! finish middle || fail "its status was 0"
    expect_match '^raised: ' middle.log
}

what_is_too_long_fails_only_its_call() {
    PRMI_MAX_HEADER_BYTES=64K serve_alone narrow
    PRMI_MAX_HEADER_BYTES=1M play narrow.0 what_is_too_long_fails_only_its_call the_last_call_is_answered
    finish narrow
}

objects_go_with_their_proxies() {
    serve_alone busy
    (ulimit -n 256 && play busy.0 objects_go_with_their_proxies ends_the_server)
    finish busy
}

serve_alone one
for server in one.0 one.simple; do
    test_case failures_are_printed_once "$server"
    test_case play "$server" dropped_tickets_fail_aloud
    test_case play "$server" one_flush_collects_both_kinds
    test_case play "$server" interrupts_end_waits
    test_case expect_failure 'fails at its end.*not today' timeout "$time_limit" "$desk" forget "$server"
done
test_case play one.simple interrupts_spare_idle_proxies
test_case the_end_collects_the_rest
for scene in callbacks_run_in_any_wait callbacks_run_in_a_ticket_book callbacks_finish_before_the_outcome \
    local_tickets_fail_together rallies_go_on arguments_are_let_go parallel_proxies_let_arguments_go \
    values_of_any_length_arrive connecting_tells_types_and_urls calls_can_be_made_by_hand \
    calls_outlast_a_timeout results_outlast_their_proxy a_child_leaves_the_parents_calls_alone; do
    test_case play one.0 "$scene"
done
test_case a_stopped_client_holds_up_nobody
test_case ranks_stay_parallel
test_case the_server_ends_well

test_case what_is_too_long_fails_only_its_call
test_case objects_go_with_their_proxies
serve_alone hiring
for scene in a_result_needs_no_second_answer a_reply_may_release_its_own_proxy \
    a_child_does_not_wait_for_the_parents_welcome a_fresh_result_raises_a_mismatch_at_once; do
    test_case play hiring.0 "$scene"
done
play hiring.0 ends_the_server
finish hiring
serve_alone lost
test_case play lost.0 a_lost_independent_call_is_named
serve_alone killed
test_case play killed.0 lost_tickets_fail_aloud
serve_alone doomed
test_case play doomed.0 a_loss_collects_earlier_failures
test_case two_programs_do_not_wait_for_each_other_at_their_ends
test_case a_call_to_a_third_party_is_not_lost_in_silence
