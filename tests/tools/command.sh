#!/bin/bash
# The prmi command.
. "$(dirname "$0")/lib.sh"
meter=$top_builddir/tests/tools/meter

elements() {
    od -A n -v -j 128 -t "$2" "$1" | xargs
}

help_has_an_example_for_each_command() {
    local command
    for command in $(prmi --help | awk '/^  [a-z]/ { print $1 }'); do
        exits 0 "^  (mpiexec.*)?prmi $command" "$command" --help
        exits 2 "prmi $command --help" "$command" --nonsense
        expect_match "$command" "$top_srcdir/tools/prmi.1"
    done
    exits 2 "no command 'frob'" frob
}

a_missing_name() {
    exits 0 'Nothing is published' ls
    exits 0 '^\[\]$' ls --json
    for words in 'describe meter' 'status meter' 'stop meter' 'call meter nap 0'; do
        # shellcheck disable=SC2086
        exits 3 "nothing is published as 'meter' in $PRMI_NAMES" $words
    done
}

list_and_describe() {
    PRMI_TRACE=traces start meter mpi_run -n 2 "$meter"
    wait_until is_published meter
    exits 0 '^meter +gauge.Meter +2 +[^ ,]+ +alive$' ls
    exits 0 '"alive": true' ls --json
    exits 0 '"name": "scale"' describe --json meter
    prmi describe meter >described.sidl
    expect_equal "$(grep ';' "$top_srcdir/tests/tools/gauge.sidl")" "$(grep ';' described.sidl | sed 's/gauge.Unit/Unit/')"
}

calls_with_scalars() {
    exits 0 '^1 x -5 9000000000 0.25 1.5 -2 1 two "words"$' call meter show true x -5 9000000000 .25 1.5,-2 foot 'two "words"'
    exits 0 '"result": "0 x 0 0 0 0 0 0 \\"\?\\\\"' call --json meter show false x 0 0 0 0,0 metre $'"\xe9\\'
    exits 2 "'9000000000' is no int, as 'i' must be" call meter show true x 9000000000 0 0 0,0 foot ''
    exits 2 "'yard' is no gauge.Unit" call meter show true x 0 0 0 0,0 yard ''
    exits 2 'takes 1 argument, not 0' call meter nap
    exits 2 "no method 'frob'" call meter frob
    exits 2 'needs stubs' call meter point 0
    exits 5 'sidl.SIDLException: out of order' call meter fail
}

calls_with_arrays() {
    local zero='\0\0\0\0\0\0' order
    for order in False True; do
        npy a.npy '<f8' $order '(3, 2)' "$zero\xf0\x3f$zero\0\x40$zero\x08\x40$zero\x10\x40$zero\x14\x40$zero\x18\x40"
        exits 0 "^result = $([[ $order == False ]] && echo 66 || echo 72)$" call -o a=b.npy meter scale 2 a.npy
        expect_match '^u = foot$' out
        expect_match "'descr': '<f8', 'fortran_order': $order, 'shape': \(3, ?2,?\)" b.npy
        expect_equal '2 4 6 8 10 12' "$(elements b.npy f8)"
    done
    npy flags.npy '|b1' False '(3,)' '\x01\0\x01'
    exits 0 '^flip-result.npy$' call meter flip flags.npy
    expect_equal '0 1 0' "$(elements flip-result.npy u1)"
    npy one.npy '<i4' False '(1,)' '\x03\0\0\0'
    npy three.npy '<i4' False '(3,)' '\0\0\0\0\0\0\0\0\x07\0\0\0'
    exits 0 '^21$' call meter dot one.npy three.npy
    exits 2 'does not fit its extent' call meter dot three.npy three.npy
    exits 1 "holds '<i4'; save it with .astype\('float64'\)" call meter scale 2 one.npy
    exits 2 'no array of that name' call -o x=x.npy meter flip flags.npy
    head -c 150 a.npy >short.npy
    exits 1 'shorter than its shape' call meter scale 2 short.npy
    npy vast.npy '<f8' False '(2000000000, 2000000000)' ''
    exits 1 'shorter than its shape' call meter scale 2 vast.npy
    exits 1 'not a .npy file' call meter scale 2 described.sidl
    exits 1 'cannot read none.npy' call meter scale 2 none.npy
}

