#!/bin/bash
# prmi plan.
. "$(dirname "$0")/lib.sh"
cp "$top_srcdir"/tests/tools/{ocean.txt,sea.npy} .

regular_layouts() {
    exits 0 '^ +1 +0 +144000$' plan --shape 1000x800 --from 'block,*' -m 2 --to '*,cyclic(64)' -n 3 --svg plan.svg
    expect_match '^6 of 6 pairs exchange 800000 elements' out
    expect_equal 6 "$(grep -c '<line' plan.svg)"
    exits 0 '"elements": 250000000000000000' plan --shape 1000000000x1000000000 --from block,block -m 4 --to block,block -n 4 --json
    exits 2 'for each of the 2 dimensions' plan --shape 4x4 --from block -m 2 --to block,block -n 2
    exits 2 "not '4x0'" plan --shape 4x0 --from block -m 2 --to block -n 2
    exits 1 'both offer' plan --shape 4 --from '*' -m 2 --to block -n 2
    exits 1 'cannot write' plan --shape 4 --from block -m 2 --to block -n 2 --svg no/plan.svg
}

the_pictures_in_the_docs() {
    prmi plan --shape 1000x800 --from 'block,*' -m 2 --to '*,cyclic(64)' -n 3 --svg layouts.svg
    cmp layouts.svg "$top_srcdir/docs/layouts.svg"
    prmi plan --shape 48x48 --from @ocean.txt --from-mask sea.npy --to block,block -n 4 --gaps --svg boxes.svg
    cmp boxes.svg "$top_srcdir/docs/boxes.svg"
}

