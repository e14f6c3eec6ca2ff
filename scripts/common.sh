# What the scripts share: getting what is missing, and building.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${BUILD_FOLDER:-$root/build}")
jobs=${JOBS:-$(nproc)}
# libtool runs once for each file, and takes half the time with dash that it does with bash.
export CONFIG_SHELL=${CONFIG_SHELL:-/bin/sh}
# What want_conda makes. The builds within this one share it.
export TEST_CONDA=${TEST_CONDA:-$build/conda}

die() {
    echo "$0: $*" >&2
    exit 1
}

# usage: prints the comment that opens the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

if [[ ${1:-} == --help || ${1:-} == -h ]]; then
    usage
    exit 0
fi

# project_files PATTERN...: without the recorded output of sidlc and the files in Babel's manner.
project_files() {
    git -C "$root" ls-files --cached --others --exclude-standard -- "$@" ':!*/golden/*' ':!tests/fuzz/seeds' ':!tests/sidl/runtime/legacy'
}

# links COMPILER CODE FLAG...: whether that C program can be built.
links() {
    local compiler=$1 code=$2 program status=0
    shift 2
    program=$(mktemp)
    $compiler -x c - -o "$program" "$@" <<<"$code" || status=$?
    rm -f "$program"
    return "$status"
}

# petsc_config OPTION...: asks pkg-config about PETSc, which is that in $PETSC_DIR if this is set.
petsc_config() {
    if [[ ${PETSC_DIR:-} ]]; then
        pkg-config "$@" "$PETSC_DIR/${PETSC_ARCH:-}/lib/pkgconfig/PETSc.pc"
    else
        pkg-config "$@" PETSc
    fi
}

