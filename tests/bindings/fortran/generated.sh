#!/bin/bash
# What sidlc writes for Fortran, what it refuses, and that it keeps users' code. GOLDEN=write records the output anew.
. "$(dirname "$0")/../../support/lib.sh"
here=$top_srcdir/tests/bindings/fortran
cat "$top_srcdir/tests/sidl/compiler/golden/geo.sidl" >geo.sidl
impl=gen/geo_Mesh_Impl.f90

the_code_is_as_recorded() {
    sidlc --server=fortran -o fresh geo.sidl
    [[ ${GOLDEN:-} != write ]] || cp fresh/{*.f90,geo_Mesh_Skel.c,babel.make} "$here/golden"
    expect_equal '' "$(diff -ru "$here/golden" fresh | grep -Ev '^Only in fresh: (.*\.[ch]|babel.make.*)$')"
}

# sources_of FOLDER SIDL OPTION...: generates a server, and prints its Fortran files in the order of compiling.
sources_of() {
    sidlc --server=fortran -o "$@"
    sidlc --server=fortran -o "$@" --list-outputs | grep '\.f90$'
}

# shellcheck disable=SC2046
odd_names_compile() {
    tree_fc -O2 -fcheck=no-all $(sources_of odd "$here/odd.sidl" --cca-mode)
    tree_cc -Wall -Wextra -Wconversion -Werror -Iodd -fsyntax-only odd/*_Skel.c
    expect_equal '' "$(awk 'length > 132' odd/*.f90)"
}

# shellcheck disable=SC2046
a_second_compiler_agrees() {
    mkdir flang
    cd flang
    "$flang" -fsyntax-only "$top_builddir/bindings/fortran/prmi_modules.f90" \
        $(sources_of odd "$here/odd.sidl" --cca-mode) $(sources_of stage "$here/../scenes/stage.sidl") 2>flang.out ||
        fail "$(grep -A 2 error flang.out)"
    cd ..
}

# is_refused_at LINE PATTERN DECLARATIONS...: each of these stands on a line of its own, from line 2.
is_refused_at() {
    printf '%s\n' 'package p version 1.0 {' "${@:3}" '}' >bad.sidl
    expect_failure "^bad.sidl:$1:[0-9]+: error: .*$2" sidlc --server=fortran -o bad bad.sidl
    [[ ! -e bad ]] || fail "a refused run has written files"
}

names_that_cannot_be_are_refused() {
    local long
    long=$(printf 'n%.0s' {1..64})
    is_refused_at 3 'more than case' 'class A { void run();' 'void Run(); }'
    is_refused_at 3 'only in case' 'class A { void run(); }' 'class B extends A { void Run(); }'
    is_refused_at 3 "'p_A_T' is taken" 'class A {' 'static void T(); }'
    is_refused_at 3 "'Go_Send' is taken" 'class A { nonblocking void go();' 'void Go_Send(); }'
    is_refused_at 3 "'p_A_t' is taken" 'class A {}' 'class B extends A { void p_A_t(); }'
    is_refused_at 2 "'is_null' is taken by prmi" 'class A { bool is_null(); }'
    is_refused_at 3 "'$long' has 64 characters, and the limit is 63" 'class A {' "void $long(); }"
    is_refused_at 3 "'${long:5}_impl' has 64" 'class A {' "void ${long:5}(); }"
    is_refused_at 3 "'$long' has 64" 'class A { void f(' "in int $long); }"
    is_refused_at 3 "'p_E_${long:4}' has 64" 'enum E {' "${long:4} }"
    is_refused_at 2 "'p_${long:4}_t' has 64" "class ${long:4} {}"
    is_refused_at 3 "'mpi' belongs to" '}' 'package mpi version 1.0 {'
    is_refused_at 2 '255 continuation lines' "class A { void f($(seq -s, -f "in int ${long:9}%g" 600)); }"
    expect_failure 'generate-hooks is not for Fortran' sidlc --server=fortran -i -o bad geo.sidl
}

packages_in_a_circle_need_one_run() {
    mkdir repository
    echo 'package a version 1.0 { class A { b.B next(); } }' >repository/a.sidl
    echo 'package b version 1.0 { class B { a.A next(); } }' >repository/b.sidl
    expect_failure 'a.sidl:1:.*use each other' sidlc --client=fortran -R repository -o bad repository/a.sidl
}

copies() {
    find gen -name '*.old*' -printf '%f\n'
}

# Every block gets a line of its own.
begin_again() {
    rm -rf gen
    sidlc --server=fortran -o gen geo.sidl
    sed -i -E 's/.*splicer.begin\((.*)\)$/&\n    ! mine: \1/' $impl
    cp $impl written
}

# regenerate SED-SCRIPT: after that change of the SIDL.
regenerate() {
    sed "$1" geo.sidl >changed.sidl
    sidlc --server=fortran -o gen changed.sidl 2>said
    expect_equal "$(grep 'mine:' written | sort)" "$(grep 'mine:' $impl | sort)"
}

blocks_are_kept() {
    local change
    for change in '' 's/static Point/void added(); &/' 's/in Kind kind/out string why/' 's/version 1.2/version 2.0/'; do
        begin_again
        regenerate "$change"
        expect_equal '' "$(cat said)$(copies)"
    done
}

a_file_as_editors_save_it_is_read() {
    local edit
    for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' '/mine:/!s/^ */\t/' '/!/!s/.*/\U&/' '/!/!s/, /, \&\n   \& /'; do
        begin_again
        sed -i "$edit" $impl
        regenerate 's/static Point/void added(); &/'
        expect_equal '' "$(cat said)$(copies)"
    done
}

