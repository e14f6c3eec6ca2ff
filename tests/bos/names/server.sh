#!/bin/bash
# Names at `prmi names`: on this host, and between hosts that share no folder.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/bos/names/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
export PRMI_LISTEN=localhost

the_commands_work() {
    PRMI_STALL_SECONDS=0.01 launch client "$namer" connect meter await go
    wait_until grep -q "has waited .* in $PRMI_NAMES" client.log
    launch meter "$meter"
    has_done client connect
    expect_equal meter=alive "$(PRMI_TRANSPORT=mpi states)"
    asks describe meter | grep -q 'class Meter'
    asks status meter | grep -q serving
    asks call meter nap 0
    asks stop meter
    finish meter
    touch go
    finish client
    rm go
    expect_failure "nothing is published as 'meter' in $PRMI_NAMES" asks status meter
}

a_name_lasts_as_long_as_its_holder() {
    holds old publish model
    kill -STOP "${started[old]}"
    expect_failure "BindException: the name 'model' in $PRMI_NAMES is held by process ${started[old]}" does publish model
    kill_job old
    wait_until has_states ''
    does publish model unpublish model publish model
}

wrong_places_are_named() {
    PRMI_KEY_FILE=other expect_failure 'AuthenticationException.*names server.*does not hold the key' does publish model
    PRMI_NAMES=http://localhost:1 expect_failure 'MalformedURLException' does publish model
    PRMI_NAMES=folder holds plain publish model
    PRMI_NAMES=$(sed -n 's/^holder //p' folder/model) expect_failure 'ProtocolException.*is no names server' asks ls
    release plain
    expect_failure "BindException: cannot listen on .*:${PRMI_NAMES##*:}" asks names --port "${PRMI_NAMES##*:}"
    expect_failure "'http' is no port" asks names --port http
}

a_stopped_server_is_not_waited_for() {
    holds holder publish one publish two
    kill -STOP "${started[names]}"
    wait_until is_stopped "${started[names]}"
    touch holder.end
    PRMI_CONNECT_SECONDS=0.1 expect_failure "TimeOutException: .*names server.*$PRMI_NAMES" does connect meter
    release holder
    kill -CONT "${started[names]}"
    wait_until has_states ''
}

a_restart_disturbs_nobody() {
    holds expelled join club
    does expel club
    launch meter "$meter"
    launch client "$namer" connect meter await gone nap 0 await client.end
    has_done client connect
    PRMI_STALL_SECONDS=0.01 launch seeker "$namer" connect other
    wait_until grep -q 'has waited' seeker.log
    kill_job names
    touch gone
    has_done client nap
    expect_failure 'ConnectException: cannot ask the names server.*prmi names' does publish model
    serve_names --port "${PRMI_NAMES##*:}"
    wait_until has_states meter=alive
    expect_equal 0 "$(count_members club)"
    kill "${started[names]}"
    finish names
    test ! -e url
    ! finish seeker || fail "it has found a name that nobody published"
    expect_match 'Exception: cannot ask the names server' seeker.log
    release client
    finish meter
    release expelled
}

a=prmi-$$-a b=prmi-$$-b

before_exit() {
    ip netns del $a 2>/dev/null || true
    ip netns del $b 2>/dev/null || true
}

# No PRMI_LISTEN, and each program has a folder that stays empty.
a_coupled_run_across_hosts() {
    local host
    unset PRMI_LISTEN
    ip link add wire netns $a type veth peer name wire netns $b
    ip -n $a address add 10.77.0.1/24 dev wire
    ip -n $b address add 10.77.0.2/24 dev wire
    for host in $a $b; do
        ip -n "$host" link set lo up
        ip -n "$host" link set wire up
        mkdir "$host"
    done
    wait_until eval "ip -n $a link show wire | grep -q 'state UP' && ip -n $b link show wire | grep -q 'state UP'"
    where=(ip netns exec "$a")
    serve_names
    TEST_HOST=$b start callee mpi_run -n 3 -wdir "$work/$b" "$suite" callee 'arrays*' 'a_collection*'
    TEST_HOST=$a mpi_run -n 2 -wdir "$work/$a" "$suite" caller 'arrays*' 'a_collection*' >caller.log
    finish callee
    expect_match '^played arrays' caller.log
    rmdir $a $b
}

serve_names
test_case the_commands_work
test_case a_name_lasts_as_long_as_its_holder
test_case blanks_are_dropped
test_case collections_follow_their_members
test_case one_of_a_crowd_wins
test_case wrong_places_are_named
test_case a_stopped_server_is_not_waited_for
test_case a_restart_disturbs_nobody
if ip netns add $a && ip netns add $b; then
    test_case a_coupled_run_across_hosts
fi
