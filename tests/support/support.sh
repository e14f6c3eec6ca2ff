#!/bin/bash
# The runner and lib.sh notice each way in which a test can fail.
. "$(dirname "$0")/lib.sh"
specimens=$top_builddir/tests/support/specimens

runner_passes_and_skips() {
    "$specimens" passes 'keeps_*' skips >out
    expect_match '^ +tests +3 +3 +3 +0' out
    expect_match '^case skipped: skips' out
}

runner_fails() {
    TEST_SLOWDOWN=1 expect_failure "$2" "$specimens" "$1" passes
    expect_match "^case failed: $1" failure.out
    expect_match '^case passed: passes' failure.out
}

shell_test_fails_and_ends_its_jobs() {
    cat >inner.sh <<EOF
. "$top_srcdir/tests/support/lib.sh"
start sleeper mpi_run -n 1 sh -c 'echo asleep; exec 3>"$work/lock"; flock 3; echo locked; sleep 100'
wait_until grep -qs locked sleeper.log
test_case false
EOF
    expect_failure asleep bash inner.sh
    flock --timeout 20 lock true
}

test_case runner_passes_and_skips
test_case runner_fails fails 'specimens.c:[0-9]+: CU_ASSERT_EQUAL_FATAL'
test_case runner_fails crashes 'ended by a signal'
test_case runner_fails exits 'exited with status 0'
test_case runner_fails asserts_nothing 'asserts nothing'
test_case runner_fails leaks_a_descriptor '/dev/null. was left open'
test_case runner_fails hangs 'timed out'
test_case shell_test_fails_and_ends_its_jobs
