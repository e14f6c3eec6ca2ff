#!/bin/bash
# All scenes, for cohorts of several sizes, over shared memory and TCP.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"

for transport in shm tcp; do
    for sides in '1 1' '1 3' '3 1' '2 3' '4 2' '5 7'; do
        # shellcheck disable=SC2086
        test_case with PRMI_TRANSPORT=$transport pair $sides '*'
    done
    test_case with PRMI_TRANSPORT=$transport SUITE_CALLS=4000 SUITE_LAYOUTS=200 pair 2 3 'calls_of_all*' 'random*'
done

# Trees with inner nodes, on both sides.
test_case with PRMI_FAN_OUT=2 PRMI_TRANSPORT=shm pair 5 7 '*'
test_case with PRMI_FAN_OUT=2 PRMI_TRANSPORT=tcp PRMI_WINDOW_CALLS=8 pair 4 8 '*'
