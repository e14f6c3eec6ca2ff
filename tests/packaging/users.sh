# Users' builds against an installed prmi, outside the checkout. For tests that have read support/lib.sh.
# shellcheck shell=bash
here=$top_srcdir/tests/packaging

# use_install PREFIX: makes that copy the only one that can be found.
use_install() {
    prefix=$1
    PATH=$prefix/bin:${PATH#*"$top_builddir/tools:"}
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    MPIEXEC=$(pkg-config --variable=mpiexec prmi)
    PYTHONPATH=$(pkg-config --variable=pythondir prmi)
    export MPIEXEC PYTHONPATH
    unset MAKEFLAGS MAKELEVEL MFLAGS
}

# enter_project NAME: a new folder with the heat example, and the build files of that name.
enter_project() {
    mkdir -p "$prefix.$1"
    cd "$prefix.$1" || exit
    cp "$top_srcdir"/examples/heat/{heat.sidl,solver.c,driver.c,{strip,plate,heat_Solver_Impl}.[ch]} .
    [[ ! -d $here/$1 ]] || cp "$here/$1"/* .
    chmod u+w ./*
}

# call_solver SOLVER RANKS CLIENT PATTERN
call_solver() {
    start solver mpi_run -n 2 "$1"
    mpi_run -n "$2" "$3" >client.out
    finish solver
    expect_match "$4" client.out
}

run_pair() {
    call_solver "$1/solver" 1 "$1/driver" 'equals the serial solve'
}

# add_to_sidl: a new class and a new method, which the driver then needs.
add_to_sidl() {
    sed -i -e 's/int rank();/& int size();/' -e '$s/}/class Gauge {} }/' heat.sidl
    printf '%s\n' '#include "heat_Gauge.h"' 'void *added[] = {heat_Gauge__create, heat_Solver_size};' >>driver.c
}

# shellcheck disable=SC2046
with_pkg_config() {
    enter_project plain
    mkdir gen
    mv heat_Solver_Impl.[ch] gen
    sidlc --server=c -o gen heat.sidl
    cc solver.c strip.c gen/*.c -I. -Igen $(pkg-config --cflags --libs prmi) -o solver
    sidlc --client=c -o stubs heat.sidl
    cc -c stubs/*.c $(pkg-config --cflags prmi)
    cc driver.c strip.c plate.c ./*.o -Istubs $(pkg-config --cflags --libs prmi) -o driver
    run_pair .
}

# These two go on in the folder of with_pkg_config.

# shellcheck disable=SC2046
with_unused_libraries() {
    cc -Wl,--as-needed "$here/stubs_only.c" ./*.o -Istubs $(pkg-config --cflags --libs prmi) -o stubs_only
    ldd stubs_only >libraries
    expect_match "$prefix/lib/libsidlx.so.[0-9]" libraries
    start solver mpi_run -n 1 ./solver
    expect_equal 'home 0' "$(timeout "$time_limit" ./stubs_only)"
    finish solver
}

# shellcheck disable=SC2046
with_cxx() {
    $CXX -std=c++11 -Wall -Wextra -Werror "$here/client.cpp" ./*.o -Istubs $(pkg-config --cflags --libs prmi) -o client
    call_solver ./solver 1 ./client '^change 4$'
}

# shellcheck disable=SC2046
without_mpi() {
    enter_project serial
    cc -x c - $(pkg-config --cflags --libs libsidlx) -o serial <<'END'
#include <sidlx_rmi_SimpleOrb.h>
int main(void) { sidl_BaseInterface ex; return !sidlx_rmi_SimpleOrb__create(&ex); }
END
    ./serial
    ldd serial >libraries
    ! grep -E 'lib(mpi|prmi)' libraries || fail "libsidlx brings MPI"
}

with_make() {
    enter_project make
    make -s -j2
    run_pair .
    make -q all || fail "make is not done after one run"
}

with_automake() {
    enter_project automake
    autoreconf -i
    mkdir out
    (cd out && ../configure -q CFLAGS= && make -s -j2)
    run_pair out
}

# with_cmake GENERATOR
with_cmake() {
    enter_project cmake
    rm -rf out
    cmake -B out -G "$1" -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build out -j 2
    run_pair out
}

# It goes on in the folder of with_cmake.
cmake_follows_changes() {
    cmake --build out >again.out
    ! grep -E 'Generating|Building' again.out || fail "the second build had work to do"
    add_to_sidl
    cmake --build out --target solver_impl
    expect_match 'splicer.begin\(heat.Solver.size\)' heat_Solver_Impl.c
    test -f heat_Gauge_Impl.c
    cmake --build out -j 2
    run_pair out
    rm heat_Gauge_Impl.[ch]
}

# Its sh blocks, in one shell.
with_the_tutorial() {
    mkdir "$prefix.tutorial"
    cd "$prefix.tutorial" || exit
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$top_srcdir/docs/tutorial.md" >commands
    LD_PRELOAD=$top_builddir/tests/support/yield.so timeout "$time_limit" bash -e commands </dev/null >tutorial.out
    expect_equal 2 "$(grep -c '^.client. the energy is 1140$' tutorial.out)"
    expect_equal 4 "$(grep -c '^.client. the energy is 9880$' tutorial.out)"
    expect_match 'collective double energy\(in parallel\[block\]' tutorial.out
}

# with_the_python_manual INTERPRETER: its first example, whose files are the blocks that follow their names.
with_the_python_manual() {
    cd "$(mktemp -d "$work/manual.XXXX")" || exit
    awk '/^## / { exit } /^`[a-z.]+`:$/ { split($0, words, "`"); name = words[2] }
        /^```/ { inside = !inside; if (!inside) name = ""; next } inside && name { print >name }' "$top_srcdir/docs/python.md"
    start server mpi_run -n 3 "$1" server.py
    mpi_run -n 2 "$1" client.py >client.out
    finish server
    expect_equal 'the total is 300.0' "$(cat client.out)"
}

# shellcheck disable=SC2046
with_babels_commands() {
    local -x PATH=$prefix/libexec/prmi/babel:$PATH
    mkdir "$prefix.babel"
    cd "$prefix.babel" || exit
    cp "$top_srcdir"/tests/sidl/runtime/legacy/* .
    chmod u+w ./*
    babel --suppress-timestamp -sC old.sidl
    cc client.c old_*.c $(babel-config --includes --libs-c) -o client
    expect_equal '12 1 6 allowed 42' "$(./client)"
    babel --client=cxx -o cxx old.sidl
    printf '#include "%s"\n' cxx/old.hxx | $CXX -x c++ -E -o /dev/null - $(babel-config --with-cxx --flags-cxx)
    expect_equal "$prefix" "$(eval "$(babel-config --dump-vars=BABEL_)" && echo "$BABEL_prefix")"
    expect_failure 'no variable' babel-config --query-var=JAVAC
}

libraries_are_versioned() {
    local name
    for name in sidl sidlx prmi prmi_fortran; do
        readelf -d "$prefix/lib/lib$name.so" >"$work/dynamic"
        expect_match "SONAME.*\[lib$name\.so\.[0-9]+\]" "$work/dynamic"
    done
}

# uninstall_is_complete BUILD-FOLDER MAKE-ARGUMENT...
uninstall_is_complete() {
    make -s -C "$1" "${@:2}" uninstall >/dev/null
    expect_equal '' "$(find "$prefix" -mindepth 1 ! -type d -o -mindepth 1 -name '*prmi*')"
}
