#!/bin/bash
# The heat pair under a real Slurm, in each way that the manual gives.
. "$(dirname "$0")/../support/slurm.sh"
ln -s "$top_builddir"/examples/heat/{solver,driver} .

# The driver compares each value with a serial solve.
expect_solved() {
    expect_match 'solver: rank 2 has rows 72 to 107' "$1"
    expect_match 'rank 1 is connected; its home is solver rank 1' "$1"
    expect_match 'equals the serial solve' "$1"
}

two_steps() {
    local step="srun --mpi=$slurm_mpi --exact --mem-per-cpu=200M"
    in_allocation -N 1 -n 5 --mem=1000M bash -ec "$step -n 3 ./solver & $step -n 2 ./driver; wait \$!" >steps.log 2>&1
    expect_solved steps.log
}

test_case two_steps
