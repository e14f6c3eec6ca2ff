#!/bin/bash
# sidlc never destroys what users wrote, and keeps no copy of what they did not.
. "$(dirname "$0")/../../support/lib.sh"
cat "$top_srcdir/tests/sidl/compiler/golden/geo.sidl" >geo.sidl
source=gen/geo_Mesh_Impl.c header=gen/geo_Mesh_Impl.h
sidlc --server=c -o sealed geo.sidl
sed -i '/splicer.begin(geo.Mesh.area)/a return 2;' sealed/geo_Mesh_Impl.c
# Earlier releases wrote the same, but for the checksum.
cp -r sealed unsealed
sed -i '/Checksum of/d' unsealed/*_Impl.?

# Changes of the SIDL that even a file without a checksum explains.
changes=('s/static Point/void added(); &/' '/static Point/d' 's/in Kind kind/out string why, in Point at/'
    's/static Point/static Kind/' 's/version 1.2/version 2.0/' 's/reduce.max./reduce[first]/')

begin_with() {
    rm -rf gen
    cp -r "$1" gen
}

copies() {
    find gen -name '*.old*' -printf '%f\n' | sort | paste -sd' '
}

# is_silent SED-SCRIPT [OPTION...]: after that change of the SIDL, sidlc has nothing to keep or say.
is_silent() {
    sed "$1" geo.sidl >changed.sidl
    [[ -z $1 ]] || ! cmp -s geo.sidl changed.sidl || fail "'$1' changes nothing"
    expect_equal '' "$(sidlc --server=c -o gen "${@:2}" changed.sidl 2>&1 || echo failed)$(copies)"
}

# is_kept FILE COMMAND...: the command replaces the file, keeps its bytes, and says so.
is_kept() {
    cp "$1" before
    "${@:2}" 2>said
    expect_match "warning: .* kept as $1.old$" said
    cmp before "$1.old"
    ! cmp -s before "$1" || fail "$1 is not replaced"
    rm "$1.old"
}

# is_refused FILE BLOCK
is_refused() {
    cp "$1" before
    expect_failure "^$1:[0-9]+:[0-9]+: error: the block '$2' has lost both" sidlc --server=c -o gen geo.sidl
    cmp before "$1"
    expect_equal '' "$(copies)"
}

a_block_without_markers_is_refused() {
    local kind file block
    for kind in sealed unsealed; do
        for file in $source $header; do
            for block in $(sed -n 's/.*splicer.begin(\(.*\)).*/\1/p' "sealed/${file#gen/}" | paste -sd' '); do
                begin_with $kind
                sed -i -e "/splicer\..*($block)/d" -e /__FUNC__/d "$file"
                is_refused "$file" "$block"
            done
        done
    done
    begin_with sealed
    printf '%s\r\n' '/* DO-NOT-DELETE splicer.begin(_misc) */' '/* DO-NOT-DELETE splicer.end(_misc) */' \
        '__attribute__((hot)) double' 'impl_geo_Mesh_area (' '  geo_Mesh m, sidl_BaseInterface* e) // mine' '{ return 2; }' >$source
    is_refused $source geo.Mesh.area
}

# On a line of its own or at the end of one, marker lines too. STEP=1 tries every line.
text_survives_wherever_it_stands() {
    local file line edit
    for file in $source $header; do
        begin_with "$1"
        for ((line = $(wc -l <"$file"); line > 0; line -= ${STEP:-7})); do
            for edit in "${line}i MY_WORK" "${line}s,\$, // MY_WORK,"; do
                sed "$edit" "$1/${file#gen/}" >"$file"
                sidlc --server=c -o gen "$2" 2>said || fail "$edit: $(cat said)"
                grep -q MY_WORK "$file" || { grep -q MY_WORK "$file.old" && [[ -s said ]] && rm "$file.old"; } || fail "lost: $edit"
            done
        done
    done
}

edits_of_sidlcs_own_text_are_kept() {
    local kind edit
    for kind in sealed unsealed; do
        for edit in 's/^    return 0;/    return 1;/' 's/int32_t n,/const int32_t n,/' 's/in square metres/in acres/' \
            '/splicer.begin(geo.Mesh.area)/i return 0;' '/splicer.end(geo.Mesh.area)/s/^/#endif /' '1i /* Copyright */'; do
            begin_with $kind
            sed -i "$edit" $source
            is_kept $source sidlc --server=c -o gen --no-warnings geo.sidl
            expect_match '^gen/geo_Mesh_Impl.c:[0-9]+:[0-9]+: warning: .*outside the splicer markers' said
            is_silent ''
        done
    done
    begin_with unsealed
    sed -i '/^void impl_geo_Mesh__load/i void impl_geo_Mesh_helper(sidl_BaseInterface *_ex);' $header
    is_kept $header sidlc --server=c -o gen geo.sidl
}

