#!/bin/bash
# The heat pair under a real Slurm, in the three ways that docs/cluster.md prints.
. "$(dirname "$0")/../support/slurm.sh"
# shellcheck source=tests/tools/run_scenes.sh
. "$top_srcdir/tests/tools/run_scenes.sh"
ln -s "$top_builddir"/examples/heat/{solver,driver} .

awk '/^## / { is_slurm = $2 == "Slurm" } /^```/ { file = is_slurm && $0 == "```sh" ? "listing" ++count : ""; next }
    file { print >file }' "$top_srcdir/docs/cluster.md"
sed -i "s/--mpi=pmi2/--mpi=$slurm_mpi/" listing?

has_completed() {
    [[ ! $(squeue --noheader) ]]
}

prmi_run_in_a_batch_script() {
    expect_match '^prmi run ' listing1
    local job
    job=$(sbatch --parsable --output=batch.log listing1)
    wait_until has_completed
    expect_match 'ExitCode=0:0' <(scontrol show job "$job")
    expect_solved batch.log
}

# by_hand LISTING OPTION: a step would take all the memory of this allocation, unless it says otherwise.
by_hand() {
    expect_match "$2" "$1"
    in_allocation -N 2 -n 8 --mem=3000M bash -e "$1" >"$1.log" 2>&1
    expect_solved "$1.log"
}

# Slurm gives this job 7 CPUs of one node and 1 of the other, which is too few for a rank of the solver.
prmi_run_on_uneven_nodes() {
    in_allocation -N 2 -n 8 --mem-per-cpu=400M sh listing1 >uneven.log 2>&1
    expect_solved uneven.log
}

test_case prmi_run_in_a_batch_script
test_case prmi_run_on_uneven_nodes
test_case by_hand listing2 --exact
test_case by_hand listing3 --multi-prog