# Fails without PETSc. Otherwise sets the compiler and the launcher of PETSc's own MPI, which need not be prmi's:
# $petsc_mpicc and $petsc_mpiexec, from $PETSC_MPICC and $PETSC_MPIEXEC if these are set.
find_petsc() {
    petsc_config --exists || return 1
    local compiler mpi=mpich prefix
    prefix=$(petsc_config --variable=prefix)
    compiler=$(petsc_config --variable=ccompiler)
    ! grep -Eq 'PETSC_HAVE_(OMPI|OPENMPI)' "$prefix/include/petscconf.h" || mpi=openmpi
    [[ ! -x $prefix/bin/$compiler ]] || compiler=$prefix/bin/$compiler
    # Debian's PETSc names plain mpicc, which may lead to either MPI.
    petsc_mpicc=${PETSC_MPICC:-$(command -v "$compiler.$mpi" || command -v "$compiler")} || return 1
    # shellcheck disable=SC2034
    petsc_mpiexec=${PETSC_MPIEXEC:-${petsc_mpicc%mpicc*}mpiexec${petsc_mpicc##*mpicc}}
}

# Fails without an ADIOS2 that has MPI. It is that in $ADIOS2_DIR, or that of adios2-config, or one that is fetched from
# conda-forge. Sets $adios2_prefix, $adios2_libraries (a folder), and the compiler and the launcher of its own MPI:
# $adios2_mpicc and $adios2_mpiexec, from $ADIOS2_MPICC and $ADIOS2_MPIEXEC if these are set.
# shellcheck disable=SC2034
want_adios2() {
    adios2_prefix=${ADIOS2_DIR:-$(adios2-config --prefix 2>/dev/null || true)}
    if [[ ! $adios2_prefix ]]; then
        adios2_prefix=$build/adios2
        [[ -e $adios2_prefix/complete ]] || fetch_adios2 || return 1
    fi
    adios2_libraries=$(find "$adios2_prefix"/lib* -maxdepth 2 -name libadios2_c_mpi.so -printf %h -quit)
    [[ $adios2_libraries ]] || return 1
    adios2_mpicc=${ADIOS2_MPICC:-$(PATH=$adios2_prefix/bin:$PATH command -v mpicc)} || return 1
    adios2_mpiexec=${ADIOS2_MPIEXEC:-${adios2_mpicc%mpicc*}mpiexec${adios2_mpicc##*mpicc}}
}

# It has an environment apart from $TEST_CONDA, since it needs conda's own MPICH.
fetch_adios2() {
    command -v micromamba >/dev/null || return 1
    local action=create
    [[ ! -d $adios2_prefix/conda-meta ]] || action=install
    echo "Fetching ADIOS2 from conda-forge; see $build/adios2.log"
    mkdir -p "$build"
    micromamba "$action" --yes --prefix "$adios2_prefix" --channel conda-forge 'libadios2=*=mpi_mpich*' mpich \
        >"$build/adios2.log" 2>&1 && touch "$adios2_prefix/complete"
}

# python_has MODULE [CONDITION]: asks $PYTHON, or else the system's interpreter.
python_has() {
    [[ ${PYTHON:-} != no ]] || return 0
    "${PYTHON:-/usr/bin/python3}" -c "
import importlib.util, os, sys, sysconfig
sys.exit(not (importlib.util.find_spec('$1') and ${2:-True}))"
}

# is_present PACKAGE: whether the machine has what that Debian package gives, however it was installed.
is_present() {
    local empty='int main(void) { return 0; }'
    case $1 in
    gcc | libc6-dev) links "${CC:-cc}" "$empty" ;;
    g++) command -v c++ ;;
    libtool) command -v libtoolize ;;
    flang-19) command -v flang-new-19 ;;
    ninja-build) command -v ninja ;;
    procps) command -v pgrep ;;
    iproute2) command -v ip ;;
    slurmctld | slurmd) PATH=$PATH:/usr/sbin command -v "$1" ;;
    slurm-client) command -v srun ;;
    mpich | libmpich-dev)
        links "${MPICC:-$(command -v mpicc.mpich || echo mpicc)}" "#include <mpi.h>"$'\n'"$empty"
        ;;
    openmpi-bin | libopenmpi-dev) links mpicc.openmpi "#include <mpi.h>"$'\n'"$empty" ;;
    libscalapack-mpich-dev) [[ ${SCALAPACK_LIBS:-} ]] || links "${CC:-cc}" "$empty" -lscalapack-mpich ;;
    libpetsc-real-dev) [[ ${PETSC_DIR:-} ]] || petsc_config --exists ;;
    libclang-rt-dev) links clang "$empty" -fsanitize=address ;;
    uthash-dev) ${CC:-cc} -E - <<<'#include <uthash.h>' ;;
    uuid-dev) pkg-config uuid ;;
    libsodium-dev) pkg-config libsodium ;;
    libssl-dev) pkg-config "libssl >= 3.0" ;;
    libxxhash-dev) pkg-config libxxhash ;;
    libexpat1-dev) pkg-config expat ;;
    libjansson-dev) pkg-config jansson ;;
    libnetcdf-dev) pkg-config netcdf ;;
    libucx-dev) pkg-config ucx ;;
    netcdf-bin) command -v ncgen ;;
    libcunit1-dev) pkg-config cunit ;;
    python3-dev) python_has os 'os.path.exists(sysconfig.get_path("include") + "/Python.h")' ;;
    python3-venv) python_has ensurepip ;;
    python3-*) python_has "${1#python3-}" ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

# want PACKAGE...: on Debian and Ubuntu, installs those that are missing. Fails, naming them, where it cannot.
want() {
    local package missing=() as_root=()
    for package; do
        is_present "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if command -v apt-get >/dev/null; then
        echo "Installing ${missing[*]}"
        ((EUID == 0)) || as_root=(sudo)
        "${as_root[@]}" apt-get update -qq || true
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null && return 0
    fi
    echo "Missing, by their Debian names: ${missing[*]}" >&2
    return 1
}

# want_aside PACKAGE...: as `want`, but Debian's alternatives lead where they did. A package that brings Open MPI
# would otherwise take over mpicc and mpiexec.
want_aside() {
    local before name target status=0 as_root=()
    ((EUID == 0)) || as_root=(sudo)
    before=$(update-alternatives --get-selections 2>/dev/null) || true
    want "$@" || status=$?
    while read -r name _ target; do
        [[ ! $name || $(readlink "/etc/alternatives/$name") == "$target" ]] ||
            "${as_root[@]}" update-alternatives --quiet --set "$name" "$target"
    done <<<"$before"
    return "$status"
}

# want_without_services PACKAGE...: as `want`, but the daemons that the packages bring are not started. Debian asks
# policy-rc.d before it starts one; a machine that has its own keeps it.
want_without_services() (
    local package policy=/usr/sbin/policy-rc.d as_root=()
    ((EUID == 0)) || as_root=(sudo)
    for package; do
        if ! is_present "$package" && [[ ! -e $policy ]] && command -v apt-get >/dev/null; then
            trap '"${as_root[@]}" rm -f "$policy"' EXIT
            printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install /dev/stdin "$policy"
        fi
    done
    want "$@"
)

