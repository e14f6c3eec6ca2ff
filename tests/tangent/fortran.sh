#!/bin/bash
# The Fortran 77 entry points.
. "$(dirname "$0")/../support/lib.sh"
[[ $MPIFC ]] || skip "there is no Fortran compiler"
[[ $SANITIZER == no ]] || skip "the Fortran compiler may lack the C compiler's sanitizer"

# Fortran 77 has no generic arguments, and gfortran 10 and later need to be told so.
"$MPIFC" -w -std=legacy "$top_srcdir/tests/tangent/polynomial.f" "$top_builddir/.libs/libtangent.a" -o polynomial
mpi_run -n 3 ./polynomial >out
expect_equal 'value 26.0 derivative 2.0' "$(cat out)"
