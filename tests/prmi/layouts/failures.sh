#!/bin/bash
# Ranks that stop or die while a plan is made, for the way there or the way back.
. "$(dirname "$0")/lib.sh"
export PRMI_FAN_OUT=2 PRMI_STALL_SECONDS=0.2

# signal NAME RANK: RANK is such as caller1.
signal() {
    kill "-$1" "$(cat "$2.pid")"
    [[ $1 != STOP ]] || wait_until is_stopped "$(cat "$2.pid")"
}

status_says() {
    prmi status "$scene" | grep -q "$1"
}

# hold WAY: starts 2 ranks that call 5, and returns when their planning waits for caller rank 1, which is stopped.
hold() {
    scene=solo_a_planning_is_held_$1
    rm -f ./*.pid sent running held go leaving returning
    start callee mpi_run -n 5 "$scenes" callee 2 5 "$scene"
    start caller mpi_run -n 2 "$scenes" caller 2 5 "$scene"
    wait_until test -e sent
    if [[ $1 == back ]]; then
        wait_until test -e running
    else
        wait_until status_says 'log waits for caller rank 0'
    fi
    signal STOP caller1
    touch held
    [[ ${SCENES_LEAVES:-}${SCENES_BEHIND:-} ]] || wait_until status_says 'waits for caller rank 1'
}

# ends_with PATTERN: both caller ranks have printed that.
ends_with() {
    finish caller
    expect_equal 2 "$(grep -c "$1" caller.log)"
}

a_caller_rank_is_stopped() {
    hold "$1"
    touch go
    wait_until grep -q 'has waited.* for caller rank 1, whose share of the plan has not come' caller.log
    signal CONT caller1
    ends_with ^answered
    finish callee
}

a_caller_rank_is_killed() {
    hold "$1"
    signal KILL caller1
    ! finish caller || fail "the caller has survived"
    finish callee
}

a_callee_rank_is_stopped() {
    hold "$1"
    signal STOP callee4
    signal CONT caller1
    touch go
    wait_until grep -q 'has waited.* for callee rank 4, which gave no sign of life' caller.log
    if [[ ${SCENES_SECONDS:-} ]]; then
        wait_until grep -q TimeOutException caller.log
        signal CONT callee4
        ends_with 'TimeOutException'
    else
        signal CONT callee4
        ends_with ^answered
    fi
    finish callee
}

a_callee_rank_is_killed() {
    hold "$1"
    signal KILL callee4
    ! finish callee || fail "the callee has survived"
    signal CONT caller1
    touch go
    ends_with PeerLostException
}

# The server waits longer than it would for a caller that only takes no results.
a_server_that_ends_still_answers() {
    SCENES_LEAVES=1 hold back
    wait_until test -e leaving
    sleep 2.3
    signal CONT caller1
    touch go
    ends_with ^answered
    finish callee
}

a_server_that_has_waited_in_vain_says_that_the_call_ran() {
    SCENES_LEAVES=1 PRMI_CONNECT_SECONDS=$((3 * TEST_SLOWDOWN)) hold back
    finish callee
    signal CONT caller1
    touch go
    ends_with 'has run a call whose arrays are lost'
}

a_later_planning_holds_up_no_serve_loop() {
    SCENES_BEHIND=1 hold back
    wait_until test -e leaving
    signal CONT caller1
    touch go
    ends_with ^answered
    finish callee
}

has_stalled() {
    (($(grep -c "rank 0 of .* for the program's other ranks" caller.log) >= $1))
}

a_rank_that_waits_for_its_cohort_says_so() {
    start callee mpi_run -n 1 "$scenes" callee 2 1 solo_a_rank_is_late_for_its_cohort
    start caller mpi_run -n 2 "$scenes" caller 2 1 solo_a_rank_is_late_for_its_cohort
    wait_until has_stalled 1
    touch weights
    wait_until has_stalled 2
    touch part
    finish caller
    finish callee
}

# dies_at_any_moment SIDE
dies_at_any_moment() {
    local -x SCENES_VICTIM=$1
    local side status
    start callee mpi_run -n 4 "$scenes" callee 2 4 solo_a_rank_dies_among_large_plans
    start caller mpi_run -n 2 "$scenes" caller 2 4 solo_a_rank_dies_among_large_plans
    for side in caller callee; do
        status=0
        finish $side || status=$?
        if [[ $side == "$1" ]]; then
            ((status != 0 && status != 124)) || fail "status $status from the $side"
        else
            expect_equal 0 $status
        fi
    done
}

transport=shm
for way in there back; do
    for scenario in a_caller_rank_is_{stopped,killed} a_callee_rank_is_{stopped,killed}; do
        test_case with PRMI_TRANSPORT=$transport "$scenario" $way
    done
    test_case with PRMI_TRANSPORT=$transport SCENES_SEED=${#way} dies_at_any_moment caller
    test_case with PRMI_TRANSPORT=$transport SCENES_SEED=${#way} dies_at_any_moment callee
    transport=tcp
done
test_case with SCENES_SECONDS=$((1 * TEST_SLOWDOWN)) a_callee_rank_is_stopped there
test_case a_server_that_ends_still_answers
test_case a_server_that_has_waited_in_vain_says_that_the_call_ran
test_case a_later_planning_holds_up_no_serve_loop
test_case a_rank_that_waits_for_its_cohort_says_so
