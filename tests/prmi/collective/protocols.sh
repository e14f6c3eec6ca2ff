#!/bin/bash
# All scenes over the other ways to travel, and with tiny chunks and windows.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"

test_case with PRMI_TRANSPORT=mpi world 2 3 '*'
test_case with PRMI_TRANSPORT=mpi world 3 1 '*'
test_case with PRMI_TRANSPORT=mpi world 1 2 solo_a_loop_returns_only_once_its_calls_are_answered
test_case with SUITE_PROTOCOL=simhandle pair 2 3 '*'
test_case with SUITE_PROTOCOL=relay pair 3 2 '*'
test_case with SUITE_PROTOCOL=relay SUITE_SYNCHRONOUS=1 pair 2 2 solo_a_protocol_that_is_not_asynchronous_refuses_two_modes
for transport in shm tcp mpi; do
    test_case with PRMI_TRANSPORT=$transport PRMI_CHUNK_BYTES=1040 PRMI_WINDOW_BYTES=100 PRMI_WINDOW_CALLS=3 world 2 2 '*'
done
test_case with PRMI_DIRECT_BYTES=1 PRMI_CHUNK_BYTES=1040 pair 2 3 '*'
