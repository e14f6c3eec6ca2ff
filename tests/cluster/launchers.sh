#!/bin/bash
# How prmi run ends its programs, in the cases that take seconds, under the launchers of both MPIs.
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/tools/run_scenes.sh
. "$top_srcdir/tests/tools/run_scenes.sh"

with() {
    PRMI_LAUNCHER=mpiexec.$1 MPI_NAME=$1 "${@:2}"
}

slow=('stubborn_ranks_end TERM' 'stubborn_ranks_end KILL' a_reader_that_sleeps_does_not_hold_up_the_end a_daemon_is_not_left
    nohup_is_heeded a_late_cause_is_blamed)
quick=(words_and_settings_arrive lines_are_whole the_first_failure_ends_all 'a_signal_ends_all '{INT,KILL} a_closed_pipe_ends_all)
other=openmpi
[[ $MPI_NAME != openmpi ]] || other=mpich
hash "mpiexec.$other" || skip "it needs mpiexec.$other too"

side_by_side the_lost_peer_is_blamed 'an_early_signal_leaves_nothing '{TERM,KILL} \
    "${slow[@]}" "${slow[@]/#/with $other }" "${quick[@]/#/with $other }"
