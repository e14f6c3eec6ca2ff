#!/bin/bash
# The examples with Python, run as their opening comments say.
. "$(dirname "$0")/lib.sh"
sources=$top_srcdir/examples
[[ $PYTHON != no ]] || skip "prmi was configured without Python"

# The model in one piece, with Newton's method in place of the network.
serial_rain() {
    awk 'function saturation(t) { return 3.8 * exp(17.27 * (t - 273.15) / (t - 35.85)) }
    BEGIN {
        for (i = 1; i <= 600; i++) {
            t[i] = 288 + 15 * i / 600
            vapour[i] = (0.9 - 0.75 * i / 600) * saturation(t[i])
        }
        for (step = 1; step <= 25; step++) {
            clouds = 0
            for (i = 1; i <= 600; i++) {
                if (vapour[i] <= saturation(--t[i])) continue
                clouds++
                for (round = 0; round < 6; round++) {
                    most = saturation(t[i])
                    water = (vapour[i] - most) / (1 + 2.5 * most * 17.27 * 237.3 / (t[i] - 35.85) ^ 2)
                    vapour[i] -= water; t[i] += 2.5 * water; rain += water
                }
            }
            if (step % 5 == 0) print clouds, rain
        }
    }'
}

# surrogate NETWORK MODEL: their numbers of ranks.
surrogate() {
    run_pair -n "$1" "$PYTHON" "$sources/surrogate/network.py" : -n "$2" "$examples/surrogate/model"
    serial_rain | paste - client.log | tee beside.log |
        awk '$1 == $5 && ($7 / $2 - 1) ^ 2 < 1e-4 ^ 2 { right++ } END { exit right != 5 || NR != 5 }' ||
        fail "the clouds differ from the exact ones, or the rain by more than 0.01%"
}

has_more_steps_than() {
    (($(grep -c ' step ' driver.log) > $1))
}

viewer() {
    local -x PRMI_NAMES=.prmi
    : >driver.log
    start solver prmi_run -n 3 "$examples/heat/solver" 2
    start driver prmi_run -n 2 "$examples/heat/driver" 3000
    wait_until has_more_steps_than 0
    MPLCONFIGDIR=$work timeout "$time_limit" "$PYTHON" "$sources/viewer/viewer.py" >viewer.log 2>&1
    expect_equal PNG "$(head -c 4 viewer.png | tail -c 3)"
    # The letters are 48 of 234 squares, at 100 degrees, and little heat has reached the edges yet.
    awk '/ 108 by 312 cells/ { right = $8 + 0 > 15 && $8 + 0 <= 20.513 && $10 > 20 && $10 <= 100 } END { exit !right }' \
        viewer.log || fail "those are not the plate's temperatures"
    # The run goes on, and the solver has counted the viewer as one of its two clients.
    wait_until has_more_steps_than $(($(grep -c ' step ' driver.log) + 1))
    kill_job driver
    finish solver
}

# Both solvers give the driver in C the same digits: one by its own twin, and one by JAX's.
sensitivity_with_jax_solver() {
    run_pair -n 1 "$examples/sensitivity/solver" : -n 2 "$examples/sensitivity/driver"
    mv client.log by_hand.log
    run_pair -n 3 "$PYTHON_WITH_JAX" "$sources/sensitivity/solver.py" : -n 2 "$examples/sensitivity/driver"
    mv client.log by_jax.log
    expect_equal 2 "$(grep -c '^derivative -[1-9].* agree$' by_jax.log)"
    expect_equal "$(cut -d , -f 1 by_hand.log)" "$(cut -d , -f 1 by_jax.log)"
}

sensitivity_with_jax_driver() {
    run_pair -n 3 "$examples/sensitivity/solver" : -n 2 "$PYTHON_WITH_JAX" "$sources/sensitivity/driver.py"
    expect_equal 2 "$(grep -c '^derivative -[1-9].* agree$' client.log)"
}

if [[ -e $examples/surrogate/model ]]; then
    test_case surrogate 2 3
    test_case surrogate 3 1
else
    echo "case skipped: surrogate needs a Fortran compiler and MPI's Fortran modules"
fi
if "$PYTHON" -c 'import importlib.util as u; exit(not u.find_spec("matplotlib"))'; then
    test_case viewer
else
    echo "case skipped: viewer needs Matplotlib"
fi
if [[ $PYTHON_WITH_JAX != no ]]; then
    test_case sensitivity_with_jax_driver
else
    echo "case skipped: sensitivity's driver needs JAX"
fi
if [[ $PYTHON_WITH_JAX != no && $PYTHON_WITH_JAX == "$PYTHON_WITH_MPI4PY" ]]; then
    test_case sensitivity_with_jax_solver
else
    echo "case skipped: sensitivity's solver needs JAX, and mpi4py for $MPI_NAME"
fi
