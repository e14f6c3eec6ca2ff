#!/bin/bash
# The files of --client=python. tests/bindings/python/test_stubs.py gives them to mypy.
# GOLDEN=write records the generated code anew.
. "$(dirname "$0")/../../support/lib.sh"
golden=$top_srcdir/tests/sidl/compiler/golden

# generate SIDL [OPTION...]
generate() {
    echo "$1" >p.sidl
    sidlc -w --client=python -o gen "${@:2}" p.sidl
}

files() {
    find gen -type f -printf '%P\n' | LC_ALL=C sort | xargs
}

the_code_is_as_recorded() {
    sidlc --client=python -o client "$golden/geo.sidl"
    [[ ${GOLDEN:-} != write ]] || cp client/geo.pyi "$golden/python"
    diff -ru "$golden/python" client
    sidlc --server=python -o server "$golden/geo.sidl"
    diff -ru client server
}

a_package_gains_and_loses_subpackages() {
    generate 'package p { class A {} }'
    expect_equal p.pyi "$(files)"
    expect_equal $'gen/p/__init__.pyi\ngen/p/is_.pyi' "$(generate 'package p { package is {} }' --list-outputs)"
    expect_equal p.pyi "$(files)"
    generate 'package p { class A {} package is {} }'
    expect_equal 'p/__init__.pyi p/is_.pyi' "$(files)"
    expect_match '^from \. import is_ as is_$' gen/p/__init__.pyi
    generate 'package p { class A {} }'
    expect_equal 'p.pyi p/is_.pyi' "$(files)"
}

a_stub_of_the_users_is_kept() {
    echo 'mine: int' >gen/p.pyi
    generate 'package p { package is {} }' 2>messages
    expect_match 'kept as gen/p.pyi.old' messages
    expect_equal 'p.pyi.old p/__init__.pyi p/is_.pyi' "$(files)"
    expect_equal 'mine: int' "$(cat gen/p.pyi.old)"
}

types_of_a_repository_come_on_request() {
    rm -r gen
    mkdir shelf
    echo 'package lib { package inner { class Used {} class Unused {} } }' >shelf/lib.sidl
    generate 'package p { class A extends lib.inner.Used {} }' -R shelf
    expect_equal p.pyi "$(files)"
    generate 'package p { class A extends lib.inner.Used {} }' -R shelf --include-referenced
    expect_equal 'lib/__init__.pyi lib/inner.pyi p.pyi' "$(files)"
    expect_equal 'class Used' "$(grep -o '^class \w*' gen/lib/inner.pyi)"
}

control_characters_are_escaped() {
    generate $'/** a\fb\x1bc\xe2\x80\xaed */ package p {}'
    expect_match '^"""a\\x0cb\\x1bc\\u202ed"""$' gen/p.pyi
}

# clashes KEYWORD FIRST-LINE SECOND-LINE: there is one error, in the second line.
clashes() {
    expect_failure "^p.sidl:2:.*'$1' and '$1_' would both be called $1_ in Python" generate "package p { $2"$'\n'"$3 }"
    expect_equal 1 "$(grep -c error: failure.out)"
}

names_that_clash_are_refused() {
    rm -r gen
    clashes lambda 'class A { void f(in int lambda,' 'out int lambda_); } class B extends A {}'
    clashes pass 'struct S { int pass_;' 'int pass; }'
    clashes None 'enum E { None,' 'None_ }'
    clashes mro 'enum E { mro_,' 'mro }'
    clashes del 'class A { void del_(); }' $'class B extends A { void del(); }\nclass C extends B {}'
    clashes del 'interface A { void del_(); } interface B { void del(); }' 'interface C extends A, B {}'
    clashes is 'class is {}' 'package is_ {}'
    expect_failure "^p.sidl:1:9: .*would hide Python's module" generate 'package numpy {}'
    test ! -e gen
}

test_case the_code_is_as_recorded
test_case a_package_gains_and_loses_subpackages
test_case a_stub_of_the_users_is_kept
test_case types_of_a_repository_come_on_request
test_case control_characters_are_escaped
test_case names_that_clash_are_refused
