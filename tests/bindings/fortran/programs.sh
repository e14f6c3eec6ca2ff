#!/bin/bash
# Fortran programs as people write and build them: with sections and temporaries, padded names, either of MPI's modules,
# all run-time checks and floating-point traps.
. "$(dirname "$0")/../../support/lib.sh"
[[ $FC != no && $MPIFC ]] || skip "there is no Fortran compiler"
here=$top_srcdir/tests/bindings/fortran
read -ra mpi_modules <<<"$MPI_FCFLAGS"
read -ra libraries <<<"${fortran_libs[*]} $MPI_FCLIBS"
checks=(${FORTRAN_WARNINGS:+'-ffpe-trap=invalid,zero,overflow'})

# build PROGRAM SOURCE OPTION...
build() {
    tree_fc "${checks[@]}" "${@:2}" -o "$1.o"
    tree_cc "$1.o" glue.o sea*.o "${libraries[@]}" -o "$1"
}

cat "$here/sea_Ocean_Impl.f90" >sea_Ocean_Impl.f90
sidlc --server=fortran "$here/sea.sidl"
rm sea_Storm_{IOR.c,Skel.c,*.f90}
printf '#include "%s"\n' sea_*.c >glue.c
tree_cc -I. -c glue.c
tree_fc sea.f90 sea_*_Impl.f90 sea_*_fSkel.f90
build server "$here/server.f90"
build client "$here/client.f90"

# connectParallel makes a second client.
all_checks_hold() {
    start server mpi_run -n 3 ./server 2
    expect_equal 'done' "$(mpi_run -n 2 ./client)"
    finish server
}

# the_cohort_is_given OPTION...
the_cohort_is_given() {
    build cohort "$here/cohort.F90" "${mpi_modules[@]}" "$@"
    start server mpi_run -n 1 ./server 1
    expect_equal '2 3 2 3' "$(mpi_run -n 3 ./cohort | xargs)"
    finish server
}

a_failure_is_heard_or_ends_the_program() {
    local -x PRMI_CONNECT_SECONDS=0.2
    mpi_run -n 1 ./client heard >heard.log
    expect_match "^T T .*'nobody'" heard.log
    expect_failure 'ERROR STOP' mpi_run -n 2 ./client unheard
    grep -qF -- "$(head -n 1 heard.log | cut -c 5-)" failure.out || fail "the note is not printed: $(cat failure.out)"
    ! grep 'went on' failure.out || fail "the program went on"
    expect_failure 'sea.Ocean.noted was called on a null handle' mpi_run -n 1 ./client printing
}

# The page's first block is the SIDL, and each Fortran block that names a file is that file or its blocks.
the_manuals_programs_run() {
    mkdir manual
    cd manual
    awk '/^```/ { file = "" } file { print >file } /^```[a-z]* [A-Za-z_]*\.[a-z0-9]*$/ { file = $2 }' \
        "$top_srcdir/docs/fortran.md"
    sidlc --server=fortran heat.sidl
    printf '#include "%s"\n' heat_*.c >glue.c
    tree_cc -I. -c glue.c
    tree_fc "${mpi_modules[@]}" heat.f90 heat_*_{Impl,fSkel}.f90 model.f90 solver.f90
    tree_cc solver.o glue.o heat*.o "${libraries[@]}" -o solver
    tree_cc model.o glue.o heat*.o "${libraries[@]}" -o model
    mpi_run -n 2 ./model : -n 3 ./solver >out.log
    expect_equal 2 "$(grep -c 'the greatest change is 0.200, and u(1, 1) is' out.log)"
    cd ..
}

test_case all_checks_hold
test_case the_cohort_is_given
test_case the_cohort_is_given -DF08
test_case a_failure_is_heard_or_ends_the_program
test_case the_manuals_programs_run
