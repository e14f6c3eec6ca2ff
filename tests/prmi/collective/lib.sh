# What the scripts that play scenes share. They have read support/lib.sh.
# shellcheck shell=bash
suite=$top_builddir/tests/prmi/collective/suite

# pair M N PATTERN...: plays the scenes between two jobs.
pair() {
    start callee mpi_run -n "$2" "$suite" callee "${@:3}"
    mpi_run -n "$1" "$suite" caller "${@:3}" >caller.log 2>&1
    finish callee
    expect_match '^played' caller.log
}

# world M N PATTERN...: the same in one launch.
world() {
    mpi_run -n "$1" "$suite" caller "${@:3}" : -n "$2" "$suite" callee "${@:3}" >caller.log 2>&1
    expect_match '^played' caller.log
}

# a_callee_rank_dies M N SCENE
a_callee_rank_dies() {
    start callee mpi_run -n "$2" "$suite" callee "$3"
    mpi_run -n "$1" "$suite" caller "$3"
    ! finish callee || fail "the callee has survived"
}

# with NAME=VALUE... COMMAND...
with() {
    while [[ $1 == *=* ]]; do
        local -x "${1?}"
        shift
    done
    "$@"
}

# at_all_sizes TRANSPORT: all scenes, for cohorts of several sizes; and two of them at length.
at_all_sizes() {
    local sides
    for sides in '1 1' '1 3' '3 1' '2 3' '4 2' '5 7'; do
        # shellcheck disable=SC2086
        test_case with PRMI_TRANSPORT="$1" pair $sides '*'
    done
    test_case with PRMI_TRANSPORT="$1" SUITE_CALLS=4000 SUITE_LAYOUTS=200 pair 2 3 'calls_of_all*' 'random*'
}