the_code_of_a_removed_method_stays_and_stops_the_compiler() {
    begin_again
    regenerate '/static Point/d'
    expect_match "the block 'geo.Mesh.origin' matches nothing" said
    if [[ $FC != no ]]; then
        tree_fc gen/geo.f90
        expect_failure 'The next block matches nothing' tree_fc $impl
    fi
    regenerate '/static Point/d'
    regenerate ''
    cmp written $impl
    expect_equal '' "$(copies)"
}

text_outside_the_markers_is_kept_in_a_copy() {
    local line
    for line in 'integer :: stray' '! a remark' 'return'; do
        begin_again
        sed -i "0,/^  end subroutine/s//$line\n&/" $impl
        cp $impl before
        regenerate ''
        expect_match "kept as $impl.old" said
        cmp before $impl.old
    done
}

# is_left_alone PATTERN
is_left_alone() {
    cp $impl before
    expect_failure "^$impl:[0-9]+:[0-9]+: error: $1" sidlc --server=fortran -o gen geo.sidl
    cmp before $impl
}

damaged_markers_are_refused() {
    local block
    for block in $(sed -n 's/.*splicer.begin(\(.*\)).*/\1/p' fresh/geo_Mesh_Impl.f90 | xargs); do
        begin_again
        sed -i "/splicer\..*($block)/d" $impl
        is_left_alone "the block '$block' has lost both.*! DO-NOT-DELETE splicer.begin"
    done
    begin_again
    sed -i 's/! DO-NOT-DELETE splicer.end(geo.Mesh.area)/print *, 1 \/ 2 &/' $impl
    is_left_alone 'this splicer marker is damaged, or shares its line with code'
}

test_case the_code_is_as_recorded
flang=$(compgen -c | grep -Ex 'flang(-new)?(-[0-9]+)?' | sort -V | tail -n 1) || true
if [[ $FC != no ]]; then test_case odd_names_compile; else echo 'case skipped: odd_names_compile'; fi
if [[ $flang ]]; then test_case a_second_compiler_agrees; else echo 'case skipped: a_second_compiler_agrees'; fi
test_case names_that_cannot_be_are_refused
test_case packages_in_a_circle_need_one_run
test_case blocks_are_kept
test_case a_file_as_editors_save_it_is_read
test_case the_code_of_a_removed_method_stays_and_stops_the_compiler
test_case text_outside_the_markers_is_kept_in_a_copy
test_case damaged_markers_are_refused
