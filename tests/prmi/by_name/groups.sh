#!/bin/bash
# Groups, and the object server that their members live on.
. "$(dirname "$0")/../../support/lib.sh"
groups=$top_builddir/tests/prmi/by_name/groups
library=$top_builddir/tests/prmi/by_name/.libs/libteam.so

on_four_servers() {
    local name
    for name in a b c d; do
        start $name timeout "$time_limit" prmi serve --urls $name.urls "$library"
    done
    wait_until test -s a.urls -a -s b.urls -a -s c.urls -a -s d.urls
    # shellcheck disable=SC2046
    timeout "$time_limit" "$groups" $(cat {a,b,c,d}.urls)
    for name in a b c; do
        prmi stop "$(cat $name.urls)"
        finish $name
        test ! -e $name.urls
    done
}

on_a_parallel_server() {
    start server mpi_run -n 3 prmi serve "$library"
    wait_until awk 'END { exit NR != 3 }' server.log
    # shellcheck disable=SC2046
    mpi_run -n 2 "$groups" parallel $(cat server.log)
    prmi stop "$(tail -n 1 server.log)"
    finish server
}

test_case timeout "$time_limit" "$groups"
test_case on_four_servers
test_case on_a_parallel_server
