#!/bin/bash
# Lost, late and stopped peers.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
simple=an_independent_call_goes_to_the_home_rank

no_server() {
    PRMI_NAMES=elsewhere PRMI_STALL_SECONDS=0.2 PRMI_CONNECT_SECONDS=0.6 expect_failure 'TimeOutException' mpi_run -n 2 "$suite" caller $simple
    expect_equal 1 "$(grep -c "has waited 0.2 s for the name '$simple' in $PWD/elsewhere" failure.out)"
}

a_new_server_takes_a_dead_ones_name() {
    start old mpi_run -n 2 "$suite" callee $simple
    wait_until is_published $simple
    expect_failure 'is held by process' mpi_run -n 1 "$suite" callee $simple
    kill_job old
    wait_until is_stale $simple
    start caller mpi_run -n 2 "$suite" caller $simple
    sleep 0.3
    mpi_run -n 3 "$suite" callee $simple
    finish caller
    expect_equal '' "$(ls -A "$PRMI_NAMES")"
}

two_servers_race_for_a_name() {
    local won=0 name
    start first mpi_run -n 1 "$suite" callee $simple
    start second mpi_run -n 1 "$suite" callee $simple
    wait_until grep -q 'is held by process' first.log second.log
    mpi_run -n 1 "$suite" caller $simple
    for name in first second; do
        ! finish $name || won=$((won + 1))
    done
    expect_equal 1 $won
}

a_wrong_launcher() {
    OMPI_COMM_WORLD_SIZE=4 PMI_SIZE='' expect_failure 'RankException.*the launcher does not belong' timeout "$time_limit" "$top_builddir/examples/heat/solver"
}

a_server_outlives_a_failed_client() {
    local scene=solo_a_client_fails_with_its_proxies_open
    start callee mpi_run -n 2 "$suite" callee $scene
    expect_failure 'played it' mpi_run -n 2 "$suite" caller $scene
    finish callee
}

# stalls SCENE PATTERN
stalls() {
    PRMI_STALL_SECONDS=0.5 pair 3 2 "$1"
    expect_equal 1 "$(grep -c 'has waited.* in suite' caller.log)"
    expect_match "has waited 0.5 s, since [0-9:]{8}, in $2" caller.log
}

# Prints the stopped processes of a job; fails if there is none.
stopped_in() {
    ps -o pid=,stat= -p "$(process_tree "${started[$1]}" | paste -sd,)" | awk '$2 ~ /^T/ { print $1; found = 1 } END { exit !found }'
}

a_stopped_rank_is_not_lost() {
    local scene=solo_a_callee_rank_is_stopped
    start callee mpi_run -n 2 "$suite" callee $scene
    PRMI_STALL_SECONDS=0.5 start caller mpi_run -n 2 "$suite" caller $scene
    wait_until grep -q "in suite.Subject.pause on '.*' for .*rank 1" caller.log
    sleep 2.5
    kill -CONT "$(stopped_in callee)"
    finish caller
    finish callee
}

a_stopped_client_holds_up_nobody() {
    local scene=$1
    SUITE_CLIENTS=2 start callee mpi_run -n 2 "$suite" callee $scene
    SUITE_STOPS=1 start caller mpi_run -n 1 "$suite" caller $scene
    wait_until stopped_in caller
    mpi_run -n 1 "$suite" caller $scene
    kill -CONT "$(stopped_in caller)"
    finish caller
    finish callee
}

