#!/bin/bash
# One suite of scenes, for each pair of languages as client and server: from 2 ranks to 3, and within one process.
# LANGUAGES="c fortran" picks the languages, and PAIRS="fortran:c c:c" the pairs, each as client:server.
#
# A language's folder has:
#   client.EXT, audience_*_Impl.*    scenes_client of scenes.h, and the classes of audience.sidl
#   server.EXT, stage_*_Impl.*       scenes_server, and the classes of stage.sidl
#   common.EXT                       if need be, what both sides use
# Python's is not built. Its main.py loads the other language's side as a shared library, to play within one process.
# A scene that is "alike" needs no pair of languages, so it runs only remotely between two sides in one language. For it,
# $SCENES_JOB is a command that runs the server, if its argument is "two words".
# Rank 0 of the client prints the name of each scene that has passed. scenes.txt lists them, and says where each runs.
. "$(dirname "$0")/../../support/lib.sh"
scenes=$top_srcdir/tests/bindings/scenes
flags=(-O0 -g -fPIC -Wall -Wextra -Wconversion -Werror -I. -I"$scenes" -I"$top_srcdir")
shopt -s nullglob extglob

is_available() {
    [[ -d $scenes/$1 && $1:$CXX != cxx:no && $1:$FC != fortran:no && $1:$PYTHON != python:no ]]
}

# Completes the Impl files in this folder. One build of the stubs serves both sides, since they are the same files.
generate() {
    local file
    sidlc --server="$1" "$scenes/stage.sidl"
    sidlc --server="$1" -R "$scenes" --make-prefix=audience. "$scenes/audience.sidl"
    sidlc --client="$1" -o client "$scenes/stage.sidl"
    for file in client/!(babel.make*); do
        cmp "$file" "${file#client/}"
    done
}