# count_by_hand CALLER CALLEE: the table for the cells of sea, by awk expressions of a cell's i and j and of the rank
# `box` that has it in ocean.txt.
count_by_hand() {
    od -A n -v -j 128 -t u1 -w1 sea.npy | awk '
        FILENAME == "ocean.txt" { if (!/^#/) rank[$2 / 8, $4 / 8] = $1; next }
        $1 { i = int((FNR - 1) / 48); j = (FNR - 1) % 48; box = rank[int(i / 8), int(j / 8)]; count[('"$1"') " " ('"$2"')]++ }
        END { for (pair in count) print pair, count[pair] }' ocean.txt - | sort -n -k 1,1 -k 2,2
}

table() {
    prmi plan --all "$@" | awk '/^ +[0-9]/ { print $1, $2, $3 }'
}

boxes_and_masks_move_the_sea() {
    local blocks='int(i / 24) * 2 + int(j / 24)' cards='int(i / 5) % 3 * 2 + j % 2'
    expect_equal "$(count_by_hand box "$blocks")" \
        "$(table --shape 48x48 --from @ocean.txt --from-mask sea.npy --to block,block -n 4 --gaps)"
    expect_equal "$(count_by_hand box "$cards")" \
        "$(table --shape 48x48 --from @ocean.txt -m 7 --to 'cyclic(5),cyclic' -n 6 --to-mask sea.npy)"
    expect_equal "$(count_by_hand "$cards" box)" \
        "$(table --shape 48x48 --from 'cyclic(5),cyclic' -m 6 --to @ocean.txt -n 9 --to-mask sea.npy)"
    expect_equal "$(count_by_hand i 'int(j / 7)')" \
        "$(table --shape 48x48 --from 'block,*' -m 50 --from-mask sea.npy --to '*,block' -n 7 --gaps)"
    exits 0 '^1235 elements are gaps' plan --shape 48x48 --from @ocean.txt --from-mask sea.npy --to block,block -n 4 --gaps
    exits 0 '^4 of 16 pairs exchange 5345 elements' plan --shape 48x48x5 --from @ocean.txt --to @ocean.txt --to-mask sea.npy
    exits 0 'exchange 1984 elements' plan --shape 48x48 --from block,block -m 2 --to @ocean.txt
    exits 1 'which no caller rank offers.* --gaps lets it be' plan --shape 48x48 --from @ocean.txt --to block,block -n 4
}

masks_in_either_order() {
    npy rows.npy '|b1' False '(2, 3)' '\x01\x01\x01\0\0\x01'
    npy columns.npy '|b1' True '(2, 3)' '\x01\0\x01\0\x01\x01'
    npy none.npy '|b1' False '(2,)' '\0\0'
    local words=(--shape 2x3 --from 'block,*' -m 2 --to '*,*' -n 1 --to-mask)
    expect_equal $'0 0 3\n1 0 1' "$(table "${words[@]}" rows.npy)"
    expect_equal $'0 0 3\n1 0 1' "$(table "${words[@]}" columns.npy)"
    exits 0 '^\[\]$' plan "${words[@]}" none.npy --json --svg none.svg
}

files_as_people_save_them() {
    local text
    for text in '\xef\xbb\xbf1 0 3\r\n0 4 9\r\n' '1,0,3,,\r,,,,\r"0","4","9",,' '\n  0\t4\t9 # \xe9t\xe9\n1;0;+3'; do
        printf %b "$text" >saved.txt
        expect_equal $'0 0 6\n1 0 4' "$(table --shape 10 --from @saved.txt --to block -n 1)"
    done
    expect_equal '0 0 10' "$(echo 0 0 9 | table --shape 10 --from @/dev/stdin --to block -n 1)"
}

# refuses PATTERN TEXT
refuses() {
    printf %b "$2" >bad.txt
    exits 1 "$1" plan --shape 10x10 --from @bad.txt -m 2 --to block,block -n 1
}

bad_files() {
    refuses 'bad.txt has no boxes' ''
    refuses 'bad.txt has no boxes' '# 0 0 9 0 9\n'
    refuses 'bad.txt is binary, or UTF-16' '\xff\xfe0\0 \0'
    refuses "bad.txt:1: 'rank' is no rank or index.* begins with #" 'rank,first,last\n'
    refuses "bad.txt:3: '4.5' is no rank" '\r\n\r\n0 0 4.5 0 9'
    refuses "bad.txt:1: '\?\[2J' is no rank" '\e[2J'
    refuses "bad.txt:1: '99999999999999999999' is no rank" '0 0 99999999999999999999'
    refuses 'bad.txt:1: it has 4 numbers, not 5' '0 9 0 9'
    refuses 'bad.txt:1: it has 41 numbers, not 5' "$(seq -s ' ' 41)"
    refuses 'bad.txt:2: it has 3 numbers, and the lines before it have 5' '0 0 4 0 9\n1 5 9'
    refuses 'bad.txt:1: there is no rank 2; ranks are from 0 to 1' '2 0 9 0 9'
    refuses 'bad.txt:1: the box has 1 to 10 in dimension 1, where the array has 0 to 9' '0 0 9 1 10'
    refuses 'bad.txt:1: the box has 5 to 4 in dimension 0' '0 5 4 0 9'
    refuses 'caller ranks 0 and 1 both offer element \(5, 0\)' '0 0 5 0 9\n1 5 9 0 9'
    exits 1 'cannot read nowhere: No such' plan --shape 4 --from @nowhere --to block -n 1
    exits 1 'cannot read \.: Is a directory' plan --shape 4 --from @. --to block -n 1
    exits 2 'needs its number of ranks: give -n' plan --shape 4 --from block -m 1 --to block

    local words=(--shape 3x2 --from 'block,*' -m 1 --to 'block,*' -n 1 --from-mask)
    npy bytes.npy '|u1' False '(3,)' '\0\0\0'
    exits 1 "bytes.npy holds '.u1'; save it with .astype\('bool'\)" plan "${words[@]}" bytes.npy
    exits 1 'rows.npy has the shape 2x3, but the array has 3x2' plan "${words[@]}" rows.npy
    exits 1 'ocean.txt is not a .npy file' plan "${words[@]}" ocean.txt
}

no_text_of_a_file_is_in_the_picture() {
    echo '0 0 9 # </svg><script>' >'<script>.txt'
    prmi plan --shape 10 --from '@<script>.txt' --to block -n 2 --svg plan.svg
    ! grep script plan.svg || fail "the picture has text from outside"
}

# stays_small: what the last `exits` printed and drew.
stays_small() {
    (($(wc -l <out) < 50 && $(wc -c <plan.svg) < 400000)) || fail "too large: $(wc out plan.svg)"
}

many_ranks() {
    local words=(--shape 100000000 --from block -m 100000 --to 'cyclic(700)' -n 100000)
    exits 0 '^228572 of 10000000000 pairs exchange 100000000 elements' plan "${words[@]}" --svg plan.svg
    expect_match '^\.\.\. and 228532 more; --all lists them' out
    expect_match '>4167 ranks a dot<' plan.svg
    stays_small
    expect_equal 228572 "$(prmi plan "${words[@]}" --json | grep -c elements)"
    # A sanitizer needs more room for itself.
    [[ $SANITIZER_CFLAGS ]] || (ulimit -d 100000 && exits 0 '^228572 of' plan "${words[@]}")

    awk 'BEGIN { for (k = 100; k < 10000; k++) print k - 100, int(k / 100) * 5, int(k / 100) * 5 + 4, k % 100 * 5, k % 100 * 5 + 4 }' >many.txt
    exits 0 '^2500 elements are gaps' plan --shape 500x500 --from @many.txt --to block,block -n 6400 --gaps --svg plan.svg
    stays_small
}

test_case regular_layouts
test_case the_pictures_in_the_docs
test_case boxes_and_masks_move_the_sea
test_case masks_in_either_order
test_case files_as_people_save_them
test_case bad_files
test_case no_text_of_a_file_is_in_the_picture
test_case many_ranks
