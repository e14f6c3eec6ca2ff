#!/bin/bash
# sidl.prmi.Job between real programs. starter.c has the scenes.
. "$(dirname "$0")/../../support/lib.sh"
. "$top_srcdir/tests/bos/lib.sh"
firm=$top_builddir/tests/bos/jobs/firm

# play RANKS SCENE
play() {
    mpi_run -n "$1" "$firm" "$2" >run.log 2>&1
}

# A zombie counts as gone: its parent may be an init that is slow to reap.
is_gone() {
    [[ $(ps -o state= -p "$1") != [^Z] ]]
}

namesakes() {
    play 3 namesakes
    expect_equal 2 "$(grep -c 'last words of \[a b]' run.log)"
}

waiting() {
    PRMI_STALL_SECONDS=0.5 start run mpi_run -n 2 "$firm" waiting
    wait_until grep -qs "^prmi: firm has waited 0.5 s in Job.wait for '.*firm worker 0'" run.log
    touch stalled
    finish run
}

leaving() {
    play 2 leaving
    is_gone "$(cat idler)" || fail "the job has outlived its starter"
    expect_match 'last words of \[one that is left]' run.log
}

# The starter's whole process group is killed, as by a launcher.
doomed() {
    start run setsid "$firm" doomed
    wait_until grep -qs 'its child' run.log
    read -r starter child < <(grep 'its child' run.log | tr -dc '0-9 \n')
    # shellcheck disable=SC2317 # clean_up calls it
    before_exit() { kill -KILL "$child" || true; }
    wait_until test -e idler
    kill -KILL -- "-$starter"
    wait_until is_gone "$(cat idler)"
}

# A copy of the library uses the command that is installed beside it, and no other.
moved() {
    local library=$PWD/a/b/c/lib command
    command=$library/$(tr -d '"' <"$top_builddir/bos/job/installed_command.inc")
    mkdir -p "$library" "${command%/*}"
    cp -P "$top_builddir"/.libs/libprmi.so* "$library"
    local run=(timeout "$time_limit" env LD_PRELOAD=a/b/c/lib/libprmi.so "$firm" reapers)
    expect_failure "cannot run $library/.*No such file" "${run[@]}"
    printf '#!/bin/sh\nunset LD_PRELOAD; touch used; exec prmi "$@"\n' >"$command"
    chmod +x "$command"
    "${run[@]}"
    test -e used
}

scene leaving
scene play 1 releasing
scene waiting
scene namesakes
scene play 2 mistakes
scene play 2 stopping
scene play 1 reapers
scene doomed
# The shell that stands for the command cannot preload a sanitized library.
[[ $SANITIZER != no ]] || scene moved
scene play 1 strangers
finish_scenes
