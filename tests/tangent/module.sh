#!/bin/bash
# The module prmi_tangent, beside each of MPI's modules.
. "$(dirname "$0")/../support/lib.sh"
[[ $FC != no && $MPIFC ]] || skip "there is no Fortran compiler"

read -ra mpi_libs <<<"$MPI_FCLIBS"
read -ra mpi_modules <<<"$MPI_FCFLAGS"
# Where a bind(C) procedure gets a scalar for an assumed rank, gfortran 12 loads a stride from behind the caller's
# descriptor, and never uses it. So the caller's stack goes unguarded.
options=(-O2 ${SANITIZER_FCFLAGS:+--param=asan-stack=0})

# beside MODULE [OPTION]
beside() {
    tree_fc "${options[@]}" "${mpi_modules[@]}" "${@:2}" "$top_srcdir/tests/tangent/module.F90" -o "$1.o"
    tree_cc "$1.o" "${mpi_libs[@]}" "${fortran_libs[@]}" -o "$1"
    expect_equal 'done' "$(mpi_run -n 2 "./$1")"
    expect_failure 'MPI_ISENDTL: buf_tl is not contiguous' mpi_run -n 1 "./$1" row
    expect_failure 'MPI_IRECVTL: buf is not contiguous' mpi_run -n 1 "./$1" components
}

test_case beside mpi
test_case beside mpi_f08 -DF08
test_case expect_failure 'MPI_BCASTTL has failed with the MPI error code' mpi_run -n 1 ./mpi_f08 unheard
