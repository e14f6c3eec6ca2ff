#!/bin/bash
# All scenes, for cohorts of several sizes, over shared memory.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"

at_all_sizes shm

# Trees with inner nodes, on both sides.
test_case with PRMI_FAN_OUT=2 PRMI_TRANSPORT=shm pair 5 7 '*'