no_copy_replaces_another() {
    local word
    begin_with sealed
    for word in first second third; do
        printf '\xef\xbb\xbf/* %s */\r\n%s' $word "$(cat $source)" | tee $word >edited
        cp edited $source
        sidlc --server=c -o gen geo.sidl 2>said
    done
    expect_match "kept as $source.old.3$" said
    cmp first $source.old
    cmp second $source.old.2
    cmp third $source.old.3
    # Without room for a copy, the file stays.
    echo '/* fourth */' >>$source
    cp $source fourth
    expect_failure 'no copy .* can be kept' bash -c 'ulimit -f 1; exec sidlc --server=c -o gen geo.sidl'
    cmp fourth $source
    test ! -e $source.old.4
}

a_change_of_the_sidl_needs_no_copy() {
    local change
    for change in '' "${changes[@]}"; do
        begin_with unsealed
        is_silent "$change"
        expect_match 'return 2;' $source
    done
    begin_with sealed
    for change in "${changes[@]}" 's/square metres/DO-NOT-DELETE acres/' 's/class Mesh/\/** A mesh. *\/ &/' ''; do
        is_silent "$change"
    done
    is_silent '' --generate-hooks
    is_silent ''
    cmp sealed/geo_Mesh_Impl.c $source
    # Here nobody can tell who changed the comment.
    begin_with unsealed
    sed 's/square metres/acres/' geo.sidl >acres.sidl
    is_kept $source sidlc --server=c -o gen acres.sidl
}

a_new_layout_needs_no_copy() {
    local edit
    for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/^ */\t/; s/, /,\n/; s/ \*_ex/* _ex/' '/__FUNC__/d' 's/"impl_geo/&" \\\n "/' \
        's/DELETE splicer\(.*\) \*\//DELETE\n * splicer\1\n *\//' 's,/\* \(DO-NOT.*\) \*/,// \1,' \
        '/#include "sidl_Exception.h"/d; /#include "sidl_NotImpl/a #include "sidl_Exception.h"'; do
        begin_with sealed
        sed -i "$edit" $source $header
        is_silent 's/square metres/acres/; /static Point/d'
        cat gen/*_Impl.c | tree_cc -Wall -Werror -Igen -fsyntax-only -x c -
    done
}

a_file_of_only_blocks_is_completed() {
    grep -A 3 'splicer.begin(geo.Mesh.area)' sealed/geo_Mesh_Impl.c >$source
    is_silent ''
    cmp sealed/geo_Mesh_Impl.c $source
}

other_files_with_the_name_of_a_generated_one_are_kept() {
    begin_with sealed
    echo 'int mine(void);' >gen/geo.h
    is_kept gen/geo.h sidlc --client=c -o gen geo.sidl
    is_kept $header sidlc --server=c --by-hand -o gen geo.sidl
    echo '// My notes' | cat - geo.sidl >gen/geo.sidl
    is_kept gen/geo.sidl sidlc --text=sidl -o gen geo.sidl
    echo '// More notes' >>gen/geo.sidl
    is_kept gen/geo.sidl sidlc --text=sidl -o gen gen/geo.sidl
    is_kept gen/geo.sidl sidlc --parse-check --depfile=gen/geo.sidl geo.sidl
    begin_with sealed
    is_silent '' --depfile=gen/stamp.d
    is_silent "${changes[0]}" --depfile=gen/stamp.d -R .
}

with_vpath_the_output_is_kept_only_if_it_was_edited() {
    local edit
    rm -rf gen
    mkdir mine
    is_silent '' -V mine
    cp sealed/*_Impl.? mine
    is_silent '' -V mine
    sed -i -e 's/return 2;/return 3;/' -e '1i /* Mine */' mine/geo_Mesh_Impl.c
    is_silent '' -V mine
    expect_match 'return 3;' $source
    for edit in 's/return 3;/return 4;/' '$a int mine;' '/splicer.end(_misc)/d'; do
        sed -i "$edit" $source
        touch -d 2001-01-01 $source
        is_kept $source sidlc --server=c -V mine -o gen geo.sidl
    done
    sed -i 's/return 3;/return 4;/' $source
    touch -d 2001-01-01 mine/*
    expect_failure 'is newer than' sidlc --server=c -V mine -o gen geo.sidl
    rm $source
    is_kept mine/geo_Mesh_Impl.c sidlc --server=c -V mine --update-vpath -o gen geo.sidl
    cmp mine/geo_Mesh_Impl.c $source
    echo 'int mine;' >>$source
    is_kept $source sidlc --server=c -V ./gen -o gen geo.sidl
}

sed "${changes[1]}; ${changes[2]}" geo.sidl >other.sidl
test_case a_block_without_markers_is_refused
test_case text_survives_wherever_it_stands sealed geo.sidl
test_case text_survives_wherever_it_stands unsealed other.sidl
test_case edits_of_sidlcs_own_text_are_kept
test_case no_copy_replaces_another
test_case a_change_of_the_sidl_needs_no_copy
test_case a_new_layout_needs_no_copy
test_case a_file_of_only_blocks_is_completed
test_case other_files_with_the_name_of_a_generated_one_are_kept
test_case with_vpath_the_output_is_kept_only_if_it_was_edited
