#!/bin/bash
# A caller and a server whose SIDL differs: the lines of signatures.txt, in each way of calling.
. "$(dirname "$0")/../../support/lib.sh"
table=$(awk '!/^#/ { gsub(/%/, NR); print NR " :: " $0 }' "$top_srcdir/tests/sidl/runtime/signatures.txt")

# build NAME GROUP: keeps that group of each <<A|B>>. Each method m also exists as the collective cm; one with
# parallel arrays exists only so.
build() {
    awk -F ' :: ' '{ types = types $4 "\n"; if ($3 !~ /parallel/) methods = methods $3 ";\n"
            sub(/m[0-9]+\(/, "c&", $3); methods = methods "collective " $3 ";\n" }
        END { print "package t version 1.0 {\n" types "class C {\n" methods "collective <<|reduce[first]>> int cured(); } }" }' <<<"$table" |
        sed -E "s/<<([^|]*)\|([^>]*)>>/\\$2/g" >"$1.sidl"
    sidlc "--$1=c" -o "$1.gen" "$1.sidl"
    find "$1.gen" -name '*.c' -printf '#include "%f"\n' >"$1.c"
    tree_cc -I"$top_srcdir" -I"$1.gen" "$1.c" "$top_srcdir/tests/sidl/runtime/signatures.c" -o "$1"
}

build client 1
build server 2
start server mpi_run -n 2 ./server serve
mpi_run -n 2 ./client >heard
finish server

is_heard() {
    local number pattern
    while read -r number pattern; do
        [[ $pattern == ran ]] || pattern="sidl.prmi.MismatchException: t.C.$2$number differs .*$pattern"
        expect_equal 2 "$(grep -Ec "^$1 $2$number: $pattern" heard || grep "^$1 $2$number:" heard)"
    done < <(awk -F ' :: ' -v name="$2" 'name == "cm" || $3 !~ /parallel/ { print $1, $2 }' <<<"$table")
}

test_case is_heard parallel cm
test_case is_heard parallel m
test_case is_heard ordinary m
test_case expect_match '^parallel cured: ran' heard