status_answers_while_a_method_runs() {
    exits 0 '^ +1 +0 +0 +[0-9]+ +serving' status meter
    start nap prmi call meter nap 1
    wait_until eval 'prmi status --json meter | grep -q "\"doing\": \"running gauge.Meter.nap\""'
    finish nap
    exits 4 'TimeOutException' call --timeout 0.1 meter nap 1
}

completion_offers_names_and_methods() {
    # shellcheck source=/dev/null
    . "$top_srcdir/tools/completion.bash"
    offers() {
        COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
        "$1"
        echo "${COMPREPLY[*]}"
    }
    expect_equal 'status stop' "$(offers _prmi prmi st)"
    expect_equal 'meter' "$(offers _prmi prmi status m)"
    expect_equal 'fail flip' "$(offers _prmi prmi call meter f)"
    expect_equal '--shape --svg' "$(offers _prmi prmi plan --s)"
    expect_equal '--from --from-mask' "$(offers _prmi prmi plan --f)"
    expect_equal 'cyclic' "$(offers _prmi prmi plan --to c)"
    expect_equal 'fortran' "$(offers _prmi prmi new wave --client = f)"
    expect_equal 'python' "$(offers _prmi prmi new wave --server = p)"
    expect_equal '--server' "$(offers _sidlc sidlc --se)"
    expect_equal 'c cxx fortran python' "$(offers _sidlc sidlc --server =)"
}

# None of the calls above has counted as the one client.
stop_ends_the_loop() {
    prmi stop meter
    finish meter
}

a_dead_server() {
    PRMI_TRACE=traces start meter mpi_run -n 1 "$meter"
    wait_until is_published meter
    prmi call meter nap 0
    kill_job meter
    wait_until is_stale meter
    for words in 'describe meter' 'status meter' 'stop meter' 'call meter nap 0'; do
        # shellcheck disable=SC2086
        exits 4 "the server of 'meter' .* has ended" $words
    done
    echo rubbish >"$PRMI_NAMES/meter"
    exits 1 'meter is not a name file' ls
    exits 1 'meter is not a name file' status meter
}

# One of the runs was killed.
traces_merge() {
    exits 0 '^gauge.Meter.nap +0 +[0-9.]+ +5 +[0-9.]+ +[0-9.]+ +4[0-9]{3}\.' trace traces
    expect_equal 3 "$(grep -c process_name traces/trace.json)"
    expect_equal ']}' "$(tail -n 1 traces/trace.json)"
    ! grep '"ts":-' traces/trace.json || fail "a time is negative"
    exits 0 '"running_seconds": 4\.' trace --json traces
    echo rubbish >traces/bad.trace
    exits 1 'bad.trace is no trace' trace traces
    expect_match gauge.Meter.scale out
    exits 1 'has no traces' trace .
    exits 1 'cannot read nowhere' trace nowhere
}

the_doctor() {
    exits 0 '^ok +call ' doctor
    chmod 666 "$PRMI_KEY_FILE"
    exits 1 '^FAIL listening .*chmod 600' doctor
    expect_equal 1 "$(grep -c ^FAIL out)"
    chmod 600 "$PRMI_KEY_FILE"
    PRMI_NAMES='' PRMI_LAUNCHER=/bin/false exits 1 '^FAIL launcher .*false exited with status 1' doctor
    PRMI_STALL_SECONDS=never exits 1 '"says": "PRMI_STALL_SECONDS is' doctor --json
}

serve_says_what_is_wrong() {
    exits 1 'none.so' serve ./none.so
    exits 1 'implement no class' serve "$top_builddir/.libs/libsidl.so"
    exits 1 'cannot write the URLs' serve --urls no/urls "$top_builddir/tests/prmi/by_name/.libs/libteam.so"
}

