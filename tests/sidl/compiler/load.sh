#!/bin/bash
# sidl_load, from a program that sees only the installed headers.
. "$(dirname "$0")/../../support/lib.sh"
sources=$top_srcdir/tests/sidl/compiler/load
rich=("$sources/shapes.sidl" "$top_srcdir"/tests/bindings/{scenes/stage,fortran/odd}.sidl)

sidlc --client=c -o gen "${rich[@]}"
{
    printf '#include "%s"\n' gen/*_Stub.c
    echo 'const struct sidl_type *const compiled_types[] = {'
    sed -n 's/^const struct sidl_type \(.*\) = {$/\&\1,/p' gen/*_Stub.c
    echo '0};'
} >stubs.c
tree_cc -c -Igen stubs.c
tree_cc -std=c11 -Wall -Wextra -Werror -D_GNU_SOURCE ${SANITIZER_CFLAGS:+-DIS_SANITIZED} -I"$top_srcdir" -o load \
    "$sources"/{main,compare,memory}.c stubs.o

# Whatever happens, the library prints nothing.
run() {
    timeout "$time_limit" ./load "$@" >output 2>&1 || fail "$(cat output)"
    expect_equal '' "$(cat output)"
}

test_case run equals_stubs "${rich[@]}"
for case in declarations builtins reuse repositories errors threads; do
    test_case run $case
done
# Sanitizers have an allocator of their own.
if [[ ! $SANITIZER_CFLAGS ]]; then
    test_case run memory_stays_flat "${rich[@]}"
    test_case run memory_runs_out "${rich[@]}"
fi
