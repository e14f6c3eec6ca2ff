#!/bin/bash
# More than two programs, and threads.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"

three_clients_never_pair_different_calls() {
    local scene=solo_a_stream_from_each_of_several_clients client
    SUITE_CLIENTS=3 start callee mpi_run -n 3 "$suite" callee $scene
    for client in 1 2 3; do
        SUITE_STAMP=$client start "client$client" mpi_run -n "$client" "$suite" caller $scene
    done
    for client in client1 client2 client3 callee; do
        finish $client
    done
}

clients_are_served_in_turn() {
    local scene=solo_a_flood_does_not_starve_another_client
    SUITE_CLIENTS=2 start callee mpi_run -n 2 "$suite" callee $scene
    SUITE_FLOODS=1 start flood mpi_run -n 1 "$suite" caller $scene
    mpi_run -n 1 "$suite" caller $scene
    finish flood
    finish callee
}

the_helper_thread() {
    rm -f sent ran
    pair 2 2 solo_the_helper_thread_plans_and_moves_data
}

a_third_cohort() {
    start third mpi_run -n 2 "$suite" callee 'an_independent*'
    pair 2 3 solo_a_callee_passes_an_array_to_a_third_cohort
    finish third
}

a_bystander_in_the_launch() {
    SUITE_SPLIT=1 mpi_run -n 2 "$suite" caller 'random*' : -n 1 "$suite" bystander : -n 2 "$suite" callee 'random*' >all.log
    expect_match '^played' all.log
}

commands_count_for_no_loop() {
    local scene=solo_commands_and_failed_connections_count_for_no_loop
    start callee mpi_run -n 2 "$suite" callee $scene
    wait_until is_published $scene
    expect_equal 2 "$(timeout "$time_limit" prmi call $scene size)"
    mpi_run -n 2 "$suite" caller $scene
    finish callee
}

test_case three_clients_never_pair_different_calls
test_case clients_are_served_in_turn
test_case with PRMI_TRANSPORT=shm the_helper_thread
test_case with PRMI_TRANSPORT=tcp the_helper_thread
test_case a_third_cohort
test_case pair 2 2 solo_finalize_flushes_every_proxy_before_it_closes_any
test_case a_bystander_in_the_launch
test_case pair 2 4 solo_attributes_and_urls_are_checked
test_case with SUITE_THREADS=1 PRMI_TRANSPORT=shm pair 2 2 solo_threads_call_and_serve
test_case with SUITE_THREADS=1 PRMI_TRANSPORT=tcp pair 1 2 solo_threads_call_and_serve
test_case with SUITE_THREADS=1 pair 3 2 solo_threads_get_and_pass_objects_in_any_order
test_case commands_count_for_no_loop
test_case pair 1 3 solo_an_interrupt_ends_a_loop_on_all_ranks
test_case pair 2 2 solo_an_interrupt_ends_any_wait_and_breaks_its_proxy
test_case with PRMI_WINDOW_CALLS=5 pair 2 1 solo_an_independent_call_leaves_the_window_alike_on_all_ranks
test_case with PRMI_MAX_CONNECTIONS=40 pair 2 2 solo_a_burst_of_passed_objects_needs_few_links
