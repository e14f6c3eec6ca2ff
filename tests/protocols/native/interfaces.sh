#!/bin/bash
# Which addresses a server tells its peers, in a network namespace whose devices lead nowhere.
. "$(dirname "$0")/../../support/lib.sh"
host=$top_builddir/tests/protocols/native/host
space=prmi-$$

before_exit() {
    ip netns del $space || true
}

if ! ip netns add $space || ! ip -n $space tuntap add dev probe mode tap || ! ip -n $space address add 2001:db8::1 dev probe; then
    skip "network namespaces with tap devices and IPv6 are not to be had here"
fi

begin_anew() {
    local name
    for name in "${!started[@]}"; do
        kill_job "$name"
    done
    ip netns del $space
    ip netns add $space
    ip -n $space link set lo up
    ip netns exec $space bash -c 'echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad'
}

# device NAME MBITS ADDRESS...: with 0 for MBITS it has no carrier.
device() {
    local address
    ip -n $space tuntap add "$1" mode tap
    for address in "${@:3}"; do
        ip -n $space address add "$address" dev "$1"
    done
    ip -n $space link set dev "$1" up
    (($2)) || return 0
    start "$1" ip netns exec $space "$host" tap "$1" "$2"
    wait_until grep -q plugged "$1.log"
}

# expect_told ADDRESSES [wide]
expect_told() {
    local url
    url=$(ip netns exec $space "$host" url "${@:2}")
    expect_equal "prmi://$1" "${url%:*}"
}

the_fastest_come_first_and_idle_ones_not_at_all() {
    begin_anew
    device idle0 0 10.9.0.1
    device eth0 1000 10.0.0.5
    device ib0 200000 10.1.0.5 2001:db8:1::5
    device eth1 25000 2001:db8:2::5
    expect_told '10.1.0.5+[2001:db8:1::5]+[2001:db8:2::5]+10.0.0.5' wide
    PRMI_LISTEN=0.0.0.0 expect_told 10.1.0.5+10.0.0.5
    PRMI_LISTEN=eth0 expect_told 10.0.0.5
    PRMI_LISTEN=eth1 expect_told '[2001:db8:2::5]'
}

bridges_and_aliases_crowd_nothing_out() {
    begin_anew
    ip -n $space link add docker0 up type bridge
    ip -n $space address add 192.168.5.1 dev docker0
    device guest 400000
    ip -n $space link set guest master docker0
    device usb0 400000 169.254.0.2
    device eth0 10000 10.0.0.{1..9}
    device eth1 1000 10.1.0.5
    expect_told "10.0.0.1+10.1.0.5$(printf +10.0.0.%s {2..7})" wide
}

without_any_carrier_the_likeliest_are_told() {
    local number
    begin_anew
    for number in {17..24}; do
        device "br$number" 0 "172.$number.0.1"
    done
    device ib0 0 10.1.0.5
    expect_told "10.1.0.5$(printf +172.%s.0.1 {17..23})" wide
}

it_listens_widely_only_if_peers_may_be_elsewhere() {
    begin_anew
    expect_told 127.0.0.1 wide
    device eth0 1000 10.0.0.5
    expect_told 127.0.0.1
    PRMI_LISTEN=all expect_told 10.0.0.5
    SLURM_JOB_NUM_NODES=1 expect_told 127.0.0.1
    SLURM_JOB_NUM_NODES=2 expect_told 10.0.0.5
    SLURM_JOB_NUM_NODES=1 SLURM_HET_SIZE=2 expect_told 10.0.0.5
    SLURM_JOB_NUM_NODES=2 PRMI_LISTEN=localhost expect_told 127.0.0.1
    PRMI_NAMES=prmi://127.0.0.1:7000 expect_told 127.0.0.1
    PRMI_NAMES=prmi://10.0.0.9:7000 expect_told 10.0.0.5
}

unset "${!SLURM_@}"
test_case the_fastest_come_first_and_idle_ones_not_at_all
test_case bridges_and_aliases_crowd_nothing_out
test_case without_any_carrier_the_likeliest_are_told
test_case it_listens_widely_only_if_peers_may_be_elsewhere
