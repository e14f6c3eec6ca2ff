#!/bin/bash
# The Fortran and C++ Impl files of the examples and benchmarks are as sidlc would leave them. The build only reads
# them, so nothing else would notice that sidlc or the SIDL has moved on.
. "$(dirname "$0")/../support/lib.sh"

# up_to_date FOLDER LANGUAGE
up_to_date() {
    local files file
    mapfile -t files < <(find "$top_srcdir/$1" -name "*_Impl.${extensions[$2]}")
    rm -rf copy
    mkdir copy
    cp "${files[@]}" copy
    chmod u+w copy/*
    sidlc --server="$2" -o copy "$top_srcdir/$1"/*.sidl
    for file in "${files[@]}"; do
        diff "$file" "copy/${file##*/}" || fail "run 'sidlc --server=$2' on a copy of $1, and take ${file##*/} from there"
    done
}

declare -A extensions=([fortran]=f90 [cxx]='[ch]xx')
for language in fortran cxx; do
    folders=$(cd "$top_srcdir" && find examples bench -name "*_Impl.${extensions[$language]}" ! -path '*.gen/*' -printf '%h\n')
    [[ $folders ]] || fail "there is no Impl file in $language"
    for folder in $(sort -u <<<"$folders"); do
        test_case up_to_date "$folder" "$language"
    done
done
