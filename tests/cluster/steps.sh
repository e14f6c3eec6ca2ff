#!/bin/bash
# prmi run in a Slurm allocation: 2 nodes with 8 CPUs and 1000 MiB each, all of which a step would take by default.
. "$(dirname "$0")/../support/slurm.sh"
# shellcheck source=tests/tools/run_scenes.sh
. "$top_srcdir/tests/tools/run_scenes.sh"

no_step_is_left() {
    [[ ! $(squeue --noheader --steps) ]]
}

needs_are_refused() {
    run_exits 1 'the programs need 17 CPUs, and the allocation has 16' -n 9 true : -n 2 --cores 4 true
    run_exits 1 'the programs need 2048 MiB of memory, and the allocation has 2000' -n 3 --memory 512M true : --memory 512M true
    run_exits 1 'have room for 2 such ranks, not 3' -n 3 --cores 5 true
    run_exits 1 'have room for 0 such ranks, not 1' --memory 1G true
    run_exits 1 'the host node3, which is not in the allocation' --hosts node1,node3 -n 2 true
    run_exits 1 'true#2 needs 4 CPUs and 500 MiB on node2' -n 5 --hosts node2 true : -n 4 --hosts node2 true
    SLURM_JOB_ID=99 run_exits 1 'SLURM_JOB_ID is set, but .* Invalid job id' true
}

# Each rank waits for all others.
meet=(sh -c 'hostname; echo >>met; until [ $(wc -l <met) = $0 ]; do sleep 0.05; done')

# The small ranks, if they came first, would leave no room for the large ones.
steps_fill_the_allocation() {
    rm -f met
    prmi_run -n 3 "${meet[@]}" 6 : -n 2 --cores 6 --name large "${meet[@]}" 6 : --hosts node2 --name placed "${meet[@]}" 6 >fill.log 2>&1
    expect_equal '[large] node1 [large] node2 [placed] node2' "$(grep '^.[lp]' fill.log | sort | xargs)"
    rm met
    prmi_run -n 8 "${meet[@]}" 9 : --cores 8 "${meet[@]}" 9 >fill.log 2>&1
    rm met
    prmi_run -n 3 "${meet[@]}" 16 : -n 7 --memory 100M "${meet[@]}" 16 : -n 6 "${meet[@]}" 16 >fill.log 2>&1
}

a_step_does_not_wait_for_ever() {
    rm -f met
    start holder prmi_run -n 8 --hosts node1 "${meet[@]}" 9
    wait_until test -e met
    run_exits 1 'true failed: srun exited with status 1 before the program began; other steps may hold' --hosts node1 --launcher-option --immediate=1 true
    expect_match '^\[true\] .*nodes are busy' err
    expect_match ' --immediate=10 ' <(prmi_run --dry-run true)
    echo >>met
    finish holder
}

programs_couple_across_nodes() {
    prmi_run --hosts node2 "${heat_pair[@]:0:4}" --hosts node1,node2 "${heat_pair[@]:4}" >heat.log 2>&1
    expect_solved heat.log
}

# within_a_step OPTION...
within_a_step() {
    timeout "$time_limit" srun "$@" bash -c "((SLURM_PROCID)) || prmi run ${heat_pair[*]@Q}" \
        >nested.log 2>&1 </dev/null
    expect_solved nested.log
    # The outer step's options, such as --label, do not reach the inner ones.
    expect_match '\[driver\] driver: ' nested.log
}

# Such a launcher starts its daemons with srun.
with_the_launcher_of_mpi() {
    rm -f met
    (
        unset HYDRA_LAUNCHER HYDRA_RMK HYDRA_IFACE OMPI_MCA_plm OMPI_MCA_oob_tcp_if_include
        export SLURM_{JOB_,}NODELIST='node[1-2]' SLURM_{NNODES,JOB_NUM_NODES}=2 SLURM_TASKS_PER_NODE='1(x2)' SLURM_JOBID=$SLURM_JOB_ID
        PRMI_LAUNCHER=$MPIEXEC prmi_run -n 2 "${meet[@]}" 4 : -n 2 "${meet[@]}" 4 >daemons.log 2>&1
    )
    expect_equal 2 "$(grep -c ' node2$' daemons.log)"
}

# As when Slurm ends the step that they are in.
killed_together_with_srun() {
    begin -n 2 "${waiter[@]}" 'echo ready >&2'
    wait_until has_waiters 2
    wait_until grep -q ready err
    local all
    mapfile -t all < <(process_tree "$runner")
    kill -STOP "${all[@]}"
    kill -KILL "${all[@]}"
    wait_until nothing_is_left
}

# A step that says nothing of GPUs takes them all.
gpus_are_shared_or_dealt() {
    local both=(sh -c 'echo "($CUDA_VISIBLE_DEVICES)"; echo >>met; until [ $(wc -l <met) = 2 ]; do sleep 0.05; done')
    rm -f met
    in_allocation -N 1 -n 2 --gres=gpu:2 prmi run "${both[@]}" : "${both[@]}" >gpus.log 2>&1
    expect_equal 2 "$(grep -c '(0,1)$' gpus.log)"
    rm met
    in_allocation -N 1 -n 2 --gpus=2 prmi run "${both[@]}" : --launcher-option --gpus-per-task=1 "${both[@]}" >gpus.log 2>&1
    expect_equal '[sh#2] (0) [sh] ()' "$(grep '(' gpus.log | LC_ALL=C sort | xargs)"
}

# The last task of an array has the number of the whole array, by which Slurm shows all tasks.
an_array_task_has_its_own_allocation() {
    sbatch --quiet --array=1-2 -N 1 -n 2 --output=array.%a.log \
        --wrap='prmi run -n 3 true; echo >>tried; until [ $(wc -l <tried) = 2 ]; do sleep 0.05; done'
    wait_until eval '[[ ! $(squeue --noheader) ]]'
    expect_equal 2 "$(cat array.?.log | grep -c 'needs 3 CPUs, and the allocation has 2$')"
}

test_case gpus_are_shared_or_dealt
test_case an_array_task_has_its_own_allocation
in_allocation --no-shell -N 2 -n 16 --mem=1000M
SLURM_JOB_ID=$(squeue --noheader --states=RUNNING --format=%A)
export SLURM_JOB_ID
test_case needs_are_refused
test_case steps_fill_the_allocation
test_case a_step_does_not_wait_for_ever
test_case programs_couple_across_nodes
test_case with_the_launcher_of_mpi
test_case within_a_step --mpi="$slurm_mpi" -w node2 -N 1 -n 1 --exact --mem-per-cpu=10M --label
test_case within_a_step --mpi=none -N 2 -n 2
side_by_side words_and_settings_arrive lines_are_whole the_first_failure_ends_all the_lost_peer_is_blamed \
    a_crash_is_blamed_within_its_program
side_by_side 'a_signal_ends_all '{INT,KILL} 'stubborn_ranks_end '{TERM,KILL} a_closed_pipe_ends_all
side_by_side 'an_early_signal_leaves_nothing '{TERM,KILL} killed_together_with_srun
test_case wait_until no_step_is_left
