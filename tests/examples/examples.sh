#!/bin/bash
# The examples, run as their first lines say.
. "$(dirname "$0")/../support/lib.sh"
examples=$top_builddir/examples

# couple N SERVER M CLIENT: runs two jobs, with their output in server.log and client.log.
couple() {
    start server mpi_run -n "$1" "$examples/$2"
    mpi_run -n "$3" "$examples/$4" >client.log 2>&1
    finish server
}

heat() {
    couple 3 heat/solver 2 heat/driver
    expect_match 'solver: rank 2 has rows 72 to 107' server.log
    expect_match 'solver: the plate is loaded' server.log
    expect_match 'rank 1 is connected; its home is solver rank 1' client.log
    expect_match 'step 8 of 8' client.log
    expect_match 'equals the serial solve' client.log
    expect_equal 'P6 312 108 255' "$(head -n 1 heat.ppm)"
    expect_equal $((15 + 312 * 108 * 3)) "$(wc -c <heat.ppm)"
}

heat_in_one_launch() {
    mpi_run -n 1 "$examples/heat/solver" : -n 3 "$examples/heat/driver" >both.log
    expect_match 'equals the serial solve' both.log
}

hello() {
    local urls
    : >server.log
    start server mpi_run -n 3 "$examples/hello/server"
    wait_until grep -q '^URLs:' server.log
    read -ra urls < <(sed -n 's/^URLs://p' server.log)
    [[ ${urls[2]} == simhandle://* ]] || fail "not on Babel's protocol: ${urls[*]}"
    mpi_run -n 2 "$examples/hello/client" "${urls[@]}" >client.log 2>&1
    finish server
    expect_equal 2 "$(grep -c '^3 ranks said hello' client.log)"
    expect_equal 3 "$(grep -c '^Hello, world' server.log)"
}

matrix() {
    local i norm=0
    for ((i = 0; i < 100; i++)); do
        norm=$((norm + (100 * i + 4950) ** 2))
    done
    couple 3 matrix/server 2 matrix/client
    expect_equal 2 "$(grep -c "y . y = $norm, with 0 wrong" client.log)"
}

climate() {
    couple 1 climate/atmosphere 1 climate/ocean
    expect_match 'atmosphere [1-9][0-9]* = ([0-9]+); at the start \1$' client.log
    local serial
    serial=$(cat client.log)
    couple 3 climate/atmosphere 2 climate/ocean
    expect_equal "$serial" "$(cat client.log)"
}

sensitivity() {
    couple 3 sensitivity/solver 2 sensitivity/driver
    expect_equal 2 "$(grep -c '^derivative -[1-9].* agree$' client.log)"
}

mesh() {
    couple 3 mesh/structure 2 mesh/fluid
    expect_equal 2 "$(grep -c ': 325 nodes and 25 ghosts, 0 wrong' client.log)"
    couple 2 mesh/structure 5 mesh/fluid
    expect_equal 5 "$(grep -c ', 0 wrong' client.log)"
}

ensemble() {
    local name
    for name in a b c; do
        start $name timeout "$time_limit" "$examples/ensemble/solver"
    done
    timeout "$time_limit" "$examples/ensemble/sweep" 3 >client.log 2>&1
    for name in a b c; do
        finish $name
    done
    expect_match '72 of 72 runs' client.log
    expect_match '^best: 3[7-9] degrees, on 3 solvers' client.log
}

test_case mesh
test_case ensemble
test_case heat
test_case heat_in_one_launch
test_case hello
test_case matrix
test_case climate
test_case sensitivity
