# What prmi run must do with any launcher. A test reads this after lib.sh or slurm.sh.
# shellcheck shell=bash disable=SC2016,SC2034
unset PRMI_NAMES
export LD_PRELOAD=$top_builddir/tests/support/yield.so OMPI_MCA_mpi_yield_when_idle=1
heat_pair=(-n 3 "$top_builddir/examples/heat/solver" : -n 2 "$top_builddir/examples/heat/driver")

# run_exits STATUS PATTERN ARGUMENT...: the pattern matches the line that a refusal or a failure ends with.
run_exits() {
    local status=0
    prmi_run "${@:3}" >out 2>err || status=$?
    [[ $status == "$1" ]] || fail "status $status, not $1, from: ${*:3}"$'\n'"$(cat out err)"
    grep -v '^Try ' err | tail -n 1 >last
    expect_match "^prmi run: .*$2" last
}

# The driver compares each value with a serial solve.
expect_solved() {
    expect_match 'solver: rank 2 has rows 72 to 107' "$1"
    expect_match 'rank 1 is connected; its home is solver rank 1' "$1"
    expect_match 'equals the serial solve' "$1"
}

# side_by_side CASE...: runs cases that mostly wait, each in a folder of its own.
side_by_side() {
    local case
    for case; do
        mkdir "$case"
        start "$case" in_folder "$case"
    done
    for case; do
        finish "$case" || fail "$case"$'\n'"$(tail -n 20 "$case"/{out,err} 2>&1)"
        echo "case passed: $case"
    done
}

in_folder() {
    cd "$1" || exit
    $1
}

# A rank that waits for ever, as does a child of it. It first runs its argument, and then notes both in `pids`.
# Slurm may signal the child first.
waiter=(sh -c 'eval "$0"; sleep 1000 & printf "%s\n" $$ $! >>pids; wait; sleep 1')

has_waiters() {
    [[ -e pids && $(wc -l <pids) == $((2 * $1)) ]]
}

nothing_is_left() {
    ! ps -o state= -p "$(xargs <pids)" | grep -qv Z
}

# begin ARGUMENT...: starts a run in the background, as $runner.
begin() {
    prmi run "$@" >out 2>err </dev/null &
    runner=$!
}

expect_end() {
    local status=0
    wait_until eval '! kill -0 $runner 2>/dev/null'
    wait "$runner" || status=$?
    expect_equal "$1" "$status"
}

