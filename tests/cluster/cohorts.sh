#!/bin/bash
# Which ranks form a cohort under a real srun, and which launches are refused.
. "$(dirname "$0")/../support/slurm.sh"
ln -s "$top_builddir/tests/bos/member" .
cp member other
srun=(srun --quiet "--mpi=$slurm_mpi")
# srun runs on node1, so tasks there can see it, and tasks on node2 cannot.
near=(--nodelist=node1 --nodes=1)
far=(--nodelist=node2 --nodes=1)

# expect_cohorts 'FIRST-RANK/SIZE...' COMMAND...
expect_cohorts() {
    rm -f out.*
    timeout --verbose --foreground --kill-after=5 "$time_limit" "${@:2}" </dev/null
    expect_equal "$1" "$(cat out.* | xargs)"
}

each_line_is_a_cohort() {
    mkdir 'my files'
    cat >'my files/lines' <<'END'
# 0-7 ./other out

0,2 ./member out task=%t \
7 more arguments
  1 ./member out
3-4,6 ./member out
* ./member out offset=%o
END
    echo '0-7 is the input' >input
    expect_cohorts '0/2 1/1 0/2 3/3 3/3 5/2 3/3 5/2' "${srun[@]}" --multi --input input -N 2 -n 8 "$work/my files/lines" extra
}

# shellcheck disable=SC2016
a_wrapper_makes_no_cohorts() {
    expect_cohorts '0/2 0/2' "${srun[@]}" "${near[@]}" -n 2 sh -c '[ "$SLURM_PROCID" = 0 ] && exec ./other out; exec ./member out'
    expect_cohorts '0/2 0/2' "${srun[@]}" "${far[@]}" -n 2 sh -c 'exec ./member out "$(echo "$SLURM_PROCID" | tr 01 ab)"'
}

# srun takes --mu for --multi-prog, and the table has the form of its file.
the_programs_own_option_makes_no_cohorts() {
    printf '%s\n' '0 0.25' '1 0.5' >table
    expect_cohorts '0/2 0/2' "${srun[@]}" "${near[@]}" -n 2 ./member out --mu 0.3 table
}

far_from_srun_programs_tell() {
    printf '%s\n' '0,2 ./member out %t' '1 ./other out' >lines
    expect_cohorts '0/2 1/1 0/2' "${srun[@]}" "${far[@]}" -n 3 --multi-prog lines
}

scripts_are_programs() {
    cat >a.py <<'END'
import os
import pathlib
import prmi
pathlib.Path("out." + os.environ["SLURM_PROCID"]).write_text(f"{prmi.rank()}:{prmi.size()}\n")
END
    cp a.py b.py
    printf '%s\n' "0-1 $PYTHON -X utf8 a.py %t" "2 $PYTHON -X utf8 b.py" >lines
    expect_cohorts '0:2 1:2 0:1' "${srun[@]}" "$@" -n 3 --multi-prog lines
}

# Only the backfill scheduler starts heterogeneous jobs. This restarts the controller, and so comes first.
each_component_is_a_cohort() {
    sed -i 's/^SchedulerParameters=/&bf_interval=1,/' "$SLURM_CONF"
    kill_job slurmctld
    start slurmctld slurmctld -D -c
    wait_until grep -qs 'Running as primary' slurmctld.log
    scontrol reconfigure
    wait_until nodes_are_idle
    expect_cohorts '0/1 1/2 1/2' "${srun[@]}" "${near[@]}" -n 1 ./member out : "${far[@]}" -n 2 ./member out
}

expect_refusal() {
    expect_match 'RankException.*srun started 2 ranks.*--mpi=' out.0
    rm out.0
}

the_wrong_mpi_option() {
    timeout "$time_limit" srun --quiet --mpi=none -n 2 ./member out </dev/null
    expect_refusal
}

an_interactive_step() {
    cat >session <<'END'
[ "$SLURM_PROCID" = 0 ] || exit 0
./member alone
srun --overlap --mpi=none -n 2 sh -c '[ "$SLURM_PROCID" != 0 ] || ./member out; exit'
END
    timeout "$time_limit" script -qec 'srun --mpi=none -n 4 --pty sh session' /dev/null </dev/null
    expect_match '^0/1$' alone.0
    expect_refusal
}

test_case each_component_is_a_cohort
test_case each_line_is_a_cohort
test_case a_wrapper_makes_no_cohorts
test_case the_programs_own_option_makes_no_cohorts
test_case far_from_srun_programs_tell
if [[ $PYTHON != no ]]; then
    test_case scripts_are_programs "${near[@]}"
    test_case scripts_are_programs "${far[@]}"
fi
# Open MPI itself aborts in a step that has no PMIx.
if [[ $MPI_NAME != openmpi ]]; then
    test_case the_wrong_mpi_option
    test_case an_interactive_step
fi
