#!/bin/bash
# The program that docs/cxx.md begins with runs, and prints what the page says.
. "$(dirname "$0")/../../support/lib.sh"
[[ $CXX != no ]] || skip "there is no C++ compiler"
page=$top_srcdir/docs/cxx.md
flags=(-Wall -Wextra -Werror -I.)

# Each listing follows a line that ends in its file's name and a colon.
awk '/^```/ { if (inside) file = ""; inside = !inside; next }
    inside && file { print >file }
    !inside && match($0, /`[A-Za-z_.]+`:$/) { file = substr($0, RSTART + 1, RLENGTH - 3) }' "$page"
sidlc --server=cxx tally.sidl 2>sidlc.log
expect_match 'sum \+= element' tally_Adder_Impl.cxx

tree_cc -c tally_*.c
printf '#include "%s"\n' server.cxx tally_*.cxx >joined.cxx
start compiler tree_cxx "${flags[@]}" -o server joined.cxx tally_*.o
tree_cxx "${flags[@]}" -o client client.cxx tally_*_Stub.o
finish compiler

prmi_run -n 3 ./server : -n 2 ./client >client.out
expect_equal "$(sed -n 's/.*# prints: //p' "$page")" "$(cat client.out)"
