#!/bin/bash
# Two hosts, which are network namespaces and share no folder, and what a capture between them shows. Then the
# scenes and the kills over TLS.
. "$(dirname "$0")/../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
. "$top_srcdir/tests/protocols/native/vault_lib.sh"
a=prmi-$$-a b=prmi-$$-b

before_exit() {
    ip netns del $a || true
    ip netns del $b || true
}

command -v tcpdump >/dev/null || skip "there is no tcpdump"
if ! ip netns add $a || ! ip netns add $b || ! ip link add wire netns $a type veth peer name wire netns $b; then
    skip "network namespaces are not allowed here"
fi
ip -n $a address add 10.77.0.1/24 dev wire
ip -n $b address add 10.77.0.2/24 dev wire
for host in $a $b; do
    ip -n $host link set lo up
    ip -n $host link set wire up
    mkdir $host
    (umask 077 && echo "the same key on both hosts" >$host/key)
done

# on HOST COMMAND...: runs it in that host's folder, with that host's key.
on() (
    cd "$1"
    TEST_HOST=$1 PRMI_KEY_FILE=$PWD/key "${@:2}"
)

# Five calls of two ranks take 160,000 bytes each there and back.
has_captured_all() {
    (($(stat -c %s capture) > 5 * 2 * 2 * 160000))
}

capture_wire() {
    ip netns exec $a tcpdump -i wire -Z root --immediate-mode -U -B 65536 -w - >capture
}

# a_coupled_run_is clear|encrypted
a_coupled_run_is() {
    local name=a-telling-name seen=encrypted
    rm -f url tcpdump.log
    start tcpdump capture_wire
    wait_until grep -qs 'listening on' tcpdump.log
    start names on $a ip netns exec $a prmi names --url "$work/url"
    wait_until test -s url
    local -x PRMI_NAMES
    PRMI_NAMES=$(<url)
    start server on $b mpi_run -n 3 "$vault" mpi serve $name
    on $a mpi_run -n 2 "$vault" mpi plain $name
    on $a ip netns exec $a prmi stop $name
    finish server
    expect_equal 3 "$(grep -o 'ran 5' server.log | wc -l)"
    wait_until has_captured_all
    kill_job names
    kill_job tcpdump
    expect_capture "$1" capture
    ! grep -aq $name capture || seen=clear
    expect_equal "$1" $seen
    expect_equal 'key key' "$(find $a $b -mindepth 1 -printf '%f\n' | paste -sd' ')"
}

never_on_one_host_is_refused() {
    PRMI_LISTEN=wire PRMI_ENCRYPT=never start server on $b mpi_run -n 1 "$vault" mpi serve vault
    expect_failure 'PRMI_ENCRYPT is never at the server, but auto at the client' on $a mpi_run -n 1 "$vault" mpi plain vault
    # Its own host's address is not another host.
    PRMI_TRANSPORT=tcp on $b mpi_run -n 1 "$vault" mpi plain vault
    kill_job server
}

test_case a_coupled_run_is encrypted
test_case with PRMI_ENCRYPT=never a_coupled_run_is clear
test_case never_on_one_host_is_refused

export PRMI_TRANSPORT=tcp PRMI_ENCRYPT=always
test_case pair 1 1 '*'
test_case with PRMI_FAN_OUT=2 pair 3 4 '*'
test_case with PRMI_CHUNK_BYTES=1040 PRMI_WINDOW_BYTES=100 PRMI_WINDOW_CALLS=3 world 2 2 '*'
test_case a_callee_rank_dies 2 3 solo_a_callee_rank_dies_with_three_tickets_open
test_case with PRMI_WINDOW_CALLS=20 PRMI_FAN_OUT=2 a_callee_rank_dies 4 5 solo_all_ranks_raise_a_lost_server_at_the_same_call
test_case mpi_run -n 2 "$top_builddir/tests/protocols/native/sharing"
