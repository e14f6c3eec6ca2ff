# What the scripts that play these scenes share.
# shellcheck shell=bash
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
scenes=$top_builddir/tests/prmi/layouts/scenes

# pair M N PATTERN...: plays the scenes between two jobs.
pair() {
    start callee mpi_run -n "$2" "$scenes" callee "$@"
    mpi_run -n "$1" "$scenes" caller "$@" >caller.log 2>&1
    finish callee
    expect_match '^played' caller.log
    cat caller.log callee.log >>played
}

# world M N PATTERN...: the same in one launch.
world() {
    mpi_run -n "$1" "$scenes" caller "$@" : -n "$2" "$scenes" callee "$@" >caller.log 2>&1
    expect_match '^played' caller.log
    cat caller.log >>played
}

# Each regridded field has had the same bits whenever it was played.
the_bits_never_change() {
    expect_match '^bits ' played
    expect_equal '' "$(grep '^bits ' played | sort -u | cut -d' ' -f2 | uniq -d)"
}
