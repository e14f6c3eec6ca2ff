# What shell tests share. A test begins with
#     . "$(dirname "$0")/../support/lib.sh"
# and then stops at its first failing command. It works in the empty folder $work, with its own names and key, and
# with sidlc and prmi on its PATH. When it ends, so do the processes that it started.
# To run one by hand, start it from the build folder. TEST_KEEP=1 keeps $work.
# shellcheck shell=bash
set -Eeuo pipefail

# shellcheck source=tests/support/environment.sh.in
. "${top_builddir:-$PWD}/tests/support/environment.sh"
PATH=$top_builddir:$top_builddir/tools:$PATH

work=$(mktemp -d "${TMPDIR:-/tmp}/prmi-test.XXXXXX")
cd "$work"
unset "${!PRMI_@}"
export PRMI_NAMES=$work/.names PRMI_KEY_FILE=$work/.key XDG_CONFIG_HOME=$work/.config
export OMPI_MCA_orte_tmpdir_base=$work OMPI_MCA_btl_vader_backing_directory=$work

# The seconds that one mpi_run or wait_until may take.
time_limit=${TEST_SECONDS:-$((60 * TEST_SLOWDOWN))}
declare -A started=()

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "SKIPPED: $*" >&2
    exit 77
}

# test_case COMMAND...: runs a command, usually a function, as one case of the count that scripts/test prints.
test_case() {
    echo "--- $*"
    "$@"
    echo "case passed: $*"
}

# mpi_run ARGUMENT...: mpiexec, with a timeout and an MPI that yields the core while it waits. It runs in the network
# namespace $TEST_HOST, if that is set.
mpi_run() {
    # Two of Open MPI's launchers race to make a session folder that they share.
    local -x OMPI_MCA_orte_tmpdir_base
    OMPI_MCA_orte_tmpdir_base=$(mktemp -d "$work/.mpi.XXXX")
    ${TEST_HOST:+ip netns exec "$TEST_HOST"} \
        env LD_PRELOAD="$top_builddir/tests/support/yield.so" OMPI_MCA_mpi_yield_when_idle=1 \
        timeout --verbose --foreground --kill-after=5 "$time_limit" "$MPIEXEC" "$@" </dev/null
}

# prmi_run ARGUMENT...: `prmi run`, with the same timeout and the same yielding MPI.
prmi_run() {
    LD_PRELOAD=$top_builddir/tests/support/yield.so OMPI_MCA_mpi_yield_when_idle=1 \
        timeout --verbose --foreground --kill-after=15 "$time_limit" prmi run "$@" </dev/null
}

# start NAME COMMAND...: runs a command in the background. Its output goes to $work/NAME.log, which is shown
# if the test fails; its process id is ${started[NAME]}.
start() {
    local name=$1
    shift
    "$@" >"$work/$name.log" 2>&1 &
    started[$name]=$!
}

# finish NAME: waits for what `start` began, and returns its status.
finish() {
    local status=0
    wait "${started[$1]}" || status=$?
    unset "started[$1]"
    return "$status"
}

# process_tree PID: prints that id and those of all its descendants.
process_tree() {
    local child
    echo "$1"
    for child in $(pgrep -P "$1"); do
        process_tree "$child"
    done
}

# kill_job NAME: ends what `start` began, with all its descendants and without warning.
kill_job() {
    # shellcheck disable=SC2046
    kill -KILL $(process_tree "${started[$1]}") 2>/dev/null || true
    finish "$1" 2>/dev/null || true
}

# wait_until COMMAND...: repeats a command until it succeeds.
wait_until() {
    local deadline=$((SECONDS + time_limit))
    until "$@"; do
        ((SECONDS < deadline)) || fail "still not true after $time_limit s: $*"
        sleep 0.05
    done
}

# expect_match PATTERN FILE: the file has a line that matches the extended regular expression.
expect_match() {
    grep -Eq -- "$1" "$2" || fail "no line matches '$1' in $2:"$'\n'"$(cat "$2")"
}

# expect_equal EXPECTED ACTUAL
expect_equal() {
    [[ $1 == "$2" ]] || fail "expected '$1', got '$2'"
}

# expect_failure PATTERN COMMAND...: the command fails, not by timing out, and its output matches.
expect_failure() {
    local pattern=$1 status=0
    shift
    "$@" >"$work/failure.out" 2>&1 || status=$?
    ((status != 0 && status != 124)) || fail "status $status from: $*"$'\n'"$(cat "$work/failure.out")"
    expect_match "$pattern" "$work/failure.out"
}

# A test may define this anew.
before_exit() {
    :
}

clean_up() {
    local status=$? name
    trap - ERR
    for name in "${!started[@]}"; do
        kill_job "$name"
    done
    before_exit
    if ((status != 0 && status != 77)); then
        find "$work" -maxdepth 1 -name '*.log' -exec tail -v -n 60 {} + >&2
    fi
    cd /
    if [[ ${TEST_KEEP:-} ]]; then
        echo "kept $work" >&2
    else
        # Open MPI's daemons may still be removing their own folders.
        chmod -Rf u+rwX "$work" || true
        rm -rf "$work"
    fi
}
trap clean_up EXIT
trap 'exit 143' TERM INT
trap '((BASH_SUBSHELL)) || echo "FAILED: ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR

# tree_cc ARGUMENT...: compiles and links as a user would with `pkg-config prmi`, but against the build folder.
# shellcheck disable=SC2086,SC2206
tree_cc() {
    local link=(-L"$top_builddir/.libs" "-Wl,-rpath,$top_builddir/.libs" '-Wl,--no-as-needed' -lprmi -lsidlx -lsidl $MPI_LIBS -lm)
    [[ " $* " != *' -c '* && " $* " != *' -fsyntax-only '* ]] || link=()
    ${TREE_COMPILER:-$CC} $SANITIZER_CFLAGS -pthread -I"$top_builddir/generated" \
        -I"$top_srcdir"/{sidl/{runtime,compiler},bos,tangent,bindings/{cxx,fortran}}/include \
        $MPI_CFLAGS -D{MPICH,OMPI}_SKIP_MPICXX "$@" "${link[@]}"
}

# tree_cxx ARGUMENT...: the same for C++.
tree_cxx() {
    TREE_COMPILER=$CXX tree_cc -std=c++17 "$@"
}

# tree_fc ARGUMENT...: compiles Fortran, strictly and with all checks; MPI's modules need TREE_COMPILER=$MPIFC. Link
# the objects with tree_cc or tree_cxx, which have the sanitizer's runtime, and "${fortran_libs[@]}".
# shellcheck disable=SC2086
tree_fc() {
    ${TREE_COMPILER:-$FC} -c -g $FORTRAN_WARNINGS ${FORTRAN_WARNINGS:+-Werror -fcheck=all,no-array-temps} $SANITIZER_FCFLAGS \
        -I"$top_builddir/bindings/fortran/modules" "$@"
}
# shellcheck disable=SC2034
read -ra fortran_libs <<<"-lprmi_fortran $FCLIBS"

is_published() {
    prmi ls 2>/dev/null | grep -q "^$1 .* alive$"
}

is_stale() {
    prmi ls 2>/dev/null | grep -q "^$1 .* stale$"
}

# is_stopped PID
is_stopped() {
    [[ $(ps -o state= -p "$1") == T ]]
}
