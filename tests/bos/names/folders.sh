#!/bin/bash
# Names in a folder, between nodes that node.so plays, and on one machine.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/bos/names/lib.sh"
node=(env "LD_PRELOAD=$top_builddir/tests/bos/names/node.so")

# on_nodes [NAME=VALUE...] COMMAND...
on_nodes() {
    local where=("${node[@]}")
    while [[ $1 == *=* ]]; do
        where+=("$1")
        shift
    done
    "$@"
}

is_empty() {
    expect_equal '' "$(ls -A "$PRMI_NAMES")"
}

a_waiting_client_finds_a_late_server() {
    PRMI_STALL_SECONDS=0.01 launch client "$namer" connect meter nap 0
    wait_until grep -q 'has waited' client.log
    launch meter "$meter"
    finish client
    finish meter
    is_empty
}

a_reused_port_is_not_alive() {
    holds old publish model
    local port folder=$PRMI_NAMES
    port=$(sed -n 's/^holder .*://p' "$PRMI_NAMES/model")
    kill_job old
    expect_equal model=stale "$(states)"
    PRMI_LISTEN=localhost serve_names --port "$port"
    PRMI_NAMES=$folder
    expect_equal model=stale "$(states)"
    does publish model
    kill_job names
    is_empty
}

# Its port is silent too, so only the process tells.
a_reused_pid_is_not_alive() {
    holds old publish model
    kill -STOP "${started[old]}"
    sed -i "s/^pid .*/pid $$/" "$PRMI_NAMES/model"
    expect_equal model=stale "$(states)"
    kill_job old
    does publish model
    is_empty
}

# Asked in turn, 40 names would take longer than a command may.
stopped_servers_keep_their_names() {
    local actions=() i
    for i in {10..49}; do
        actions+=(publish "n$i")
    done
    holds stopped join club "${actions[@]}"
    local where=("${node[@]}")
    kill -STOP "${started[stopped]}"
    wait_until is_stopped "${started[stopped]}"
    cksum "$PRMI_NAMES"/{.prmi-,}* >before
    start rival does publish n10
    start members count_members club
    does publish another
    expect_equal 40 "$(states | grep -o =silent | wc -l)"
    ! finish rival || fail "a stopped server's name was taken"
    expect_match "BindException: the name 'n10' .* which cannot be asked" rival.log
    finish members
    expect_equal 1 "$(<members.log)"
    cksum "$PRMI_NAMES"/{.prmi-,}* | diff before -
    kill -CONT "${started[stopped]}"
    release stopped
    is_empty
}

another_key_takes_no_name() {
    holds owner publish model
    PRMI_KEY_FILE=other expect_failure 'BindException' does publish model
    release owner
}

a_claimant_that_was_killed_holds_up_nobody() {
    holds old publish model
    kill_job old
    local mark=("$PRMI_NAMES"/.prmi-mark-*)
    cp "${mark[0]}" "${mark[0]/mark/bid}"
    does publish model
    is_empty
}

ended_servers_are_swept() {
    holds old publish model join club
    kill_job old
    does publish another
    is_empty
}

foreign_files_are_left_alone() {
    local -x PRMI_NAMES=$work/home
    local name token=0123456789abcdef
    mkdir -p home/folder
    holds old publish model
    kill_job old
    cp home/model home/copy
    echo 'prmi-name 1' >home/older
    touch home/empty home/.prmi-notes
    mkfifo home/pipe home/.prmi-{mark,bid}-$token-pipe
    ln -s copy home/link
    ln -s copy home/.prmi-spare-$token-link
    for name in copy older empty folder pipe link; do
        expect_failure "IOException: .*/$name is not a name file" does publish $name
    done
    expect_failure 'older is not a name file, or another version of prmi wrote it' does connect older
    rm home/.prmi-mark-$token-pipe
    expect_equal model=stale "$(states)"
    if chown nobody home/model 2>/dev/null; then
        expect_failure 'model is not a name file of yours: it belongs to another user' does publish model
        chown "$UID" home/model
    fi
    does publish model
    expect_equal 9 "$(find home -mindepth 1 | wc -l)"
    expect_match /model touched
    ! grep -E "/(copy|older|empty|folder|pipe|link|\.prmi-notes|.*$token.*)$" touched || fail "those were touched"
}

another_host_name_is_the_same_host() {
    on_nodes NODE_HOST=container launch meter "$meter"
    on_nodes does connect meter
    finish meter
}

