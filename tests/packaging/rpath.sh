#!/bin/bash
# Which folders for the libraries get an rpath in the flags that users link with.
. "$(dirname "$0")/../support/lib.sh"

rpath_for() {
    # shellcheck disable=SC2016
    MAKEFLAGS='' make -s --no-print-directory -C "$top_builddir" -o Makefile --eval 'rpath: ; @echo $(RPATH)' rpath "libdir=$1"
}

only_the_loaders_folders_go_without() {
    local folder
    for folder in /usr/lib64/mpich/lib /usr/lib/prmi /library /usr/local/lib; do
        expect_equal "-Wl,-rpath,$folder" "$(rpath_for $folder)"
    done
    folder=$(ld.so --help 2>/dev/null | awk '/system search path/ && !seen++ { print $1 }') || return 0
    expect_equal '' "$(rpath_for "$folder/")"
}

test_case only_the_loaders_folders_go_without