# compile_joined OBJECT COMPILER EXTENSION FILE...: compiles the files as one, which is much quicker.
compile_joined() {
    local object=$1 compiler=$2 joined=${1//\//_}.$3
    shift 3
    (($#)) || return 0
    printf '#include "%s"\n' "$@" >"$joined"
    "$compiler" "${flags[@]}" -c "$joined" -o "$object.o"
}

# compile_each FOLDER COMMAND FILE...
compile_each() {
    local folder=$1 command=$2 file
    shift 2
    for file; do
        $command "$file" -o "$folder/$file.o"
    done
}

c_compiler() {
    tree_cc "${flags[@]}" -c "$@"
}

fortran_compiler() {
    tree_fc -fPIC "$@"
}

# Each of the next three leaves its objects in common/, client/ and server/.
compile_c() {
    compile_each common c_compiler @(common.c)
    compile_each client c_compiler audience_*_Impl.c client.c
    compile_each server c_compiler stage_*_Impl.c server.c
}

compile_cxx() {
    local file stubs=() implementation=()
    for file in stage*.cxx; do
        if [[ -e client/$file ]]; then stubs+=("$file"); else implementation+=("$file"); fi
    done
    compile_joined common/code tree_cxx cxx "${stubs[@]}" @(common.cxx)
    compile_joined client/code tree_cxx cxx audience*.cxx client.cxx
    compile_joined server/code tree_cxx cxx "${implementation[@]}" server.cxx
}

# modules_of PREFIX: the files of the packages' modules, each after those that it uses.
modules_of() {
    MAKEFLAGS='' make -s -f "$1babel.make" --eval "modules: ; @echo \$($1STUBMODULESRCS)" modules
}

# shellcheck disable=SC2046
compile_fortran() {
    compile_each common fortran_compiler $(modules_of '') @(common.f90)
    compile_each client fortran_compiler $(modules_of audience.) audience_*_Impl.f90 audience_*_fSkel.f90 client.f90
    compile_each server fortran_compiler stage_*_Impl.f90 stage_*_fSkel.f90 server.f90
}

build() {
    [[ $1 != python ]] || return 0
    cp -R "$scenes/$1" "$1"
    chmod -R u+w "$1"
    cd "$1"
    generate "$1"
    mkdir common server
    compile_joined client/glue tree_cc c audience_*_{IOR,Skel}.c
    compile_joined server/glue tree_cc c stage_*_{IOR,Skel}.c
    "compile_$1"
}

# The C stubs are the same for all languages.
build_shared() {
    mkdir shared
    cd shared
    sidlc --client=c "$scenes"/{stage,audience}.sidl
    compile_joined stubs tree_cc c ./*_Stub.c
    c_compiler "$scenes/ranks.c"
    c_compiler "$scenes/main.c" -o ../main.o
}

# link_sides OUTPUT CLIENT SERVER ARGUMENT...: links those sides that are not Python's, unless that has been done.
link_sides() {
    local output=$1 client=$2 server=$3 linker=tree_cc objects=(shared/*.o)
    shift 3
    [[ ! -e $output ]] || return 0
    objects+=("$client"/{client,common}/*.o "$server"/server/*.o)
    [[ $client == "$server" ]] || objects+=("$server"/common/*.o)
    [[ $client:$server != *cxx* ]] || linker=tree_cxx
    [[ $client:$server != *fortran* ]] || objects+=("${fortran_libs[@]}")
    "$linker" "$@" "${objects[@]}" -o "$output"
}

# choose_program LANGUAGE CLIENT SERVER: sets `program` to what plays that language's side of the pair. Even a remote
# client needs the server's classes, and against Python each language has its own.
choose_program() {
    local client=${2/python/$1} server=${3/python/$1}
    program=("$PYTHON" -W error "$scenes/python/main.py")
    [[ $1 != python ]] || return 0
    link_sides "$client-$server" "$client" "$server" main.o
    program=("./$client-$server")
}

# expect_scenes remote|local FILE
expect_scenes() {
    awk -v where="$1" -v job="${SCENES_JOB:-}" '$2 == where || $2 == "both" || ($2 == "alike" && job) { print $1 }' \
        "$scenes/scenes.txt" | diff - "$2" ||
        fail "those are not the $1 scenes of scenes.txt"
}

# remotely CLIENT SERVER
remotely() {
    local program
    choose_program "$2" "$1" "$2"
    start server mpi_run -n 3 "${program[@]}" server
    if [[ $1 == "$2" ]]; then
        local -x SCENES_JOB=./job
        # shellcheck disable=SC2016
        printf '#!/bin/bash\n[[ $1 == "two words" ]] && exec %s server\n' "${program[*]@Q}" >job
        chmod +x job
    fi
    choose_program "$1" "$1" "$2"
    mpi_run -n 2 "${program[@]}" client >passed.log
    finish server
    expect_scenes remote passed.log
}

# locally CLIENT SERVER
locally() {
    local program library=./$1-$2.so sides=()
    if [[ $1:$2 == *python* ]]; then
        [[ $1 == "$2" ]] || link_sides "$library" "$1" "$2" -shared
        sides=("$library" "$library")
        [[ $1 != python ]] || sides[0]=python
        [[ $2 != python ]] || sides[1]=python
        choose_program python "$1" "$2"
    else
        choose_program "$1" "$1" "$2"
    fi
    mpi_run -n 1 "${program[@]}" local "${sides[@]}" >passed.log
    expect_scenes local passed.log
}

if [[ ${PAIRS:-} ]]; then
    LANGUAGES=$(tr ' :' '\n' <<<"$PAIRS" | sort -u)
fi
languages=()
for language in ${LANGUAGES:-c cxx fortran python}; do
    if is_available "$language"; then
        languages+=("$language")
        start "$language" build "$language"
    fi
done
((${#languages[@]})) || skip "none of those languages can be built"
(build_shared)
for language in "${languages[@]}"; do
    finish "$language"
    rm "$language.log"
done

for client in "${languages[@]}"; do
    for server in "${languages[@]}"; do
        [[ ! ${PAIRS:-} || " $PAIRS " == *" $client:$server "* ]] || continue
        test_case locally "$client" "$server"
        test_case remotely "$client" "$server"
    done
done