words_and_settings_arrive() {
    local words=('' 'a  b' '"c"' "'" '$HOME' '*' + +: ^ ^1:a :: -n --mca x y --help -- $'\xe9' '\' %r)
    PRMI_COLOUR='a, "b"=c' prmi_run -n 2 sh -c 'printf "%s\n" "$(printf "(%s)" "$PRMI_COLOUR" "$@")"' - "${words[@]}" >out 2>err
    expect_equal "[sh] $(printf '(%s)' 'a, "b"=c' "${words[@]}")" "$(LC_ALL=C uniq -d out)"
    # As many as a pattern for files may give.
    prmi_run sh -c 'printf "(%s)" "$@" >many' - {10000..16000} "${words[@]}" >out 2>err
    cmp many <(printf '(%s)' {10000..16000} "${words[@]}")
    # A Job's command may have what separates a launcher's programs.
    mkfifo starter
    prmi_run --control 3 echo a : b 3<>starter >out 2>err
    expect_equal '[echo] a : b' "$(cat out)"
    echo typed | timeout "$time_limit" prmi run cat : cat >out 2>err
    expect_equal '[cat] typed' "$(cat out)"
}

# It is far more than a pipe holds. One rank reads it late, and another never.
a_large_input_arrives() {
    seq 100000 >input
    timeout "$time_limit" prmi run -n 2 sh -c '[ ${PMIX_RANK:-$PMI_RANK} = 1 ] || { sleep 0.2; cat >arrived; }' <input >out 2>err
    cmp input arrived
    timeout "$time_limit" prmi run sleep 0.2 < <(cat input) >out 2>err
}

lines_are_whole() {
    prmi_run --name long sh -c 'head -c 300000 /dev/zero | tr "\0" x; echo; echo; printf "no end"; printf "to err" >&2' : \
        seq 20000 >out 2>err
    diff <(seq -f '[seq] %g' 20000) <(grep -v '^\[long\] ' out) >/dev/null || fail "lines are lost or mixed"
    expect_equal '300007 7 13' "$(awk '/^\[long\] / { print length }' out | xargs)"
    expect_equal '[long] to err' "$(grep -v '^prmi run: ' err)"
    [[ $MPI_NAME == mpich || ${SLURM_JOB_ID:-} ]] || return 0
    # Each rank begins its line before any ends it.
    prmi_run -n 3 sh -c 'printf "a "; echo >>begun; until [ $(wc -l <begun) = 3 ]; do sleep 0.02; done; echo line' >out 2>err
    expect_equal $'[sh] a line\n[sh] a line\n[sh] a line' "$(cat out)"
}

# Only one rank of the program fails, which Hydra alone would not notice.
the_first_failure_ends_all() {
    run_exits 3 'bad failed: rank 1 on .* exited with status 3$' "${waiter[@]}" true : -n 2 --name bad "${waiter[@]}" \
        '[ ${PMIX_RANK:-$PMI_RANK} = 0 ] || { until [ "$(cat pids | wc -l)" = 4 ]; do sleep 0.05; done; printf why >&2; exit 3; }'
    expect_match '^\[bad\] why$' err
    ! grep 'already in progress' err || fail "the launcher was disturbed"
    nothing_is_left
}

# a_signal_ends_all SIGNAL
a_signal_ends_all() {
    begin "${waiter[@]}" 'trap "echo last words; exit" TERM; echo ready >&2' : -n 2 "${waiter[@]}" true
    wait_until has_waiters 3
    wait_until grep -q ready err
    kill -"$1" "$runner"
    expect_end $((128 + $(kill -l "$1")))
    if [[ $1 == KILL ]]; then
        wait_until grep -q '^prmi run: ended' err
    else
        expect_match "^prmi run: ended by signal $(kill -l "$1") " err
    fi
    nothing_is_left
    expect_match '^\[sh\] last words$' out
}

# an_early_signal_leaves_nothing SIGNAL: it comes at various moments of the launcher's start.
an_early_signal_leaves_nothing() {
    local pause mark=1000.$BASHPID
    for pause in 0.00{0,4,8} 0.0{12,16,20,25,30,40,60}; do
        : >err
        begin -n 2 sleep "$mark"
        until [[ -s err ]]; do sleep 0.001; done
        sleep "$pause"
        kill -"$1" "$runner"
        expect_end $((128 + $(kill -l "$1")))
        wait_until eval '! pgrep -f "sleep $mark\$" >/dev/null'
    done
}

a_closed_pipe_ends_all() {
    local status=0
    prmi_run "${waiter[@]}" true : sh -c 'until [ -s pids ]; do sleep 0.05; done; while echo y; do sleep 0.01; done' 2>err |
        head -n 1 >out || status=$?
    expect_equal '141 [sh#2] y' "$status $(cat out)"
    nothing_is_left
}

# stubborn_ranks_end SIGNAL
stubborn_ranks_end() {
    begin -n 2 "${waiter[@]}" 'trap "" TERM INT HUP'
    wait_until has_waiters 2
    kill -"$1" "$runner"
    expect_end $((128 + $(kill -l "$1")))
    [[ $1 == KILL ]] || nothing_is_left
    wait_until nothing_is_left
}

a_reader_that_sleeps_does_not_hold_up_the_end() {
    mkfifo out
    exec 9<>out
    begin "${waiter[@]}" 'seq 100000 &'
    wait_until has_waiters 1
    wait_until read -rt 0 -u 9
    kill "$runner"
    expect_end 143
    nothing_is_left
    rm out
}

a_daemon_is_not_left() {
    prmi_run sh -c 'setsid sleep 1000 </dev/null >/dev/null 2>&1 & echo $! >pids' >out 2>err
    nothing_is_left
}

nohup_is_heeded() {
    trap '' HUP
    begin sh -c 'touch begun; until [ -e enough ]; do sleep 0.05; done'
    wait_until test -e begun
    kill -HUP "$runner"
    touch enough
    expect_end 0
}

# The driver fails too, and its launcher may well be the first to end.
the_lost_peer_is_blamed() {
    begin -n 2 "$top_builddir/examples/heat/driver" 3000 : \
        -n 2 --name solver sh -c 'echo $$ >>pids; exec "$0"' "$top_builddir/examples/heat/solver"
    wait_until grep -qs ' step 1 ' out
    kill -KILL "$(head -n 1 pids)"
    expect_end 137
    tail -n 1 err >last
    expect_match '^prmi run: solver failed: rank [01] on .* was killed by signal 9 \(Killed\)$' last
}

# The rank that has noticed the crash is reported first.
a_crash_is_blamed_within_its_program() {
    run_exits 139 'rank 1 on .* killed by signal 11 ' -n 2 sh -c 'if [ ${PMIX_RANK:-$PMI_RANK} = 0 ]; then
        echo sidl.prmi.PeerLostException >&2; echo $PPID >keeper; exit 1; fi
        until [ -s keeper ] && ! kill -0 $(cat keeper) 2>/dev/null; do sleep 0.02; done; ulimit -c 0; kill -SEGV $$'
}

# As after MPI_Abort, the cause shows only after its effect.
a_late_cause_is_blamed() {
    run_exits 4 'cause failed: ' sh -c 'echo sidl.prmi.PeerLostException >&2; until [ -e ready ]; do sleep 0.05; done
        touch lost; exit 1' : --name cause sh -c 'touch ready; until [ -e lost ]; do sleep 0.05; done; sleep 0.6; exit 4'
}
