#!/bin/bash
# sidl.prmi.Job under a real Slurm, where the starter is itself a step. tests/bos/jobs/starter.c has the scenes.
. "$(dirname "$0")/../support/slurm.sh"
firm=$top_builddir/tests/bos/jobs/firm
step=(srun --mpi="$slurm_mpi" --exact --mem-per-cpu=100M --nodes=1 --nodelist=node1)
allocation=(--nodes=2 --ntasks-per-node=8 --mem=2000M)

placed() {
    in_allocation "${allocation[@]}" "${step[@]}" -n 2 "$firm" placed >placed.log 2>&1
    expect_match 'last words of \[node1]' placed.log
    expect_equal 2 "$(grep -c 'last words of \[node2]' placed.log)"
}

spread() {
    in_allocation "${allocation[@]}" env -u UCX_TLS -u OMPI_MCA_btl srun --mpi="$slurm_mpi" -n 2 --ntasks-per-node=1 "$firm" spread
}

has_no_steps() {
    [[ ! $(squeue --noheader --steps) ]]
}

# The allocation lives on, and so would the job's step.
doomed() {
    start doomed in_allocation "${allocation[@]}" bash -c '"$@"; until [ -e over ]; do sleep 0.05; done' - \
        "${step[@]}" -n 1 "$firm" doomed
    wait_until test -e idler
    wait_until grep -q 'its child' doomed.log
    expect_equal 2 "$(squeue --noheader --steps | wc -l)"
    # shellcheck disable=SC2046
    kill -KILL $(grep 'its child' doomed.log | tr -dc '0-9 ')
    wait_until has_no_steps
    touch over
    finish doomed
}

test_case placed
test_case spread
test_case doomed
