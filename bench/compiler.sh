#!/bin/bash
# Times sidlc beside the C compiler, and counts the lines that it writes. It works in the current folder.
set -euo pipefail
export LC_ALL=C
sidlc=$top_builddir/sidlc

# sample WAY COMMAND...
sample() {
    local way=$1 start=${EPOCHREALTIME/./}
    shift
    "$@" >&2
    echo "sidlc $way $((${EPOCHREALTIME/./} - start))e-6"
}

# Without optimisation, which is the least time that the C compiler can take.
compile_output() {
    local compiler
    read -ra compiler <<<"$CC"
    env -C short CCACHE_DISABLE=1 "${compiler[@]}" -c -w -I"$top_srcdir/sidl/runtime/include" \
        -I"$top_builddir/generated" "${sources[@]##*/}"
}

bash "$top_srcdir/bench/write_sidl.sh" 2000 >short.sidl
bash "$top_srcdir/bench/write_sidl.sh" 20000 >long.sidl
for round in 1 2 3 4 5 6 7; do
    # Not deleted: ext4 would search past each freed inode for every new file, in quadratic time.
    mkdir "earlier$round"
    ((round == 1)) || mv short long "earlier$round"
    sample short "$sidlc" --server=c -o short short.sidl
    sample long "$sidlc" --server=c -o long long.sidl
    sources=(short/*.c)
    ((round % 3 != 1)) || sample cc compile_output
done
test -f long/big_Mesh399_Impl.c

echo 'package one version 1.0 { class Adder { int add(in int a, in int b); } }' >one.sidl
"$sidlc" --server=c -o one one.sidl
echo "sidlc lines $(cat one/*.[ch] | wc -l)"
