#!/bin/bash
# Programs and Impl files as Babel's users have them.
. "$(dirname "$0")/../../support/lib.sh"
cp "$top_srcdir"/tests/sidl/runtime/legacy/* .
chmod u+w ./*
local_answer='12 1 6 allowed 42'

untouched_impl_files_compile_and_run() {
    sidlc --server=c -o glue old.sidl
    rm glue/*_Impl.[ch]
    tree_cc -I. -Iglue client.c ./*_Impl.c glue/*.c -o untouched
    expect_equal "$local_answer" "$(./untouched)"
}

user_lines() {
    cat ./*_Impl.[ch] | sed -n '/splicer.begin/,/splicer.end/{/splicer\./!p}' | sort
}

regenerating_keeps_every_line() {
    user_lines >before
    sidlc --server=c -u old.sidl
    expect_equal '' "$(user_lines | comm -13 - before)"
    tree_cc -Wall -Wextra -Werror -I. -Iglue client.c ./*_Impl.c glue/*.c -o regenerated
    expect_equal "$local_answer" "$(./regenerated)"
}

the_loader_finds_classes_through_scl_files() {
    tree_cc -shared -fPIC -I. -Iglue ./*_Impl.c glue/*.c -o libold.so
    tree_cc -Iglue client.c glue/*_Stub.c -o stubs_only
    expect_failure 'No implementation of old.Twice.*SIDL_DLL_PATH' ./stubs_only
    mkdir scl
    echo "<scl><library uri='$PWD/libold.so' scope='global' resolution='lazy'>$(
        sed -n 's/^void old_\(.*\)__set_epv.*/<class name="old.\1" desc="ior\/impl"\/>/p' glue/*_IOR.c)</library></scl>" >scl/old.scl
    expect_equal "$local_answer" "$(SIDL_DLL_PATH="$PWD/nowhere;$PWD/scl" ./stubs_only)"
    echo '<scl><library' >damaged.scl
    SIDL_DLL_PATH=$PWD/damaged.scl expect_failure 'damaged.scl' ./stubs_only
}

remote_on_both_protocols() {
    tree_cc server.c -o server
    SIDL_DLL_PATH=$PWD/scl start server ./server
    start native mpi_run -n 1 prmi serve --urls urls ./libold.so
    wait_until test -s server.log -a -s urls
    expect_equal '12 1 6 refused ' "$(timeout "$time_limit" ./stubs_only "$(cat server.log)")"
    expect_equal '12 1 6 refused ' "$(timeout "$time_limit" ./stubs_only "$(cat urls)")"
    prmi stop "$(cat urls)"
    finish native
    kill_job server
}

hooks_run_around_instance_methods_until_switched_off() {
    sidlc --server=c -u --generate-hooks old.sidl
    sed -i -e '/splicer.begin(old.Twice.sum_pre)/a printf("<%d ", n);' -e '/splicer.begin(old.Twice.sum_post)/a printf("%g> ", _retval);' \
        -e '/splicer.begin(old.Twice.answer_pre)/a printf("static");' old_Twice_Impl.c
    tree_cc -I. -Iglue client.c ./*_Impl.c glue/*.c -o hooked
    expect_equal "<3 12> $local_answer" "$(./hooked)"
}

test_case untouched_impl_files_compile_and_run
test_case regenerating_keeps_every_line
test_case the_loader_finds_classes_through_scl_files
test_case remote_on_both_protocols
test_case hooks_run_around_instance_methods_until_switched_off
