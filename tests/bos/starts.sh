#!/bin/bash
# Starts under nested launchers, and with settings that have reached only some ranks.
. "$(dirname "$0")/../support/lib.sh"
. "$top_srcdir/tests/bos/lib.sh"
member=$top_builddir/tests/bos/member

# expect_of_ranks PATTERN RANK...
expect_of_ranks() {
    local rank
    for rank in "${@:2}"; do
        expect_match "$1" "out.$rank"
    done
}

# among PATTERN VARIABLE=VALUE...: what a process says that finds a launcher's variables.
among() {
    timeout "$time_limit" env "${@:2}" "$member" out
    expect_of_ranks "$1" 0
}

# odd_rank WAY SETTING=VALUE PATTERN: rank 1 of one program's three has the setting, and all say the same.
odd_rank() {
    # shellcheck disable=SC2016
    mpi_run -n 3 sh -c '[ "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" != 1 ] || export "$0"; exec "$@"' "$2" "$member" out "$1"
    expect_of_ranks "$3" 0 1 2
}

one_program_wants_mpi() {
    mpi_run -n 2 "$member" out : -n 1 env PRMI_TRANSPORT=mpi "$member" out
    expect_of_ranks 'MismatchException.*PRMI_TRANSPORT is mpi on rank 2 of MPI_COMM_WORLD, but not on rank 0' 0 1 2
}

# The other program never touches MPI_COMM_WORLD.
one_communicator_wants_mpi() {
    mpi_run -n 1 "$member" out program : -n 2 env PRMI_TRANSPORT=mpi PRMI_CONNECT_SECONDS=0.2 "$member" out program
    expect_of_ranks '^0/1$' 0
    expect_of_ranks 'TimeOutException.*PRMI_TRANSPORT is mpi here, but not all 3 ranks' 1 2
}

a_bad_value_holds_up_no_other_program() {
    PRMI_TRANSPORT=mpi mpi_run -n 1 "$member" out : -n 1 env PRMI_MAX_DEPTH=0 "$member" out
    expect_of_ranks '^0/1$' 0
    expect_of_ranks "PRMI_MAX_DEPTH is '0'" 1
}

programs_may_differ() {
    mpi_run -n 1 env PRMI_TRANSPORT=tcp PRMI_ENCRYPT=always "$member" out : -n 2 "$member" out
    expect_equal '0/1 1/2 1/2' "$(cat out.* | xargs)"
}

step=(SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=8)
foreign=OMPI_COMM_WORLD_SIZE
[[ $MPI_NAME != openmpi ]] || foreign=PMI_SIZE
scene among "RankException.*started 4 ranks \($foreign\)" SLURM_STEP_NUM_TASKS=1 $foreign=4
scene among 'RankException.*srun started 8 ranks.*--mpi=' "${step[@]}"
scene among '^0/1$' "${step[@]}" SLURM_PTY_PORT=1
scene among '^0/1$' "${step[@]}" $foreign=1
scene odd_rank world PRMI_TRANSPORT=mpi 'MismatchException.*PRMI_TRANSPORT is auto on rank 0 of this cohort, but mpi on rank 1'
scene odd_rank context PRMI_ENCRYPT=always 'MismatchException.*PRMI_ENCRYPT is auto on rank 0 of this cohort, but always on rank 1'
scene with PRMI_TRANSPORT=tcp odd_rank default PRMI_TRANSPORT=tpc "PRMI_TRANSPORT is 'tpc'"
scene one_program_wants_mpi
scene one_communicator_wants_mpi
scene a_bad_value_holds_up_no_other_program
scene programs_may_differ
finish_scenes
