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
    in_allocation "${allocation[@]}" env -u UCX_TLS srun --mpi="$slurm_mpi" -n 2 --ntasks-per-node=1 "$firm" spread
}

# distant RANKS: without Slurm, and with a launcher that reaches node2 as ssh would.
distant() {
    cat >launcher <<END
#!/bin/sh
exec nsenter --net=/run/netns/node2 unshare --uts sh -c 'hostname node2 && exec "\$@"' - $MPIEXEC "\$@"
END
    chmod +x launcher
    PRMI_LAUNCHER=./launcher mpi_run -n "$1" "$firm" distant
}

has_no_steps() {
    [[ ! $(squeue --noheader --steps) ]]
}

# doomed COMMAND: kills what that prints for the starter. The allocation lives on, and so would the job's step.
doomed() {
    local starter child
    rm -f idler over doomed.log
    start doomed in_allocation "${allocation[@]}" bash -c '"$@"; until [ -e over ]; do sleep 0.05; done' - \
        "${step[@]}" -n 1 "$firm" doomed
    wait_until test -e idler
    wait_until grep -qs 'its child' doomed.log
    expect_equal 2 "$(squeue --noheader --steps | wc -l)"
    read -r starter child < <(grep 'its child' doomed.log | tr -dc '0-9 \n')
    # shellcheck disable=SC2046
    kill -KILL $("$1" "$starter" | tac) "$child"
    wait_until has_no_steps
    touch over
    finish doomed
}

test_case placed
test_case spread
test_case doomed echo
# As where Slurm keeps a step in a cgroup: prmi run and its srun die too.
test_case doomed process_tree
test_case distant 1
test_case distant 2
