#!/bin/bash
# prmi trace, on files of both versions whose sums are known.
. "$(dirname "$0")/../support/lib.sh"

# As a killed process leaves it. The last call is an independent one, whose sequence is an id.
write_version_1() {
    cat >"$1/old.trace" <<END
prmi-trace 1 0 1 77 1700000000000000000 node old solver
callee transfer 1000000 2000000 a1 0 heat.Solver.step
callee wait 2000000 4000000 a1 0 heat.Solver.step
callee run 4000000 8000000 a1 0 heat.Solver.step
caller call 1000000 9000000 b2 0 heat.Solver.step
caller call 9000000 17000000 b2 18000000000000000000 heat.Solver.step
END
    printf 'caller call 17\0\0\0\0' >>"$1/old.trace"
}

write_version_2() {
    local rank
    for rank in 0 1; do
        cat >"$1/new$rank.trace" <<END
prmi-trace 2 $rank 2 8$rank 1700000000000000000 node driver
caller plan 500000 2000000 c3 0 2 1 heat.Solver.load
caller bytes 3000000 3000000 c3 0 4000000000 8 heat.Solver.load
caller call 600000 3600000 c3 0 heat.Solver.load
caller bytes 4000000 4000000 c3 1 1000 0 heat.Solver.load
callee bytes 5000000 5000000 d4 0 7 9 heat.Solver.load
END
    done
}

version_1_opens_whole() {
    mkdir old
    write_version_1 old
    prmi trace old >out
    expect_match '^heat.Solver.step +2 +16.000 +1 +2.000 +1.000 +4.000$' out
    expect_equal 0 "$(grep -c 'Parallel arrays' out)"
    expect_equal 10 "$(grep -c '"ph":"[be]"' old/trace.json)"
    # Perfetto labels a track by its events' name, and puts it under their process only if their id is local.
    local phase
    for phase in transfer wait run; do
        expect_match "\"name\":\"heat.Solver.step $phase\".*\"id2\":.\"local\"" old/trace.json
    done
    expect_match 'old solver rank 0 of 1' old/trace.json
}

bytes_and_plans_are_summed_for_each_side() {
    mkdir both
    write_version_1 both
    write_version_2 both
    prmi trace both >out
    expect_match '^heat.Solver.step +2 +16.000 ' out
    expect_match '^heat.Solver.load +2 +6.000 ' out
    expect_match '^heat.Solver.load +caller +8000002000 +16 +4 +2 +3.000$' out
    expect_match '^heat.Solver.load +callee +14 +18 +0 +0 +0.000$' out
    prmi trace --json both | tr -d ' \n' >out
    expect_match '"caller":\{"sent_bytes":8000002000,"received_bytes":16,"plans_made":4,"plans_shared":2,"planning_seconds":0.003' out
    expect_match '"ph":"b".*"cat":"plan".*"ts":0.0,.*"plans_made":2,"plans_shared":1' both/trace.json
    expect_match '"ph":"e".*"cat":"plan".*"ts":1500.0,' both/trace.json
    expect_match '"ph":"i".*"call":1,"side":"caller","sent_bytes":1000,"received_bytes":0' both/trace.json
}

what_the_library_writes_is_read() {
    PRMI_TRACE=written "$top_builddir/tests/tools/tracer"
    prmi trace written >out
    expect_match '^heat.Solver.load +1 +2000.000 ' out
    expect_match '^heat.Solver.load +caller +0 +0 +2 +3 +500.000$' out
    expect_match '^heat.Solver.load +callee +16 +5000000000 +0 +0 +0.000$' out
    expect_match '^x{400}\.x{400} callee +0 +0 4294967295 4294967295 ' out
}

a_long_trace_is_whole() {
    PRMI_TRACE=long "$top_builddir/tests/tools/tracer" 20000
    prmi trace long >out
    expect_match '^heat.Solver.step +20000 ' out
}

# expect_cut FOLDER REASON
expect_cut() {
    expect_equal 1 "$(wc -l <said)"
    expect_match "PRMI_TRACE: $1/.*trace cannot grow: $2" said
    expect_failure "trace is cut short \($2" prmi trace "$1"
    expect_match '^heat.Solver.step +[0-9]{4} ' failure.out
}

a_trace_that_cannot_grow_says_so() {
    (ulimit -f 300 && PRMI_TRACE=limited exec "$top_builddir/tests/tools/tracer" 20000 2>said)
    expect_cut limited 'File too large'
    unshare --mount true || return 0
    mkdir small
    # shellcheck disable=SC2016
    PRMI_TRACE=small unshare --mount sh -ec 'mount -t tmpfs -o size=300k tmpfs small; "$0" 20000 2>said; cp small/* .' \
        "$top_builddir/tests/tools/tracer"
    mv ./*.trace small
    expect_cut small 'No space left'
}

damage_and_later_versions_are_named() {
    local counts
    mkdir bad
    for counts in '' '1 ' '1 x ' '-1 1 ' '1 99999999999999999999 '; do
        printf 'prmi-trace 2 0 1 1 0 node driver\ncaller bytes 1 1 a 0 %sa.B.c\n' "$counts" >bad/a.trace
        ! prmi trace bad >out 2>&1 || fail "the counts '$counts' were taken"
        expect_match 'a.trace is damaged at line 2' out
    done
    echo 'prmi-trace 3 0 1 1 0 node driver' >bad/a.trace
    ! prmi trace bad >out 2>&1 || fail "version 3 was taken"
    expect_match 'a.trace is no trace of version 1 to 2' out
}

test_case version_1_opens_whole
test_case bytes_and_plans_are_summed_for_each_side
test_case what_the_library_writes_is_read
test_case a_long_trace_is_whole
test_case a_trace_that_cannot_grow_says_so
test_case damage_and_later_versions_are_named
