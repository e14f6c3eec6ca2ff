#!/bin/bash
# Two hosts, which are network namespaces. The second has one more interface, which leads nowhere.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
a=prmi-$$-a b=prmi-$$-b
simple=an_independent_call_goes_to_the_home_rank

before_exit() {
    ip netns del $a || true
    ip netns del $b || true
}

if ! ip netns add $a || ! ip netns add $b || ! ip -n $b link add dead type veth peer name end; then
    skip "network namespaces are not allowed here"
fi
ip link add wire netns $a type veth peer name wire netns $b
ip -n $a address add 10.77.0.1/24 dev wire
ip -n $b address add 10.77.0.2/24 dev wire
ip -n $b address add 10.78.0.2/24 dev dead
for link in "$a link set lo" "$a link set wire" "$b link set lo" "$b link set wire" "$b link set dead" "$b link set end"; do
    # shellcheck disable=SC2086
    ip -n $link up
done

on() {
    TEST_HOST=$1 mpi_run "${@:2}"
}

a_loopback_server_says_what_to_set() {
    start callee on $b -n 1 "$suite" callee $simple
    wait_until is_published $simple
    expect_failure 'listens only on its loopback interface.*PRMI_LISTEN' on $a -n 1 "$suite" caller $simple
    on $b -n 1 "$suite" caller $simple
    finish callee
}

jobs_on_two_hosts() {
    PRMI_LISTEN=$1 start callee on $b -n 3 "$suite" callee 'random*' 'arrays*' 'calls*'
    on $a -n 2 "$suite" caller 'random*' 'arrays*' 'calls*'
    finish callee
}

# Without PRMI_LISTEN. The caller shares memory with rank 0, and reaches rank 1 over TCP.
a_cohort_across_hosts() {
    SUITE_SPLIT=1 UCX_TLS=self,posix start callee mpi_run -n 1 ip netns exec $a "$suite" callee 'random*' 'arrays*' : -n 1 ip netns exec $b "$suite" callee 'random*' 'arrays*'
    on $a -n 2 "$suite" caller 'random*' 'arrays*'
    finish callee
}

# One listener takes both families.
both_families() {
    ip -n $a address add 2001:db8::1/64 dev wire nodad
    ip -n $b address add 2001:db8::2/64 dev wire nodad
    local address
    for address in 10.77.0.2 '[2001:db8::2]'; do
        PRMI_LISTEN=all start server ip netns exec $b prmi serve --urls urls "$top_builddir/tests/prmi/by_name/.libs/libteam.so"
        wait_until test -s urls
        grep -qF "$address" urls
        ip netns exec $a prmi stop "prmi://$address:$(sed 's/.*://' urls)"
        finish server
    done
}

and_note_when() {
    "${@:2}"
    echo "${EPOCHREALTIME/[.,]/}" >"$1.ended"
}

# call_until COMMAND...: the command cuts the link. Sets $cut to when.
call_until() {
    local scene=solo_calls_go_on_until_the_link_is_cut
    PRMI_LISTEN=wire start callee and_note_when callee on $b -n 1 "$suite" callee $scene
    start caller and_note_when caller on $a -n 1 "$suite" caller $scene
    wait_until grep -qs calling caller.log
    cut=${EPOCHREALTIME/[.,]/}
    "$@"
    finish caller
    finish callee
    rm caller.log
}

# lose_packets replace|del
lose_packets() {
    ip -n $a neighbour "$1" 10.77.0.2 lladdr 02:00:00:00:00:01 dev wire
    ip -n $b neighbour "$1" 10.77.0.1 lladdr 02:00:00:00:00:01 dev wire
}

set_retries() {
    local host
    for host in $a $b; do
        ip netns exec "$host" bash -c "echo $1 >/proc/sys/net/ipv4/tcp_retries2"
    done
}

# These kernels would give up after 0.6 s.
the_kernel_does_not_give_up_first() {
    local cut side
    set_retries 1
    SUITE_LENGTH=8 call_until lose_packets replace
    for side in caller callee; do
        (($(cat $side.ended) - cut > 1900000)) || fail "the $side gave up before PRMI_VANISH_SECONDS"
    done
    lose_packets del
    set_retries 15
}

a_cut_link() {
    call_until ip -n $b link set wire down
}

test_case a_loopback_server_says_what_to_set
test_case jobs_on_two_hosts wire
test_case jobs_on_two_hosts 10.77.0.2
[[ $MPI_NAME != mpich ]] || test_case a_cohort_across_hosts
[[ ! -e /proc/net/if_inet6 ]] || test_case both_families
test_case with PRMI_VANISH_SECONDS=3 the_kernel_does_not_give_up_first
test_case with PRMI_VANISH_SECONDS=2 a_cut_link