new_overwrites_nothing() {
    exits 0 'make -C wave run' new wave
    echo mine >wave/client.c
    rm wave/Makefile
    exits 1 'exists, so nothing was written' new wave
    expect_equal mine "$(cat wave/client.c)"
    test ! -e wave/Makefile
    exits 2 'cannot name a package' new ../up
    exits 2 'reserved' new while
}

# tests/packaging builds and runs such pairs.
new_writes_each_pair() {
    local -A extensions=([c]=c [cxx]=cxx)
    local client server files
    [[ $FC == no ]] || extensions[fortran]=f90
    for client in "${!extensions[@]}"; do
        for server in "${!extensions[@]}"; do
            rm -rf tide
            exits 0 'Wrote tide/' new tide --client="$client" --server "$server"
            files=(Makefile "client.${extensions[$client]}" {server,tide_Solver_Impl}".${extensions[$server]}" tide.sidl)
            expect_equal "$(printf 'tide/%s\n' "${files[@]}" | sort)" "$(find tide -type f | sort)"
            MAKEFLAGS='' make -n -C tide SIDLC=sidlc >commands 2>&1
            expect_equal "sidlc --client=$client sidlc --server=$server" "$(grep -Eo '^sidlc [^ ]+' commands | xargs)"
            expect_match " client.${extensions[$client]} " commands
            expect_match " server.${extensions[$server]} " commands
        done
    done
}

# Python needs no build, so this pair runs. pkg-config knows no prmi, as after `pip install`.
new_writes_python() {
    exits 0 'Wrote ebb/' new ebb --client=python --server=python
    expect_equal 'Makefile client.py ebb.sidl server.py' "$(cd ebb && LC_ALL=C && echo *)"
    LD_PRELOAD=$top_builddir/tests/support/yield.so PKG_CONFIG_LIBDIR=$work MAKEFLAGS='' \
        timeout "$time_limit" make -s -C ebb run PYTHON="$PYTHON" </dev/null >run.out
    expect_match '^.client.py. rank 1: u.9. is now 18, and the sum is 90$' run.out

    exits 0 'Wrote flow/' new flow --server=python
    MAKEFLAGS='' make -n -C flow run SIDLC=sidlc PYTHON=python >commands 2>&1
    expect_equal 'sidlc --client=c' "$(grep -Eo '^sidlc [^ ]+' commands)"
    expect_match ' ./client : -n 3 python server.py$' commands
}

new_refuses_what_a_language_cannot_take() {
    exits 2 'takes c, cxx, fortran or python' new tide2 --server=cobol
    exits 2 'lacks its value' new tide2 --client
    exits 2 'reserved' new prmi
    exits 2 'package of a C\+\+ client' new time --client=cxx
    exits 2 'package of a C\+\+ server' new std --server=cxx
    if [[ $FC == no ]]; then
        exits 1 'without a Fortran compiler' new tide2 --client=fortran
    else
        exits 2 'package of a Fortran client' new MPI --client=fortran
        exits 2 'package of a Fortran client' new Client --client=fortran
        exits 2 'package of a Fortran server' new "$(printf 'a%.0s' {1..50})" --server=fortran
    fi
    if [[ $PYTHON == no ]]; then
        exits 1 'without Python' new tide2 --server=python
    else
        exits 2 'package of a Python server' new nonlocal --server=python
    fi
    test ! -e tide2 -a ! -e time -a ! -e MPI
    exits 0 'Wrote time/' new time
}

test_case help_has_an_example_for_each_command
test_case a_missing_name
test_case list_and_describe
test_case calls_with_scalars
test_case calls_with_arrays
test_case status_answers_while_a_method_runs
test_case completion_offers_names_and_methods
test_case stop_ends_the_loop
test_case a_dead_server
test_case traces_merge
test_case the_doctor
test_case serve_says_what_is_wrong
test_case new_overwrites_nothing
test_case new_writes_each_pair
[[ $PYTHON == no ]] || test_case new_writes_python
test_case new_refuses_what_a_language_cannot_take