# client SIDL-EDIT CALL: builds a client from a changed SIDL file.
client() {
    rm -rf gen
    sed "$1" "$top_srcdir/examples/hello/hello.sidl" >changed.sidl
    sidlc --client=c -o gen changed.sidl
    tree_cc -Igen gen/*.c -x c - -x none -o client <<END
#include <prmi.h>
#include "hello_World.h"
int main(void)
{
    sidl_BaseInterface ex, refusal;
    hello_World world = hello_World__connectNamed("world", &ex);
    $2;
    if (refusal)
        sidl_report_exception(refusal);
    SIDL_CLEAR(refusal);
    hello_World_deleteRef(world, &ex);
    prmi_finalize(&ex);
    return ex != NULL;
}
END
    timeout "$time_limit" ./client >client.log 2>&1
}

# The client has no implementation of the class that is thrown, and no MPI launcher.
a_stand_in() {
    local scene=an_independent_call_goes_to_the_home_rank
    sidlc --client=c -o stubs "$top_srcdir/tests/prmi/collective/suite.sidl"
    tree_cc -Istubs stubs/suite_{Subject,Sized,Fragile,Oops,Point,Colour}_Stub.c -x c - -x none -o serial <<END
#include <prmi.h>
#include "suite_Subject.h"
int main(void)
{
    sidl_BaseInterface ex, thrown;
    sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
    prmi_init_context((sidl_prmi_ParallelContext)context, &ex);
    suite_Subject subject = suite_Subject__connectNamed("$scene", &ex);
    suite_Subject_fail(subject, 2, &thrown);
    sidl_report_exception(thrown);
    suite_Oops oops = suite_Oops__cast(thrown, &ex);
    suite_Oops_deleteRef(oops, &ex);
    SIDL_CLEAR(thrown);
    prmi_finalize(&ex);
    suite_Subject_deleteRef(subject, &ex);
    sidl_prmi_SerialParallelContext_deleteRef(context, &ex);
    return !oops || ex;
}
END
    start callee mpi_run -n 2 "$suite" callee $scene
    timeout "$time_limit" ./serial 2>client.log
    finish callee
    expect_match '^suite.Oops: rank 1 objects' client.log
}

different_sidl() {
    sidlc --server=c -V "$top_srcdir/examples/hello" -o served "$top_srcdir/examples/hello/hello.sidl"
    tree_cc -Iserved served/*.c -x c - -x none -o server <<'END'
#include <prmi.h>
#include "hello_World.h"
int main(void)
{
    sidl_BaseInterface ex;
    hello_World world = hello_World__create(&ex);
    prmi_publish(world, "world", &ex);
    prmi_serve_clients(3, &ex);
    hello_World_deleteRef(world, &ex);
    prmi_finalize(&ex);
    return ex != NULL;
}
END
    start server mpi_run -n 2 ./server
    client 's/in string name/in int name/' 'hello_World_greet(world, 1, &refusal)'
    expect_match 'greet.*in (int|string).*in (string|int)' client.log
    client 's/class World {/& collective void added();/' 'hello_World_added(world, &refusal); hello_World_greet(world, "next", &ex)'
    expect_match 'added' client.log
    client 's/class World {/& \/** New. *\/ void added();/' 'hello_World_greet(world, "again", &refusal)'
    expect_equal '' "$(cat client.log)"
    finish server
    expect_equal 4 "$(grep -Eo 'next|again' server.log | wc -l)"
}

test_case no_server
test_case a_new_server_takes_a_dead_ones_name
test_case two_servers_race_for_a_name
[[ $MPI_NAME != mpich ]] || test_case a_wrong_launcher
for transport in shm tcp; do
    test_case with PRMI_TRANSPORT=$transport a_callee_rank_dies 2 3 solo_a_callee_rank_dies_with_three_tickets_open
    test_case with PRMI_TRANSPORT=$transport PRMI_WINDOW_CALLS=20 PRMI_FAN_OUT=2 \
        a_callee_rank_dies 4 5 solo_all_ranks_raise_a_lost_server_at_the_same_call
done
test_case with PRMI_MAX_HEADER_BYTES=64K PRMI_MAX_ARRAY_BYTES=1M pair 3 2 solo_a_layout_that_is_too_large_fails_only_its_call
test_case pair 1 2 solo_a_reply_after_its_timeout_is_dropped
test_case pair 2 2 solo_the_time_limit_ends_the_wait_to_pass_a_new_object_again
test_case stalls solo_a_method_is_slow "suite.Subject.pause on '.*' for .*callee rank 1"
test_case stalls solo_a_caller_rank_is_late "suite.Subject.tick on '.*' for .*caller rank 1"
test_case with PRMI_TRANSPORT=tcp PRMI_VANISH_SECONDS=2 a_stopped_rank_is_not_lost
test_case a_stopped_client_holds_up_nobody solo_a_client_is_stopped_with_a_reply_on_its_way
test_case a_stopped_client_holds_up_nobody solo_a_client_is_stopped_after_passing_objects
test_case a_server_outlives_a_failed_client
test_case with PRMI_WINDOW_BYTES=4M SUITE_SLOW_MICROSECONDS=500 pair 1 1 solo_a_flood_of_oneway_calls_meets_a_slow_server
test_case a_stand_in
test_case different_sidl
