#!/bin/bash
# Installs from the tarball with MPICH and from git with Open MPI, tries every kind of user's build against each, and
# has a job of one MPI call a job of the other. Start it in a build folder, after `make dist`.
. "$(dirname "$0")/../support/lib.sh"
. "$top_srcdir/tests/packaging/users.sh"
. "$top_srcdir/tests/packaging/languages.sh"
time_limit=120
[[ $PYTHON != no ]] || fail "this test needs a build with Python"
# configure would take these from the environment, and so build for this folder's MPI whatever MPICC says.
unset MPI_CFLAGS MPI_LIBS MPIEXEC MPIFC MPI_FCFLAGS MPI_FCLIBS

# install_from SOURCE-FOLDER PREFIX CONFIGURE-ARGUMENT...
install_from() {
    mkdir "$1/build"
    (cd "$1/build" && ../configure --prefix="$2" {C,CXX,FC}FLAGS=-O0 "${@:3}" && make -j"$(nproc)" && make install) \
        >"$2.log" 2>&1
    # Nothing that is installed may lean on the sources or the build.
    mv "$1" "$1.away"
}

# The tarball must do without Autotools.
from_tarball() {
    tar -xf "$top_builddir/$(make -s -C "$top_builddir" print-distdir).tar.gz" -C "$work"
    mv "$work"/prmi-* "$work/tarball"
    # `make distcheck` runs without Python, and would miss none of these.
    git -C "$top_srcdir" ls-files '*python*' '*.py' pyproject.toml | env -C "$work/tarball" xargs ls >/dev/null
    ACLOCAL=false AUTOCONF=false AUTOMAKE=false AUTOHEADER=false \
        install_from "$work/tarball" "$work/mpich" MPICC=mpicc.mpich
}

from_git() {
    git clone -q "file://$top_srcdir" "$work/clone"
    autoreconf -i "$work/clone" >"$work/autoreconf.log" 2>&1
    install_from "$work/clone" "$work/openmpi" MPICC=mpicc.openmpi
}

# with_python CLIENT SERVER: under a prefix of one's own, the package is where pip would put it.
with_python() {
    local version
    version=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_python_version())')
    expect_equal "$prefix/lib/python$version/site-packages" "$PYTHONPATH"
    test -f "$PYTHONPATH/prmi/py.typed" -a -f "$PYTHONPATH/prmi/sidl/__init__.pyi"
    with_the_python_manual "$(pkg-config --variable=python prmi)"
    PYTHONPATH='' a_new_pair "$@"
}

# try_builds PREFIX CMAKE-GENERATOR
try_builds() {
    use_install "$1"
    expect_equal "mpiexec.${1##*/}" "${MPIEXEC##*/}"
    test_case with_the_tutorial
    test_case with_babels_commands
    test_case with_pkg_config
    test_case with_unused_libraries
    test_case with_cxx
    test_case without_mpi
    test_case with_make
    test_case with_automake
    test_case with_cmake "$2"
    test_case cmake_follows_changes
    test_case libraries_are_versioned
}

# try_languages PREFIX CMAKE-GENERATOR CASE...: the usual cases, and then these. It is for `start`, and has its own
# folder and names, so that two can run side by side.
try_languages() {
    work=$(mktemp -d "$work/languages.XXXX") started=()
    PRMI_NAMES=$work/.names
    trap clean_up EXIT
    trap 'echo "FAILED: ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
    use_install "$1"
    test_case languages_by_hand
    test_case languages_with_make
    test_case languages_with_automake
    test_case languages_with_cmake "$2"
    test_case modules_follow_changes
    local case
    for case in "${@:3}"; do
        # shellcheck disable=SC2086
        test_case $case
    done
}

# across SOLVER'S-MPI DRIVER'S-MPI
across() {
    cd "$work"
    MPIEXEC=mpiexec.$1 start solver mpi_run -n 3 "$1.plain/solver"
    MPIEXEC=mpiexec.$2 mpi_run -n 2 "$2.plain/driver" >driver.out
    finish solver
    expect_match 'equals the serial solve' driver.out
}

# uninstall SOURCE-FOLDER PREFIX
uninstall() {
    mv "$1.away" "$1"
    prefix=$2 uninstall_is_complete "$1/build"
    make -s -C "$1/build" distclean >/dev/null
    expect_equal '' "$(find "$1/build" ! -type d)"
}

test_case from_tarball
test_case from_git
try_builds "$work/mpich" 'Unix Makefiles'
try_builds "$work/openmpi" Ninja
start on_mpich try_languages "$work/mpich" 'Unix Makefiles' with_the_modules_source cmake_refuses \
    'with_python c python'
start on_openmpi try_languages "$work/openmpi" Ninja 'a_new_pair fortran cxx' 'a_new_pair cxx fortran' \
    'with_python python c'
finish on_mpich
finish on_openmpi
cat "$work"/on_{mpich,openmpi}.log
test_case across openmpi mpich
test_case across mpich openmpi
test_case uninstall "$work/tarball" "$work/mpich"
test_case uninstall "$work/clone" "$work/openmpi"
