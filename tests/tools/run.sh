#!/bin/bash
# prmi run, with the launcher of this build's MPI.
# shellcheck disable=SC2016
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/tools/run_scenes.sh
. "$top_srcdir/tests/tools/run_scenes.sh"

bad_requests_are_refused() {
    touch plain
    ln -s "$(type -P true)" beside
    run_exits 2 'a program is missing' -n 2
    run_exits 2 'a program is missing' true :
    run_exits 2 "the number of ranks is '0'" -n 0 true
    run_exits 2 "the memory of a rank is '2X'" --memory 2X true
    run_exits 2 "the memory of a rank is '500'" --memory 500 true
    run_exits 2 "the number of ranks is '0'" -np 0 true
    run_exits 2 "'-x' is not the name of a host" --hosts -x true
    run_exits 1 "there is no program './absent'" touch ran : ./absent
    run_exits 1 "'./plain' is not an executable file" ./plain
    run_exits 1 'on the PATH; try ./beside' beside
    run_exits 1 'true needs 99999 cores for each rank' --cores 99999 true
    run_exits 1 'the ranks need 209715200 MiB' -n 2 --memory 100T true
    PRMI_LAUNCHER=absent run_exits 1 "there is no launcher 'absent'" true
    PRMI_FAN_OUT=1 run_exits 1 "PRMI_FAN_OUT is '1'" true
    [[ ! -e ran ]] || fail "a refused run has started a program"
}

a_dry_run_can_be_pasted() {
    PRMI_COLOUR="it's red" prmi_run --dry-run --cores 1 sh -c 'printf "(%s)" "$PRMI_COLOUR" $OMP_NUM_THREADS "$@" >pasted' - : \
        touch "a 'b' \$c" >commands
    [[ ! -e pasted ]] || fail "a dry run has started a program"
    timeout "$time_limit" bash commands >pasted.log 2>&1
    expect_equal "(it's red)(1)" "$(cat pasted)"
    [[ -e "a 'b' \$c" ]] || fail "the words have changed"
    expect_equal '' "$(cat pasted.log)"
    prmi_run --dry-run false : echo hello >commands
    expect_failure '^hello' timeout "$time_limit" sh commands

    prmi_run --dry-run -n 3 --hosts a,b true >commands
    expect_match ' -(hosts|-host) a:2,b:1 .* PRMI_LISTEN=all ' commands
    PRMI_LISTEN=lo prmi_run --dry-run --hosts a --launcher-option --bind-to --launcher-option core true >commands
    expect_equal '-bind-to core PRMI_LISTEN=lo' "$(grep -Eo -- '-bind-to [a-z]+|PRMI_LISTEN=[a-z]+' commands | xargs -d '\n')"
}

another_launcher_is_used() {
    printf '#!/bin/sh\n[ "$1" != --version ] || exit\necho "$1 $2 $3 $4 $5"\nshift 5\n"$@"\nexit 7\n' >'my launcher'
    chmod +x 'my launcher'
    PRMI_LAUNCHER='./my launcher' PRMI_LAUNCHER_OPTIONS='-a  -b' run_exits 7 'echo failed: my launcher exited with status 7' \
        -n 2 --launcher-option '-c d' echo hello
    expect_equal $'[echo] -a -b -c d -n 2\n[echo] hello' "$(cat out)"
}

# Both servers publish the same name.
runs_have_their_own_names() {
    local name
    for name in one two; do
        start $name prmi_run "$top_builddir/tests/tools/meter"
    done
    for name in one two; do
        wait_until grep -qs PRMI_NAMES= $name.log
        PRMI_NAMES=$(sed -n 's/.*PRMI_NAMES=//p' $name.log) wait_until is_published meter
    done
    for name in one two; do
        PRMI_NAMES=$(sed -n 's/.*PRMI_NAMES=//p' $name.log) prmi stop meter
        finish $name
    done
    [[ ! -e .prmi ]] || fail "a folder was used"
    PRMI_NAMES=chosen prmi_run printenv PRMI_NAMES >out 2>&1
    expect_equal '[printenv] chosen' "$(cat out)"
}

# The inner ranks are a job of two, and may use the cores that the outer launcher may.
it_runs_within_a_rank() {
    mpi_run -n 1 --bind-to core bash -c "prmi run -n 2 nproc : ${heat_pair[*]@Q}" >nested.log 2>&1
    expect_solved nested.log
    expect_equal 2 "$(grep -cxF "[nproc] $(nproc)" nested.log)"
}

the_shells_own_children_are_spared() {
    timeout "$time_limit" bash -c 'exec prmi run echo hello > >(cat; echo after; touch spared)' >out 2>err </dev/null
    wait_until test -e spared
    expect_equal $'[echo] hello\nafter' "$(cat out)"
}

a_full_disk_is_a_failure() {
    local status=0
    prmi_run echo hello >/dev/full 2>err || status=$?
    expect_equal '1 prmi run: cannot write the output: No space left on device' "$status $(tail -n 1 err)"
}

# Open MPI's launcher gives ranks on other hosts only the environment of a login.
the_key_is_found_on_other_hosts() {
    printf '#!/bin/sh\nshift 2\nexec env -u XDG_CONFIG_HOME "$@"\n' >forgetful
    chmod +x forgetful
    PRMI_LAUNCHER=./forgetful prmi_run printenv XDG_CONFIG_HOME >out 2>err
    expect_equal "[printenv] $XDG_CONFIG_HOME" "$(cat out)"
}

# Ctrl-Z and bg give the terminal back to the shell, and fg to the run.
typing_goes_to_the_foreground() {
    # A terminal needs a real session, which tests/support/yield.c would withhold.
    local -x LD_PRELOAD=''
    cat >session <<'END'
set -m
prmi run sh -c 'touch reading; head -n 1 >for_rank'
bg
touch prompt
until [ -e typed ]; do sleep 0.05; done
head -n 1 >for_shell
fg
END
    {
        wait_until test -e reading
        printf '\032'
        wait_until test -e prompt
        echo one
        sleep 0.3
        touch typed
        wait_until test -s for_shell
        echo two
        wait_until test -s for_rank
    } | SHELL=/bin/sh timeout "$time_limit" script --quiet --return --command 'bash session' /dev/null >session.log
    expect_equal 'one two' "$(cat for_shell for_rank | xargs)"
}

test_case bad_requests_are_refused
test_case a_dry_run_can_be_pasted
test_case another_launcher_is_used
test_case runs_have_their_own_names
test_case it_runs_within_a_rank
test_case the_shells_own_children_are_spared
test_case a_full_disk_is_a_failure
test_case the_key_is_found_on_other_hosts
test_case typing_goes_to_the_foreground
test_case words_and_settings_arrive
test_case lines_are_whole
test_case a_large_input_arrives
side_by_side the_first_failure_ends_all 'a_signal_ends_all TERM' 'a_signal_ends_all KILL' a_closed_pipe_ends_all