# The first server is what a killed batch job leaves, or a live one: nobody here can tell.
a_hidden_server_keeps_its_file_and_nobody_from_the_name() {
    echo 01234567-0000-4000-8000-0123456789ab >boot
    on_nodes NODE_HOST=far NODE_BOOT=boot holds far publish meter join club
    cp "$PRMI_NAMES/meter" before
    expect_equal 'meter=hidden 0' "$(states) $(count_members club)"
    PRMI_CONNECT_SECONDS=0.1 expect_failure "NoRouteToHostException.*another host \(far\).*PRMI_LISTEN" does connect meter
    launch client "$namer" connect meter await go
    launch meter "$meter"
    has_done client connect
    expect_failure 'BindException.*Stop that server' does publish meter
    touch go
    finish client
    finish meter
    cmp before "$PRMI_NAMES/meter"
    release far
    rm go
    is_empty
}

a_reboot_ends_all_servers() {
    echo 0123456789abcdef0123456789abcdef >machine
    on_nodes NODE_MACHINE=machine NODE_BOOT=boot holds earlier publish model
    kill_job earlier
    expect_equal model=stale "$(states)"
    does publish model
    is_empty
}

# Containers on two hosts, with one host name and no machine id; then clones, told apart by their addresses.
a_namesake_of_this_host_is_no_reboot() {
    on_nodes NODE_MACHINE=/dev/null NODE_BOOT=boot holds twin publish model
    on_nodes NODE_MACHINE=/dev/null does publish another
    test -e "$PRMI_NAMES/model"
    release twin
    unshare --net true 2>/dev/null || return 0
    local where=(unshare --net sh -c 'ip link set lo up && ip address add 10.77.0.1/32 dev lo && exec "$@"' -)
    where+=("${node[@]}" NODE_MACHINE=machine NODE_BOOT=boot PRMI_LISTEN=10.77.0.1)
    holds clone publish model
    where=(unshare --net sh -c 'ip link set lo up && exec "$@"' - "${node[@]}" NODE_MACHINE=machine)
    does publish another
    expect_equal model=silent "$(states)"
    release clone
    is_empty
}

a_failed_withdrawal_leaves_a_name_that_can_be_taken() {
    on_nodes NODE_FAULT=fault holds old publish model
    touch fault
    release old
    expect_equal model=stale "$(states)"
    does publish model
    is_empty
}

exceptions_name_the_server() {
    launch meter "$meter"
    launch client "$namer" connect meter await go nap 0
    has_done client connect
    launch poster "$namer" connect meter post fail nap 0 await never
    wait_until grep -q "^prmi: .*gauge.Meter.fail (call 1) on 'meter' failed: " poster.log
    has_done poster nap
    PRMI_KEY_FILE=other expect_failure "AuthenticationException.*name is 'meter'" does connect meter
    expect_failure "TimeOutException: gauge.Meter.nap: the time limit.*name is 'meter'" does connect meter limit 0.05 nap 100
    PRMI_STALL_SECONDS=0.01 launch waiter "$namer" connect meter nap 0
    wait_until grep -q "has waited .* in gauge.Meter.nap on 'meter' for " waiter.log
    expect_failure "TimeOutException.*name is 'meter'" asks call --timeout 0.05 meter nap 0
    kill_job meter
    kill_job poster
    kill_job waiter
    touch go
    ! finish client || fail "a dead server has answered"
    expect_match "PeerLostException: gauge.Meter.nap: .*name is 'meter'" client.log
    rm go
    PRMI_LISTEN=nowhere0 expect_failure "BindException: PRMI_LISTEN is 'nowhere0'" does publish model
}

test_case on_nodes a_waiting_client_finds_a_late_server
test_case on_nodes a_reused_port_is_not_alive
test_case a_reused_pid_is_not_alive
test_case stopped_servers_keep_their_names
test_case on_nodes another_key_takes_no_name
test_case on_nodes a_claimant_that_was_killed_holds_up_nobody
test_case ended_servers_are_swept
test_case on_nodes NODE_LOG="$work/touched" foreign_files_are_left_alone
test_case another_host_name_is_the_same_host
test_case a_hidden_server_keeps_its_file_and_nobody_from_the_name
test_case on_nodes NODE_MACHINE=machine a_reboot_ends_all_servers
test_case a_namesake_of_this_host_is_no_reboot
test_case a_failed_withdrawal_leaves_a_name_that_can_be_taken
test_case on_nodes blanks_are_dropped
test_case on_nodes collections_follow_their_members
test_case on_nodes one_of_a_crowd_wins
test_case on_nodes one_of_a_crowd_wins
test_case one_of_a_crowd_wins
test_case exceptions_name_the_server
