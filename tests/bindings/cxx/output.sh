#!/bin/bash
# The C++ that sidlc writes: what it is, that it compiles, and that Impl files keep users' code.
# GOLDEN=write records the generated code anew.
. "$(dirname "$0")/../../support/lib.sh"
here=$top_srcdir/tests/bindings/cxx
cat "$here/golden/geo.sidl" >geo.sidl
impl=gen/geo_Mesh_Impl.cxx
header=gen/geo_Mesh_Impl.hxx
strict=(-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror -fsyntax-only)

generate() {
    sidlc --server=cxx -o gen "$@" >sidlc.out 2>&1 || { cat sidlc.out >&2 && false; }
}

fresh() {
    rm -rf gen
    generate "$@" geo.sidl
}

# write_in FILE BLOCK LINE
write_in() {
    sed -i "/splicer.begin($2)/a $3" "$1"
}

restore() {
    rm -rf gen
    cp -r written gen
}

is_restored() {
    diff -r -x 'babel.make*' -x '.*.sum' written gen
}

the_code_is_as_recorded() {
    fresh
    mkdir cxx
    cp gen/*.?xx cxx
    [[ ${GOLDEN:-} != write ]] || { rm -rf "$here/golden/server" && cp -r cxx "$here/golden/server"; }
    diff -ru "$here/golden/server" cxx
}

a_client_has_headers_and_c_alone() {
    sidlc --client=cxx -o client geo.sidl
    expect_equal '' "$(find client -name '*.cxx' -o -name '*Impl*')"
    expect_match 'geo_Mesh.hxx' client/babel.make
    expect_equal 'geo_Mesh_Skel.c geo_Mesh_Skeleton.cxx geo_Oops_Skel.c geo_Oops_Skeleton.cxx' \
        "$(MAKEFLAGS='' make -s -f gen/babel.make --eval 'show: ; @echo $(SKELSRCS)' show)"
}

# It begins with one of a cycle of headers, and takes in fresh Impl files with hooks, and all the built-in types.
odd_names_compile_without_warnings() {
    [[ $CXX != no ]] || return 0
    sidlc -w --server=cxx --generate-hooks -o odd "$here/names/names.sidl" geo.sidl
    printf '#include "%s"\n' odd/*.c >odd.c
    tree_cc -std=c11 -Wall -Wextra -Wconversion -Werror -fsyntax-only odd.c
    printf '#include "%s"\n' gamma_Chick.hxx "$here/names/names.cxx" odd/*.cxx sidl.hxx sidlx.hxx >odd.cxx
    start newer tree_cxx -std=c++20 "${strict[@]}" -Iodd odd.cxx
    tree_cxx "${strict[@]}" -Iodd odd.cxx
    finish newer
}

each_header_of_a_cycle_can_come_first() {
    [[ $CXX != no ]] || return 0
    local first
    for first in gamma_Egg gamma_Nest sidl_SIDLException; do
        tree_cxx "${strict[@]}" -Iodd -x c++ - <<<"#include \"$first.hxx\""
    done
}

# refused LINE PATTERN DECLARATIONS
refused() {
    printf '%b\n' "$3" >bad.sidl
    expect_failure "^bad.sidl:$1:[0-9]+: error: .*$2" sidlc --server=cxx --generate-hooks -o none bad.sidl
    test ! -e none
}

names_that_cannot_be_had_are_refused() {
    local open='package p version 1.0 {'
    refused 2 'hide prmi.s own prmi.hxx' '\npackage prmi version 1.0 { class C {} }'
    refused 2 'both be called new_ in C..' "$open class C { void new();\nvoid new_(); } }"
    refused 2 'both be called EOF_' "$open enum E { EOF,\nEOF_ } }"
    refused 2 'both be called stdin_' "$open struct S { int stdin;\nint stdin_; } }"
    refused 2 'both be called super_' "$open class C { void f(in int super,\nin int super_); } }"
    refused 2 'both be called p::std_' "$open package std_ {}\nclass std {} }"
    refused 2 'both be called f_send' "$open class B { nonblocking void f(); }\nclass C extends B { void f_send(); } }"
    refused 2 'both be called f_pre_impl' "$open class C { void f();\nvoid f_pre(); } }"
    refused 2 'to implement p.C' "$open class C {}\npackage C_impl {} }"
}

code_survives_a_change_of_the_sidl() {
    write_in $impl geo.Mesh.area 'return side * side;'
    write_in $header geo.Mesh._implementation 'double side = 2;'
    cp -r gen written
    sed 's/double area()/float area(in int sides)/; s/static Mesh/void added(); &/' geo.sidl >changed.sidl
    generate changed.sidl
    expect_equal '' "$(cat sidlc.out)"
    expect_match 'float geo::Mesh_impl::area_impl\(int32_t sides\)' $impl
    expect_match 'return side \* side;' $impl
    expect_match 'double side = 2;' $header
    generate geo.sidl
    is_restored
}

a_block_whose_method_is_gone_is_kept_and_comes_back() {
    sed 's/area()/size()/' geo.sidl >renamed.sidl
    generate renamed.sidl
    expect_match '^#error' $impl
    expect_match 'return side \* side;' $impl
    generate geo.sidl
    is_restored
}

# damaged FILE EDIT
damaged() {
    restore
    sed -i "$2" "$1"
    cp "$1" damaged.txt
    expect_failure "${1##*/}" sidlc --server=cxx -o gen geo.sidl
    cmp damaged.txt "$1"
}

