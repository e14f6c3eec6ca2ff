#!/bin/bash
# All scenes, for cohorts of several sizes, over TCP.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"

at_all_sizes tcp

# Trees with inner nodes, on both sides.
test_case with PRMI_FAN_OUT=2 PRMI_TRANSPORT=tcp PRMI_WINDOW_CALLS=8 pair 4 8 '*'
