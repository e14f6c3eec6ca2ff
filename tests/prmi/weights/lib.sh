# What the tests of weights share.
# shellcheck shell=bash
. "$(dirname "$0")/../../support/lib.sh"
# shellcheck disable=SC2034
samples=$top_srcdir/tests/prmi/weights/samples
programs=$top_builddir/tests/prmi/weights

# on RANKS SCENE WORD...
on() {
    mpi_run -n "$1" "$programs/weights" "${@:2}"
}

# on_both SCENE WORD...
on_both() {
    on 1 "$@"
    on 3 "$@"
}
