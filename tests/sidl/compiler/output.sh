#!/bin/bash
# The files that sidlc writes, its options, and what it does with files that are odd or damaged.
# GOLDEN=write records the generated code anew.
. "$(dirname "$0")/../../support/lib.sh"
golden=$top_srcdir/tests/sidl/compiler/golden
cat "$golden/geo.sidl" >geo.sidl
impl=gen/geo_Mesh_Impl.c

fresh() {
    rm -rf gen
    sidlc --server=c -o gen "$@" geo.sidl
}

# write_in BLOCK LINE
write_in() {
    sed -i "/splicer.begin($1)/a $2" $impl
}

listing() {
    (cd "$1" && find . -type f -printf '%P\n' | LC_ALL=C sort | paste -sd' ')
}

the_code_is_as_recorded() {
    fresh
    [[ ${GOLDEN:-} != write ]] || { rm -r "$golden/server" && cp -r gen "$golden/server"; }
    diff -ru "$golden/server" gen
}

headers_compile_as_cxx() {
    [[ $CXX != no ]] || return 0
    find gen -name '*.h' -printf '#include "%f"\n' | TREE_COMPILER=$CXX tree_cc -Wall -Wextra -Werror -Igen -fsyntax-only -x c++ -
}

an_unchanged_file_is_not_rewritten() {
    touch -d 2001-01-01 gen/*
    sidlc --server=c -o gen geo.sidl
    expect_equal '' "$(find gen -type f -newermt 2002-01-01)"
}

errors_have_a_place_and_a_caret_and_come_together() {
    printf 'package p version 1.0 {\n  class C {\n    Nope f();\n    void g(in Nada n);\n  }\n}\n' >bad.sidl
    expect_failure '^bad.sidl:3:5: error: .*Nope' sidlc --server=c -o none bad.sidl
    expect_match '^bad.sidl:4:15: error: .*Nada' failure.out
    expect_match '^ *\|? +\^~*$' failure.out
    test ! -e none
    expect_failure 'missing.sidl' sidlc -p missing.sidl
}

files_as_people_save_them() {
    local way
    for way in 's/$/\r/' '1s/^/\xef\xbb\xbf/' '$s/$/ \/\/ caf\xe9/' '$s/$/ \/\/ caf\xc3\xa9/'; do
        mkdir -p odd
        printf '%s' "$(LC_ALL=C sed "$way" geo.sidl)" >odd/geo.sidl
        rm -rf gen
        env -C odd sidlc --server=c -o ../gen geo.sidl
        diff -r "$golden/server" gen
    done
    write_in geo.Mesh.area 'return 2;'
    cp $impl clean.c
    for way in 's/$/\r/' '1s/^/\xef\xbb\xbf/'; do
        printf '%s' "$(LC_ALL=C sed "$way" clean.c)" >$impl
        sidlc --server=c -o gen geo.sidl
        cmp clean.c $impl
    done
    iconv -t UTF-16 geo.sidl >wide.sidl
    expect_failure UTF-16 sidlc -p wide.sidl
    iconv -t UTF-16 clean.c >$impl
    expect_failure UTF-16 sidlc --server=c -o gen geo.sidl
}

a_damaged_marker_loses_nothing() {
    local damage
    for damage in '/splicer.end(geo.Mesh.area)/d' '/splicer.begin(geo.Mesh.area)/d' 's/splicer.end(geo.Mesh.area)/splicer.end(geo.Mesh.are)/' \
        's/(geo.Mesh.refine)/(geo.Mesh.area)/' '/splicer\..*(geo.Mesh.area)/d' '/splicer\./d'; do
        sed "$damage" clean.c | tee damaged.c >$impl
        expect_failure 'geo_Mesh_Impl.c' sidlc --server=c -o gen geo.sidl
        cmp damaged.c $impl
    done
}

a_full_disk_loses_nothing() {
    cp clean.c $impl
    sed 's/static Point/void added(); &/' geo.sidl >more.sidl
    expect_failure 'cannot write' bash -c 'ulimit -f 1; exec sidlc --server=c -o gen more.sidl'
    cmp clean.c $impl
    expect_equal "$(listing "$golden/server")" "$(listing gen)"
}

a_block_whose_method_is_gone_is_kept_and_comes_back() {
    sed 's/area()/size()/' geo.sidl >renamed.sidl
    sidlc --server=c -o gen renamed.sidl
    expect_match '^#error' $impl
    expect_match 'return 2;' $impl
    sidlc --server=c -o gen geo.sidl
    cmp clean.c $impl
}

text_stays_text() {
    printf '%s\n' 'package p version 1.0 { %attrib{note="*/ \" \\ ??/"} class C {' '/** ends *\' '/ /* opens ??/' ' */ void f(); } }' >'a*"b.sidl'
    mkdir 'x*'
    mv 'a*"b.sidl' 'x*/'
    sidlc --server=c -o quoted 'x*/a*"b.sidl'
    cat quoted/*.c | tree_cc -std=c11 -Wall -Werror -Iquoted -fsyntax-only -x c -
}

input_past_a_limit_is_refused() {
    printf 'package p version 1.0 {%.0s' {1..5000} >deep.sidl
    expect_failure '64' sidlc -p deep.sidl
    { echo 'package p version 1.0 { class C { void f(in int a); require'; printf '(%.0s' {1..50000}; } >deep.sidl
    expect_failure '256' sidlc -p deep.sidl
    truncate -s 1G huge.sidl
    expect_failure 'MiB' sidlc -p huge.sidl
}

options_choose_files_and_folders() {
    rm -rf gen
    sidlc -c C -o gen -e 'Kind|Point|Shape' -m MY geo.sidl
    expect_equal 'MYbabel.make MYbabel.make.depends MYbabel.make.package geo.h geo_IOR.h geo_Mesh.h geo_Mesh_IOR.h geo_Mesh_Stub.c' "$(listing gen)"
    expect_equal geo_Mesh_Stub.c "$(MAKEFLAGS='' make -s -f gen/MYbabel.make --eval 'show: ; @echo $(MYSTUBSRCS)' show)"
    fresh -g -l -u --short-file-names
    expect_match 'Mesh_Impl.c' <(find gen -path '*geo*' -path '*/c/*' ! -path '*glue*')
    expect_match '/Mesh_Skel.c' <(find gen -path '*glue*')
    fresh --suppress-ior --suppress-stubs --makefile --cca-mode --suppress-timestamp --fast-call
    expect_equal '' "$(find gen -name '*_IOR.*' -o -name '*_Stub.c')"
    test -f gen/GNUmakefile
    expect_match 'SIDL_THROW.*NotImplemented' $impl
    mkdir kept
    cp clean.c kept/geo_Mesh_Impl.c
    fresh -V kept
    cmp clean.c $impl
    sidlc --multi -o one --client=c -o two --server=c geo.sidl
    test -f one/geo_Mesh.h -a ! -f one/geo_Mesh_Impl.c -a -f two/geo_Mesh_Impl.c
}

repositories_are_folders_of_sidl() {
    sidlc --text=sidl -o repository geo.sidl
    rm -rf gen
    sidlc --server=c -R 'nothing;repository' -o gen geo
    diff -r -x 'babel.make*' "$golden/server" gen
    echo 'package app version 1.0 { class User { geo.Shape get(); } }' >app.idl
    sidlc -c c -R repository -o app app.idl
    test -f app/app_User.h -a ! -f app/geo_Shape.h
    sidlc -c c -R repository --include-referenced -o app app.idl
    test -f app/geo_Shape.h -a ! -f app/geo_Mesh.h
}

reduce_first_reaches_twins_and_repositories() {
    echo 'package p version 1.0 { class C {
        %attrib{tangent="x", reduce="first"} collective string f(inout reduce[first] double x); } }' >first.sidl
    sidlc --text=sidl -o firsts first.sidl
    sidlc --client=c -R firsts -o first p
    expect_match 'reduce.first. string f_tl.inout reduce.first. double x, inout reduce.first. double x_tl' first/p_C.h
    expect_equal 5 "$(grep -c SIDL_PARAM_FIRST first/p_C_Stub.c)"
}

like_reaches_the_twin_that_a_class_inherits() {
    echo 'package p version 1.0 {
        interface I { %attrib{tangent="y,_retval", parallel="like y"} collective array<double,1> f(
            in int n, in parallel[like x] array<double,1> y, in parallel[ragged] array<int,1> x); }
        class C implements I { collective parallel[like v] array<double,1> f(
            in int n, in parallel[like u] array<double,1> v, in parallel[ragged] array<int,1> u); } }' >like.sidl
    sidlc --text=sidl -o likes like.sidl
    sidlc --client=c -R likes -o like p
    expect_equal '1 LIKE - 2,2 RAGGED,3 LIKE - 2,4 LIKE - 1,5 LIKE - 1' \
        "$(sed -n 's/.*_f_tl__layout\(.\).. = {SIDL_DEAL_\(.*\)};/\1 \2/p' like/p_C_Stub.c | paste -sd,)"
}

a_wrong_layout_is_reported_once() {
    echo 'package p version 1.0 {
        interface I { collective void f(in parallel[ragged] array<int,1> x, in parallel[like x] array<float,1> y); }
        class C implements I { %attrib{tangent="y"} collective void f(
            in parallel[like z] array<int,1> x, in parallel[like x] array<float,1> y); } }' >wrong.sidl
    expect_failure "^wrong.sidl:4:16: error: 'x' is like 'z'" sidlc -p wrong.sidl
    expect_equal 1 "$(grep -c 'error:' failure.out)"
}

other_languages_are_refused_by_name() {
    expect_failure 'f90' sidlc --client=f90 geo.sidl
    expect_failure 'xml.*--text=sidl' sidlc --text=xml geo.sidl
    expect_failure 'html' sidlc --text=html geo.sidl
    expect_failure 'nonsense' sidlc --nonsense geo.sidl
}

test_case the_code_is_as_recorded
test_case headers_compile_as_cxx
test_case an_unchanged_file_is_not_rewritten
test_case errors_have_a_place_and_a_caret_and_come_together
test_case files_as_people_save_them
test_case a_damaged_marker_loses_nothing
test_case a_full_disk_loses_nothing
test_case a_block_whose_method_is_gone_is_kept_and_comes_back
test_case text_stays_text
test_case input_past_a_limit_is_refused
test_case options_choose_files_and_folders
test_case repositories_are_folders_of_sidl
test_case reduce_first_reaches_twins_and_repositories
test_case like_reaches_the_twin_that_a_class_inherits
test_case a_wrong_layout_is_reported_once
test_case other_languages_are_refused_by_name
