#!/bin/bash
# All channels between two processes share one link.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"

ulimit -n 256
for transport in shm tcp mpi; do
    test_case with PRMI_TRANSPORT=$transport mpi_run -n 2 "$top_builddir/tests/protocols/native/sharing"
    test_case with PRMI_TRANSPORT=$transport mpi_run -n 2 "$top_builddir/tests/protocols/native/dialling"
done
test_case with PRMI_TRANSPORT=tcp PRMI_ENCRYPT=always mpi_run -n 2 "$top_builddir/tests/protocols/native/dialling"
test_case pair 1 2 solo_two_thousand_parallel_objects_need_few_descriptors