lost_markers_lose_nothing() {
    local block
    for block in area _ctor _ctor2 _dtor _load; do
        damaged $impl "/splicer\\..*(geo.Mesh.$block)/d"
    done
    damaged $impl '/splicer.end(geo.Mesh.area)/d'
    damaged $impl '/splicer\./d'
    damaged $header '/splicer\..*(geo.Mesh._implementation)/d'
}

text_outside_the_markers_is_kept_in_a_copy() {
    restore
    sed -i 's/^#pragma GCC diagnostic pop/static int mine = 1;\n&/' $impl
    sed -i 's/^    void _dtor();/&\n    int helper();/' $header
    generate geo.sidl
    expect_match 'outside the splicer markers' sidlc.out
    expect_match 'static int mine = 1;' <(cat $impl?*)
    expect_match 'int helper' <(cat $header?*)
    rm $impl?* $header?*
    is_restored
}

crlf_is_understood() {
    sed -i 's/$/\r/' $impl $header
    generate geo.sidl
    is_restored
}

# The narrow style breaks markers in two.
a_formatter_does_no_harm() {
    command -v clang-format >/dev/null || return 0
    local style
    for style in Google '{BasedOnStyle: GNU, ColumnLimit: 62}'; do
        restore
        clang-format -i --style="$style" $impl $header
        generate geo.sidl
        expect_equal '' "$(cat sidlc.out)"
        diff -rw -x 'babel.make*' written gen
    done
}

a_file_of_blocks_alone_is_completed() {
    rm -r gen
    mkdir gen
    local block
    for block in _includes _ctor2 _ctor _dtor _load area _misc; do
        sed -n "/splicer.begin(geo.Mesh.$block)/,/splicer.end/p" written/geo_Mesh_Impl.cxx
    done >$impl
    sed -n '/splicer.begin/,/splicer.end/p' written/geo_Mesh_Impl.hxx >$header
    generate geo.sidl
    is_restored
}

options_are_followed() {
    fresh --cca-mode --makefile
    expect_match 'throw sidl::NotImplementedException' $impl
    expect_match 'CXX' gen/GNUmakefile
    fresh -V written
    is_restored
    fresh -g -u --short-file-names
    expect_match '#include "geo/glue/Mesh.hxx"' gen/geo/Mesh_Impl.hxx
    expect_failure 'servers in C' sidlc --server=cxx --by-hand -o none geo.sidl
}

test_case the_code_is_as_recorded
test_case a_client_has_headers_and_c_alone
test_case odd_names_compile_without_warnings
test_case each_header_of_a_cycle_can_come_first
test_case names_that_cannot_be_had_are_refused
test_case code_survives_a_change_of_the_sidl
test_case a_block_whose_method_is_gone_is_kept_and_comes_back
test_case lost_markers_lose_nothing
test_case text_outside_the_markers_is_kept_in_a_copy
test_case crlf_is_understood
test_case a_formatter_does_no_harm
test_case a_file_of_blocks_alone_is_completed
test_case options_are_followed
