# What the scripts of this folder share. They have read support/lib.sh.
# shellcheck shell=bash
life=$top_builddir/tests/bos/life
scenes=()
scene_count=0

# Most scenes spend their time asleep, so several run at once, each in a folder of its own.
scene() {
    ((${#scenes[@]} < 6)) || finish_scenes
    scenes+=("scene$((++scene_count))")
    start "${scenes[-1]}" in_own_folder "$@"
}

in_own_folder() {
    work=$work/${scenes[-1]}
    # shellcheck disable=SC2034 # clean_up reads it
    started=()
    mkdir "$work"
    cd "$work" || return
    export PRMI_NAMES=$work/.names OMPI_MCA_orte_tmpdir_base=$work
    trap clean_up EXIT
    test_case "$@"
}

finish_scenes() {
    local name
    for name in "${scenes[@]}"; do
        finish "$name" || fail "$(cat "$work/$name.log")"
        cat "$work/$name.log"
        rm "$work/$name.log"
    done
    scenes=()
}

# expect_status STATUS COMMAND...: the output goes to run.log.
expect_status() {
    local status=0
    "${@:2}" >run.log 2>&1 || status=$?
    expect_equal "$1" "$status"
}

# alone ARGUMENT...: a process without a launcher.
alone() {
    timeout --verbose --foreground --kill-after=5 "$time_limit" "$life" "$@"
}

# served RANKS ARGUMENT...: those ranks play a part against a server, which is left running.
served() {
    start server alone serial serve notes
    mpi_run -n "$1" "$life" "${@:2}"
}

# with NAME=VALUE COMMAND...
with() {
    local -x "${1?}"
    "${@:2}"
}
