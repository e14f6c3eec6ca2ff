#!/bin/bash
# prmi doctor in an allocation, and with names or a launcher that do not work.
. "$(dirname "$0")/../support/slurm.sh"

in_an_allocation() {
    mkdir empty
    (cd empty && PRMI_NAMES=.prmi PRMI_TRACE=traces in_allocation -n 2 prmi doctor) >doctor.log
    local check
    for check in names shm tcp tls ucx launcher mpi-link call; do
        expect_match "^ok +$check " doctor.log
    done
    expect_match 'launch task StepId=1\.2' node1.log
    expect_equal '' "$(ls -A empty)"
}

with_a_names_server() {
    start names prmi names --url url
    wait_until test -s url
    export PRMI_NAMES
    PRMI_NAMES=$(cat url)
    PRMI_LAUNCHER=/bin/false expect_failure '^ok +names +prmi://' prmi doctor
    expect_match '^FAIL launcher .*PRMI_LAUNCHER' failure.out
    expect_equal '' "$(prmi ls --json | tr -d '[] \n')"
    kill_job names
    PRMI_LAUNCHER=/bin/false PRMI_CONNECT_SECONDS=1 expect_failure '^FAIL names .*prmi names' prmi doctor
}

test_case in_an_allocation
test_case with_a_names_server
