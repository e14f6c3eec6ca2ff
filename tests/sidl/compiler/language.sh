#!/bin/bash
# What sidlc accepts, warns of and refuses: the lines of language.txt. What it accepts must compile.
. "$(dirname "$0")/../../support/lib.sh"

judge() {
    local verdict=$1 pattern=$2 text=$3 status=0
    [[ $text != C:* ]] || text="class C { ${text#C:} }"
    [[ $text =~ ^(package|final\ package|import|require|version|#) ]] || text="package p version 1.0 { $text }"
    printf '%s\n' "$text" >t.sidl
    rm -rf gen
    sidlc --server=c -o gen t.sidl 2>said || status=$?
    [[ $verdict == error ]] && ((status == 1)) || [[ $verdict != error && $status == 0 ]] || return 1
    [[ $verdict == ok && ! -s said ]] || grep -Eq "^t.sidl:[0-9]+:[0-9]+: $verdict: .*($pattern)" said || return 1
    [[ $verdict == ok ]] || return 0
    find gen -name '*.c' -printf '#include "%f"\n' | tree_cc -std=c11 -Wall -Wextra -Werror -Igen -fsyntax-only -x c -
}

wrong=0
while IFS= read -r line; do
    [[ $line != '#'* ]] || continue
    rest=${line#* ::}
    pattern=${rest%% ::*}
    if judge "${line%% *}" "${pattern# }" "${rest#* :: }"; then
        echo "case passed: $line"
    else
        printf 'case failed: %s\n%s\n' "$line" "$(cat said)"
        wrong=$((wrong + 1))
    fi
done <"$top_srcdir/tests/sidl/compiler/language.txt"
((wrong == 0))
