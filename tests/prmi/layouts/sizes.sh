#!/bin/bash
# All scenes, on every transport and for cohorts of several sizes. Each run draws other layouts.
. "$(dirname "$0")/lib.sh"
export SCENES_SEED=0

# anew NAME=VALUE... COMMAND...
anew() {
    SCENES_SEED=$((SCENES_SEED + 1))
    test_case with SCENES_SEED=$SCENES_SEED "$@"
}

anew pair 1 1 '*'
anew PRMI_TRANSPORT=shm PRMI_DIRECT_BYTES=1 PRMI_CHUNK_BYTES=1040 pair 3 2 '*'
anew PRMI_TRANSPORT=tcp pair 2 3 '*'
anew PRMI_TRANSPORT=mpi world 2 2 '*'
anew SCENES_SIMHANDLE=1 pair 2 1 '*'

# The ranks' windows fill at different calls, while some ranks wait in MPI and cannot plan.
anew PRMI_TRANSPORT=mpi PRMI_CHUNK_BYTES=1040 PRMI_WINDOW_BYTES=500 world 3 2 '*grow*' '*_change_*'

# Callee ranks that are no neighbours in their tree dial each other.
export PRMI_FAN_OUT=2 SCENES_TRIALS=30
some=('random*' 'routed_records_reach*' '*questions*' '*bits*')
anew PRMI_TRANSPORT=shm pair 4 7 "${some[@]}"
anew PRMI_TRANSPORT=tcp pair 1 5 "${some[@]}" 'weights*'
anew PRMI_TRANSPORT=mpi world 2 5 "${some[@]}" '*barriers'
anew SCENES_SIMHANDLE=1 pair 2 5 "${some[@]}"

anew pair 10 10 '*most_ranks*'
test_case the_bits_never_change
