#!/bin/bash
# The scenes, the life of links and the kills over UCX, on its shared memory and its tcp; and configure without it.
. "$(dirname "$0")/../support/lib.sh"
. "$top_srcdir/tests/prmi/collective/lib.sh"

configure_does_without_its_headers() {
    mkdir -p broken/ucp/api without
    echo '#error' >broken/ucp/api/ucp.h
    (cd without && "$top_srcdir/configure" CC="$CC" MPICC="$MPICC" UCX_CFLAGS="-I$work/broken" FC=no PYTHON=no \
        --disable-dependency-tracking) >configure.log 2>&1
    expect_match 'UCX: *no, so PRMI_TRANSPORT=ucx is refused' configure.log
    make -s -C without print-protocols_native_libnative_la_OBJECTS >objects
    expect_equal ucx_absent "$(grep -Eo 'ucx[a-z_]*' objects)"
}

test_case configure_does_without_its_headers
[[ $TEST_UCX_SONAME ]] || skip "prmi was built without UCX"
export PRMI_TRANSPORT=ucx PRMI_UCX_NET_DEVICES=lo
for transport in sm tcp; do
    export PRMI_UCX_TLS=self,$transport
    test_case pair 3 4 '*'
    test_case with PRMI_DIRECT_BYTES=1 PRMI_CHUNK_BYTES=1040 PRMI_WINDOW_BYTES=100 PRMI_WINDOW_CALLS=3 world 2 2 '*'
    test_case mpi_run -n 2 "$top_builddir/tests/protocols/native/sharing"
    test_case mpi_run -n 2 "$top_builddir/tests/protocols/native/dialling"
    test_case a_callee_rank_dies 2 3 solo_a_callee_rank_dies_with_three_tickets_open
    test_case with CHAOS_TRANSPORT=ucx CHAOS_ROUNDS=24 "$top_builddir/tests/prmi/failures/chaos" 'killed_and_stopped*'
done
