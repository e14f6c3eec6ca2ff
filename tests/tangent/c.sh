#!/bin/bash
# <prmi_tangent.h> from C.
. "$(dirname "$0")/../support/lib.sh"

polynomial() {
    expect_equal 'value 26.0 derivative 2.0' "$(mpi_run -n 3 "$top_builddir/tests/tangent/polynomial")"
}

properties() {
    mpi_run -n "$1" "$top_builddir/tests/tangent/properties"
}

long_messages() {
    mpi_run -n 2 "$top_builddir/tests/tangent/long_messages"
}

test_case polynomial
test_case long_messages
test_case properties 1
test_case properties 5
