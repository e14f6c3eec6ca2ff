#!/bin/bash
# Gathers, broadcasts, sums and agreements within a cohort, through each kind of context.
. "$(dirname "$0")/../support/lib.sh"
exchanges=$top_builddir/tests/bos/exchanges

test_case mpi_run -n 1 "$exchanges" serial
test_case mpi_run -n 2 "$exchanges" mpi
test_case mpi_run -n 5 "$exchanges" mpi
test_case mpi_run -n 3 "$exchanges" user
test_case mpi_run -n 3 "$exchanges" scope
test_case "$exchanges" crowd
