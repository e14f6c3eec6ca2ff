#!/bin/bash
# Overflows, NaNs, halos and bounds, between real jobs.
. "$(dirname "$0")/../../support/lib.sh"
ledger=$top_builddir/tests/prmi/values/ledger

with_callers() {
    start server mpi_run -n 3 "$ledger" server
    mpi_run -n "$1" "$ledger" client
    finish server
}

test_case with_callers 1
test_case with_callers 2
