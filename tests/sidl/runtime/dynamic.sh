#!/bin/bash
# sidl_dynamic.h, from programs that see only the installed headers.
. "$(dirname "$0")/../../support/lib.sh"
sources=$top_srcdir/tests/sidl/runtime/dynamic
strict=(-std=c11 -Wall -Wextra -Werror)

# library NAME FILE...: joins the files, since one compiles much faster than many.
library() {
    printf '#include "%s"\n' "${@:2}" >"$1.c"
    tree_cc -shared -fPIC -Igen -o "lib$1.so" "$1.c"
}

sidlc --server=c --by-hand -o gen "$sources.sidl"
library base gen/dyn_Base_{Stub,IOR,Skel}.c "$sources/base.c"
library typed gen/dyn_{Named,Refused,Field,Child}_Stub.c gen/dyn_Child_{IOR,Skel}.c "$sources/typed.c"
library probe gen/dyn_{Named,Probe}_Stub.c
tree_cc "${strict[@]}" -rdynamic -o scenes "$sources"/{main,field,inheriting,owners,probe}.c -ldl

two_call_three() {
    start server mpi_run -n 3 ./scenes serve
    mpi_run -n 2 ./scenes client
    expect_equal 10 "$(prmi call field twice)"
    prmi stop field
    finish server
}

create_by_name_on_a_server() {
    start server timeout "$time_limit" prmi serve --urls server.urls ./libbase.so
    wait_until test -s server.urls
    timeout "$time_limit" ./scenes create "$(cat server.urls)"
    prmi stop "$(cat server.urls)"
    finish server
}

the_manual() {
    awk '/^```c$/ { file = "manual" ++count ".c"; next } /^```$/ { file = "" } file { print >file }' \
        "$top_srcdir/docs/dynamic.md"
    tree_cc "${strict[@]}" -o manual_client manual1.c
    tree_cc "${strict[@]}" -o manual_server manual2.c
    start server mpi_run -n 1 ./manual_server
    expect_equal 'a demo.Square says 9' "$(timeout "$time_limit" ./manual_client)"
    finish server
}

# An interpreter opens the libraries late, when all that it opens share some 1,600 bytes of the quick kind.
little_is_thread_local() {
    local size total=0
    for size in $(readelf -lW "$top_builddir"/.libs/lib{sidl,sidlx,prmi}.so | awk '$1 == "TLS" { print $6 }'); do
        total=$((total + size))
    done
    ((total > 0 && total <= 192)) || fail "the libraries have $total bytes for each thread"
}

for stubs in before after instead; do
    test_case timeout "$time_limit" ./scenes local $stubs
done
test_case timeout "$time_limit" ./scenes late
test_case two_call_three
test_case create_by_name_on_a_server
test_case the_manual
test_case little_is_thread_local
