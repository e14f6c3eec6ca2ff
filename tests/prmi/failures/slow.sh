#!/bin/bash
# What takes minutes or gigabytes: `make check-slow`.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
time_limit=300

for transport in shm tcp mpi; do
    test_case with PRMI_TRANSPORT=$transport world 1 1 solo_one_pair_moves_2_gib_and_8_bytes
done
test_case with SUITE_PROTOCOL=simhandle pair 1 1 solo_one_pair_moves_2_gib_and_8_bytes
test_case with PRMI_WINDOW_BYTES=4M SUITE_SLOW_MICROSECONDS=500 SUITE_CALLS=10000 pair 1 1 solo_a_flood_of_oneway_calls_meets_a_slow_server
test_case with CHAOS_ROUNDS=500 "$top_builddir/tests/prmi/failures/chaos" '*killed*'
