#!/bin/bash
# Links over UCX: loading it, what goes wrong in setting it up, and all scenes once on each of its transports.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"
[[ $TEST_UCX_SONAME ]] || skip "prmi was built without UCX"
export PRMI_TRANSPORT=ucx PRMI_UCX_NET_DEVICES=lo
simple=an_independent_call_goes_to_the_home_rank

# load SONAME: in a program without MPI, which may have brought UCX already.
load() {
    local flags
    read -ra flags <<<"$(pkg-config --cflags ucx || true)"
    $CC -D_GNU_SOURCE -DUCX_SONAME="\"$1\"" -DUCX_FOLDER='""' -I"$top_srcdir" "${flags[@]}" -o loader \
        "$top_srcdir"/protocols/native/{ucx/library,link/failure}.c -x c - -ldl <<'END'
#include <signal.h>
#include "protocols/native/ucx/library.h"
int main(void)
{
    struct native_failure failure;
    struct sigaction action;
    stack_t stack;
    if (!ucx_load(&failure))
        return puts(failure.text), 1;
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return printf("signal %d has a handler\n", number), 1;
    return sigaltstack(NULL, &stack) != 0 || stack.ss_flags != SS_DISABLE;
}
END
    env -u UCX_HANDLE_ERRORS ./loader
}

a_server_takes_ucx_links_and_outlives_those_that_fail() {
    PRMI_TRANSPORT=auto PRMI_UCX_TLS=self,sm start callee mpi_run -n 1 "$suite" callee $simple
    PRMI_UCX_TLS=pigeon expect_failure 'PRMI_TRANSPORT=ucx cannot start UCX' mpi_run -n 1 "$suite" caller $simple
    PRMI_UCX_TLS=self,tcp expect_failure 'ConnectException.*a transport in common' mpi_run -n 1 "$suite" caller $simple
    PRMI_UCX_TLS=self,sm mpi_run -n 1 "$suite" caller $simple
    finish callee
}

too_few_descriptors() (
    ulimit -n 50
    timeout "$time_limit" "$top_builddir/tests/protocols/native/vault" serial plain prmi://127.0.0.1:1/vault
)

# quietly COMMAND...: UCX itself has nothing to say.
quietly() {
    "$@"
    ! grep 'UCX ' caller.log callee.log || fail "UCX has printed that"
}

test_case load "$TEST_UCX_SONAME"
test_case expect_failure 'PRMI_TRANSPORT=ucx cannot load UCX: .*Install libucp-gone.so' load libucp-gone.so
test_case a_server_takes_ucx_links_and_outlives_those_that_fail
test_case with PRMI_UCX_TLS=self,tcp timeout "$time_limit" "$top_builddir/tests/protocols/native/crowd" 45
test_case expect_failure 'cannot open a link over UCX: .*ulimit -n' too_few_descriptors
test_case with PRMI_UCX_TLS=self,sm quietly pair 2 1 '*'
test_case with PRMI_UCX_TLS=self,tcp PRMI_DIRECT_BYTES=1 PRMI_CHUNK_BYTES=2064 quietly pair 1 2 '*'
