#!/bin/bash
# Keys, strangers, settings and limits.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
simple=an_independent_call_goes_to_the_home_rank
stranger=$top_builddir/tests/protocols/native/stranger

serve() {
    start callee mpi_run -n "$1" "$suite" callee $simple
    wait_until is_published $simple
}

still_serves() {
    mpi_run -n 2 "$suite" caller $simple
    finish callee
}

many_ranks_make_one_key() {
    unset PRMI_KEY_FILE
    world 4 5 $simple
    expect_equal 'key' "$(ls -A "$XDG_CONFIG_HOME/prmi")"
    expect_equal '600' "$(stat -c %a "$XDG_CONFIG_HOME/prmi/key")"
    export PRMI_KEY_FILE=$work/.key
}

a_key_that_is_still_being_written_is_waited_for() {
    serve 1
    (umask 077 && touch late)
    PRMI_KEY_FILE=late start late prmi describe $simple
    sleep 0.3
    cat "$PRMI_KEY_FILE" >>late
    finish late
    still_serves
}

a_wrong_key() {
    serve 2
    expect_equal '700 600' "$(stat -c %a "$PRMI_NAMES" "$PRMI_NAMES/$simple" | paste -sd' ')"
    expect_match '//(127\.0\.0\.1|localhost):' "$PRMI_NAMES/$simple"
    PRMI_KEY_FILE=other expect_failure 'AuthenticationException.*does not hold the key' mpi_run -n 2 "$suite" caller $simple
    cp "$PRMI_KEY_FILE" open
    chmod 644 open
    PRMI_KEY_FILE=open expect_failure 'AuthenticationException.*open to other users' mpi_run -n 1 "$suite" caller $simple
    still_serves
}

a_silent_listener() {
    start listener "$stranger" listen
    wait_until test -s listener.log
    PRMI_CONNECT_SECONDS=0.4 expect_failure 'TimeOutException' prmi stop "prmi://127.0.0.1:$(cat listener.log)"
    kill_job listener
}

a_crowd_of_strangers() {
    serve 1
    start crowd "$stranger" crowd "$(grep -Eom 1 ':[0-9]+/' "$PRMI_NAMES/$simple" | tr -d :/)" 700
    wait_until test -s crowd.log
    PRMI_TRANSPORT=tcp still_serves
    kill_job crowd
}

a_crowd_of_clients_waits_its_turn() {
    timeout "$time_limit" "$top_builddir/tests/protocols/native/crowd" "$@"
}

only_published_objects() {
    serve 1
    local name=$PRMI_NAMES/$simple
    (umask 077 && sed -E 's|(:[0-9]+/)p|\1q|' "$name" >changed && cat "$name" >kept && cat changed >"$name")
    expect_failure 'ObjectDoesNotExistException' prmi describe $simple
    cat kept >"$name"
    still_serves
}

bad_settings() {
    local setting
    for setting in PRMI_TRANSPORT=pigeon PRMI_STALL_SECONDS=-1 PRMI_CONNECT_SECONDS=soon PRMI_WINDOW_BYTES=1X PRMI_MAX_DEPTH=0; do
        with "$setting" expect_failure "${setting%=*} is '${setting#*=}', but must be" mpi_run -n 1 "$suite" callee $simple
    done
    PRMI_LISTEN=nowhere0 expect_failure "PRMI_LISTEN is 'nowhere0'.*\blo\b" mpi_run -n 2 "$suite" callee $simple
}

a_limit() {
    local scene=solo_a_limit_refuses_the_call_and_the_server_goes_on
    with "$1=1000" SUITE_CLIENTS=2 start callee mpi_run -n 1 "$suite" callee $scene
    SUITE_LIMIT=$1 mpi_run -n 1 "$suite" caller $scene
    SUITE_LIMIT=$1 mpi_run -n 1 "$suite" caller $scene
    finish callee
}

too_many_connections() {
    PRMI_MAX_CONNECTIONS=2 serve 1
    expect_failure 'ProtocolException.*PRMI_MAX_CONNECTIONS' mpi_run -n 3 "$suite" caller $simple
    kill_job callee
}

# The first limit that lets the program start leaves nothing for a link.
too_few_descriptors() {
    local limit named=0
    serve 1
    for limit in 5 6 7 8 9; do
        # This is libtool's wrapper, and dash cannot read a script with so few descriptors.
        (ulimit -n $limit && exec bash "$top_builddir/tools/prmi" describe $simple) >few.log 2>&1 || (($? < 128))
        ! grep -q 'ulimit -n' few.log || named=$((named + 1))
    done
    ((named > 0)) || fail "no message names the limit"
    still_serves
}

test_case many_ranks_make_one_key
test_case a_key_that_is_still_being_written_is_waited_for
test_case with PRMI_TRANSPORT=shm a_wrong_key
test_case with PRMI_TRANSPORT=tcp a_wrong_key
test_case a_silent_listener
test_case a_crowd_of_strangers
test_case with PRMI_TRANSPORT=shm a_crowd_of_clients_waits_its_turn 60
test_case with PRMI_TRANSPORT=tcp a_crowd_of_clients_waits_its_turn 60
test_case with PRMI_TRANSPORT=tcp a_crowd_of_clients_waits_its_turn 2 deferred
test_case only_published_objects
test_case bad_settings
test_case a_limit PRMI_MAX_STRING_BYTES
test_case a_limit PRMI_MAX_ARRAY_BYTES
test_case a_limit PRMI_MAX_HEADER_BYTES
test_case too_many_connections
[[ $SANITIZER != no ]] || test_case too_few_descriptors
