# Users' builds in Fortran and C++ against an installed prmi. For tests that have read users.sh.
# shellcheck shell=bash disable=SC2046

# enter_mixed NAME: a new folder with the project that has both languages.
enter_mixed() {
    cp -R "$here/mixed" "$prefix.$1"
    chmod -R u+w "$prefix.$1"
    cd "$prefix.$1" || exit
}

# silently COMMAND...: it succeeds without a warning.
silently() {
    "$@" >"$work/silently.out" 2>&1 || fail "$*:"$'\n'"$(cat "$work/silently.out")"
    ! grep -i -A3 warning "$work/silently.out" || fail "a warning from: $*"
}

# has_one_mpi PROGRAM: the machine's default MPI has not crept in.
has_one_mpi() {
    local other='libmpich'
    [[ $MPIEXEC != *mpich ]] || other='libmpi[._]'
    ldd "$1" >"$work/libraries"
    ! grep -E "$other" "$work/libraries" || fail "$1 has two MPIs"
}

# run_mixed FOLDER: each language calls the other.
run_mixed() {
    call_solver "$1/server_cxx" 2 "$1/client_fortran" '^C\+\+ says 160$'
    call_solver "$1/server_fortran" 2 "$1/client_cxx" '^Fortran says 160$'
    has_one_mpi "$1/client_fortran"
}

languages_by_hand() {
    local fc
    fc=$(pkg-config --variable=fc prmi-fortran)
    expect_equal "${MPIEXEC/mpiexec/mpif90}" "$(pkg-config --variable=mpifc prmi-fortran)"
    enter_mixed by_hand
    sidlc --client=fortran -o stubs scales.sidl
    sidlc --server=fortran -o gen -V fortran scales.sidl
    sidlc --server=cxx -o cxx scales.sidl
    # This is Debian's plain mpif90, which is the wrong one for a prmi with MPICH.
    silently mpif90.openmpi -Wall -Wl,--as-needed stubs/*.c stubs/scales.f90 fortran/client.f90 -Istubs \
        $(pkg-config --cflags --libs prmi-fortran) -o client_fortran
    silently "$fc" -Wall -Wl,--as-needed gen/*.c gen/scales{,_Pan_Impl,_Pan_fSkel}.f90 fortran/server.f90 -Igen \
        $(pkg-config --cflags --libs prmi-fortran) -o server_fortran
    silently cc -c cxx/*.c $(pkg-config --cflags prmi)
    start client silently "$CXX" -std=c++17 -Wall cxx/client.cxx ./*_Stub.o $(pkg-config --cflags --libs prmi) \
        -o client_cxx
    # One file compiles faster than three.
    cat cxx/{server,scales_Pan_Impl,scales_Pan_Skeleton}.cxx >cxx/joined.cxx
    "$CXX" -std=c++17 -Wall -Werror cxx/joined.cxx ./*.o $(pkg-config --cflags --libs prmi) -o server_cxx
    finish client
    run_mixed .
}

languages_with_make() {
    enter_mixed mixed_make
    silently make -j2 -f plain.mk
    run_mixed .
    make -q -f plain.mk || fail "make is not done after one run"
}

languages_with_automake() {
    enter_mixed mixed_automake
    autoreconf -i
    mkdir out
    (cd out && ../configure -q {C,CXX,FC}FLAGS= && silently make -j2)
    run_mixed out
}

# languages_with_cmake GENERATOR
languages_with_cmake() {
    enter_mixed mixed_cmake
    # The project's own standard is too old for the binding.
    silently cmake -B out -G "$1" -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_STANDARD=11
    cmake --build out --target server_fortran_impl server_cxx_impl
    silently cmake --build out -j 2
    run_mixed out
    call_solver out/server_fortran 2 out/client_f08 '^Fortran says 160$'
    has_one_mpi out/client_f08
    expect_equal 'Fortran says 50' "$(mpi_run -n 1 out/both)"
    cmake --build out >again.out
    ! grep -E 'Generating|Building|Linking' again.out || fail "the second build had work to do"
}

# It goes on in the folder of languages_with_cmake.
modules_follow_changes() {
    sed -i -e 's/string language();/& int tare();/' -e '$s/}/class Weight {} }/' scales.sidl
    sed -i -e 's/nint(moment)/& + 1 + pan%tare()/' -e '/implicit none/a type(scales_Weight_t) :: weight' \
        fortran/client_f08.f90
    cmake --build out --target server_fortran_impl
    test -f fortran/scales_Weight_Impl.f90
    sed -i '/splicer.begin(scales.Pan.tare)/a retval = 6' fortran/scales_Pan_Impl.f90
    cmake --build out -j 2 --target server_fortran client_f08
    call_solver out/server_fortran 2 out/client_f08 '^Fortran says 167$'
}

# A project in Fortran alone, which compiles the modules itself as one with another compiler would. It has chosen one
# folder for all modules, and finds MPI on its own. It calls the server of languages_by_hand.
with_the_modules_source() {
    enter_mixed own_modules
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(scales Fortran)
find_package(prmi REQUIRED)
find_package(MPI REQUIRED COMPONENTS Fortran)
set(CMAKE_Fortran_MODULE_DIRECTORY ${CMAKE_BINARY_DIR}/modules)
add_library(modules ${prmi_FORTRAN_SOURCE})
target_link_libraries(modules PUBLIC prmi::prmi MPI::MPI_Fortran)
foreach(name client client_f08)
  add_executable(${name} fortran/${name}.f90)
  prmi_add_sidl(${name} CLIENT scales.sidl LANGUAGE fortran)
  target_link_libraries(${name} PRIVATE modules)
endforeach()
END
    expect_equal "$prefix/share/prmi/fortran/prmi_modules.f90" "$(pkg-config --variable=fortran_source prmi)"
    silently cmake -B out -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build out -j 2
    test -f out/modules/scales.mod
    call_solver "$prefix.by_hand/server_fortran" 2 out/client '^Fortran says 160$'
    has_one_mpi out/client
    ! grep libprmi_fortran "$work/libraries" || fail "the installed modules were used"
}

# It goes on in the folder of with_the_modules_source.
cmake_refuses() {
    echo 'package scales version 1.0 { class Beam {} }' >beam.sidl
    cp CMakeLists.txt good
    refuses() {
        cat good - <<<"$2" >CMakeLists.txt
        expect_failure "$1" cmake out
    }
    refuses 'different versions of' 'prmi_add_sidl(client CLIENT beam.sidl LANGUAGE fortran)'
    refuses 'LANGUAGE is c, cxx or fortran' 'prmi_add_sidl(client CLIENT beam.sidl LANGUAGE cobol)'
    refuses 'generates CXX' 'prmi_add_sidl(client CLIENT beam.sidl LANGUAGE cxx)'
}

# a_new_pair CLIENT SERVER
a_new_pair() {
    mkdir "$prefix.new_$1_$2"
    cd "$prefix.new_$1_$2" || exit
    prmi new wave --client="$1" --server="$2"
    silently make -C wave -j4 {C,CXX,FC}FLAGS=-Wall
    make -C wave -q || fail "make is not done after one run"
    LD_PRELOAD=$top_builddir/tests/support/yield.so timeout "$time_limit" make -C wave run </dev/null >run.out
    expect_match '^.client(.py)?. rank 1: u.9. is now 18(\.0)?, and the sum is 90(\.0)?$' run.out
}
