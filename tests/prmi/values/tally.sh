#!/bin/bash
# Calls with nothing but numbers, between real jobs.
. "$(dirname "$0")/../../support/lib.sh"
tally=$top_builddir/tests/prmi/values/tally

# between CALLERS CALLEES WINDOW
between() {
    local -x PRMI_WINDOW_CALLS=$3
    start server mpi_run -n "$2" "$tally" server
    mpi_run -n "$1" "$tally" client "$2"
    finish server
}

test_case between 1 1 1024
test_case between 1 1 3
test_case between 2 1 16
test_case between 1 2 1024
test_case between 2 3 16
