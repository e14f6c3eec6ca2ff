# What the tests of the prmi command share.
# shellcheck shell=bash
. "$(dirname "$0")/../support/lib.sh"

# exits STATUS PATTERN ARGUMENT...
exits() {
    local status=0
    timeout "$time_limit" prmi "${@:3}" >out 2>&1 || status=$?
    expect_match "$2" out
    expect_equal "$1" $status
}

# npy FILE DTYPE FORTRAN SHAPE BYTES: as NumPy writes it.
npy() {
    printf "\x93NUMPY\x01\x00\x76\x00%-117s\n$5" "{'descr': '$2', 'fortran_order': $3, 'shape': $4, }" >"$1"
}
