# What the tests of names share. They have read support/lib.sh.
# shellcheck shell=bash
namer=$top_builddir/tests/bos/names/namer
# shellcheck disable=SC2034
meter=$top_builddir/tests/tools/meter
# What stands before each command: nothing, or what puts it on a node or a host.
where=()

# does ACTION WORD...
does() {
    timeout "$time_limit" "${where[@]}" "$namer" "$@"
}

asks() {
    timeout "$time_limit" "${where[@]}" prmi "$@"
}

# launch JOB COMMAND...: starts it so that ${started[JOB]} is its own process.
launch() {
    : >"$1.log"
    start "$1" "${where[@]}" "${@:2}"
}

# has_done JOB ACTION
has_done() {
    wait_until grep -q "^did $2" "$1.log"
}

# holds JOB ACTION WORD...: does that, and stays until `release`.
holds() {
    launch "$1" "$namer" "${@:2}" await "$1.end"
    has_done "$1" "${*: -2:1} ${*: -1}"
}

release() {
    touch "$1.end"
    finish "$1"
    rm "$1.end"
}

# Prints each name and its state, on one line.
states() {
    asks ls 2>/dev/null | awk 'NR > 1 { print $1 "=" $NF }' | paste -sd' '
}

has_states() {
    [[ $(states) == "$1" ]]
}

count_members() {
    does members "$1" | grep -c '^member' || true
}

# serve_names OPTION...: starts a names server, and has all that follows use it.
serve_names() {
    rm -f url
    launch names prmi names --url url "$@"
    wait_until test -s url
    PRMI_NAMES=$(<url)
    export PRMI_NAMES
}

# has_verdicts COUNT: that many claimants have won or lost.
has_verdicts() {
    [[ $(cat claimant?.log | grep -Ec '^did publish|BindException') == "$1" ]]
}

# The winner is killed, so that the next round may find a dead server's name.
one_of_a_crowd_wins() {
    local i
    for i in 1 2 3 4 5 6; do
        launch claimant$i "$namer" await go publish prize await never
    done
    sleep 0.1
    touch go
    wait_until has_verdicts 6
    expect_equal 1 "$(cat claimant?.log | grep -c '^did publish')"
    wait_until has_states prize=alive
    for i in 1 2 3 4 5 6; do
        kill_job claimant$i
    done
    rm go
}

blanks_are_dropped() {
    holds padded publish ' gone  ' unpublish $'gone\n' publish 'kept     ' join $'\tclub '
    wait_until has_states kept=alive
    asks status ' kept ' >/dev/null
    expect_failure "CastException.*name is 'kept'" does connect 'kept  '
    expect_equal 1 "$(count_members 'club   ')"
    expect_failure "MalformedURLException: '' cannot be a name" does publish '   '
    release padded
}

collections_follow_their_members() {
    holds first join club join club
    holds second join club join other leave other
    holds third join club
    does members club | grep '^member' >all
    expect_equal '3 0' "$(sort -u all | wc -l) $(count_members other)"
    expect_equal '' "$(states)"
    does expel club >/dev/null
    kill_job third
    expect_equal "$(sed -n 2p all)" "$(does members club | grep '^member')"
    expect_failure 'RankException.*not a member' does leave club
    release first
    release second
    expect_equal 0 "$(count_members club)"
}