# need PACKAGE...: as `want`, for these and for what every build needs, but gives up without them.
need() {
    want gcc libc6-dev make autoconf automake libtool pkg-config mpich libmpich-dev uuid-dev libsodium-dev \
        libssl-dev libxxhash-dev libexpat1-dev libjansson-dev uthash-dev "$@" || die "install these, then try again"
}

# want_conda: makes the environment $TEST_CONDA, with what Debian lacks: JAX, NumPy 2, a later Python, ruff, and an
# mpi4py for MPICH. Fails where it cannot.
want_conda() {
    [[ ! -e $TEST_CONDA/complete ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Missing: micromamba, to fetch JAX, mpi4py and ruff from conda-forge" >&2
        return 1
    fi
    local options=(--yes --prefix "$TEST_CONDA" --channel conda-forge) action=create mpi4py
    [[ ! -d $TEST_CONDA/conda-meta ]] || action=install
    mkdir -p "$build"
    {
        # mpi4py is to use prmi's MPICH, so conda's only serves to choose among mpi4py's builds.
        micromamba "$action" "${options[@]}" 'python>=3.12' 'numpy>=2' jax 'jaxlib=*=cpu*' pytest ruff &&
            mpi4py=$(micromamba install "${options[@]}" --dry-run --json mpi4py mpich |
                sed -n 's/.*"fn": "mpi4py-\([^-]*\)-\([^.]*\)\..*/mpi4py=\1=\2/p' | sort -u) &&
            micromamba install "${options[@]}" --no-deps "$mpi4py" &&
            touch "$TEST_CONDA/complete" && return 0
    } >"$build/conda.log" 2>&1
    echo "Missing: JAX, mpi4py and ruff from conda-forge; see $build/conda.log" >&2
    return 1
}

# step TITLE LOG COMMAND...: runs a command quietly, and shows the end of its output if it fails.
step() {
    local title=$1 log=$2 began=$SECONDS
    shift 2
    printf '%s... ' "$title"
    if ! "$@" >"$log" 2>&1; then
        echo failed
        tail -n 60 "$log" >&2
        die "the whole output is in $log"
    fi
    echo "$((SECONDS - began)) s"
}

# side_by_side FUNCTION WORD...: calls the function with each word, all at once. Then shows what each call has printed,
# and gives up if any has failed.
side_by_side() {
    local function=$1 outputs word calls=() status=0
    shift
    outputs=$(mktemp -d)
    for word; do
        # In the background an interrupt would be ignored.
        (trap - INT; "$function" "$word") >"$outputs/${#calls[@]}" 2>&1 &
        calls+=($!)
    done
    for word in "${!calls[@]}"; do
        wait "${calls[word]}" || status=1
        cat "$outputs/$word"
    done
    rm -r "$outputs"
    ((status == 0)) || exit 1
}

# configure ARGUMENT...: enters the build folder and configures it. A folder that is configured keeps its
# arguments, but looks again when a script is new to it, since that script may have brought new packages.
configure() {
    local stamp=configured-for-${0##*/}
    mkdir -p "$build"
    cd "$build"
    [[ -x $root/configure ]] || step "Making configure" autoreconf.log autoreconf -i "$root"
    if [[ ! -f Makefile ]]; then
        step Configuring configure.log "$root/configure" "$@"
    elif [[ ! -f $stamp ]]; then
        step Configuring configure.log ./config.status --recheck
    fi
    # Otherwise the next make does this, and mixes its words into what a script has asked for.
    make -q Makefile >/dev/null || step Configuring configure.log make Makefile
    touch "$stamp"
}

# compile ARGUMENT...: runs make in the build folder.
compile() {
    step "Building in $build" make.log make -j"$jobs" "$@"
}

# Makes a temporary folder, $scratch, with names and a key of its own, and the environment for MPI on one machine.
enter_private_run() {
    # shellcheck source=tests/support/environment.sh.in
    . "$build/tests/support/environment.sh"
    scratch=$(mktemp -d "${TMPDIR:-/tmp}/prmi.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    export PRMI_NAMES=$scratch/names PRMI_KEY_FILE=$scratch/key
}
