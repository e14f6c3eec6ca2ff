#!/bin/bash
# The examples, run as their opening comments say.
. "$(dirname "$0")/lib.sh"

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
    start server prmi_run -n 3 "$examples/hello/server"
    wait_until grep -q '^.server. URLs:' server.log
    read -ra urls < <(sed -n 's/^.server. URLs://p' server.log)
    [[ ${urls[2]} == simhandle://* ]] || fail "not on Babel's protocol: ${urls[*]}"
    prmi_run -n 2 "$examples/hello/client" "${urls[@]}" >client.log 2>&1
    finish server
    expect_equal 2 "$(grep -c '^.client. 3 ranks said hello' client.log)"
    expect_equal 3 "$(grep -c '^.server. Hello, world' server.log)"
}

matrix() {
    local i norm=0
    for ((i = 0; i < 100; i++)); do
        norm=$((norm + (100 * i + 4950) ** 2))
    done
    couple 3 matrix/server 2 matrix/client
    expect_equal 2 "$(grep -c "y . y = $norm, with 0 wrong" client.log)"
}

# climate ATMOSPHERE OCEAN: their numbers of ranks. The first run gives the bits that the others must have.
climate() {
    couple "$1" climate/atmosphere "$2" climate/ocean
    expect_match '^ocean: 10 of 12 blocks have sea$' client.log
    awk '/ day 0:/ { before += $5; gain[$1] -= $5 }
         / day 30:/ { after += $5; gain[$1] += $5 }
         END { exit !(gain["atmosphere,"] > 1e22 && (after / before - 1) ^ 2 < 1e-13 ^ 2) }' server.log client.log ||
        fail "no heat has moved, or it is not conserved"
    sed -n 's/heat .* J, //p' server.log client.log >bits
    expect_equal 4 "$(grep -Ec 'checksum [0-9a-f]{16}$' bits)"
    [[ -e first_bits ]] || cp bits first_bits
    diff first_bits bits
}

# The same model in one piece, without prmi.
serial_particles() {
    awk 'BEGIN {
        for (step = 1; step <= 32; step++) {
            for (n = 0; step <= 20 && n < step * 17 % 40; n++) {
                place[++made] = (step + n * 7) % 20; height[made] = 1 + n % 11; mass[made] = 1 + n % 5
            }
            for (i = 1; i <= made; i++)
                if (height[i]) dust[int(place[i])] += mass[i]
            aloft = moment = 0
            for (i = 1; i <= made; i++) {
                if (!height[i]) continue
                place[i] = (place[i] + height[i] / (1 + dust[int(place[i])] / 300)) % 60
                if (--height[i]) aloft++
                else moment += mass[i] * int(place[i])
            }
            printf "step %d: %d grains aloft; those that landed have the moment %d\n", step, aloft, moment
        }
    }'
}

# particles AIR DUST: their numbers of ranks.
particles() {
    couple "$1" particles/air "$2" particles/dust
    serial_particles | diff - client.log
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
    timeout "$time_limit" "$examples/ensemble/sweep" 3 "$examples/ensemble/solver" >client.log 2>&1
    expect_match '72 of 72 runs' client.log
    expect_match '^best: 3[7-9] degrees, on 3 solvers' client.log
}

test_case mesh
test_case ensemble
test_case heat
test_case heat_in_one_launch
test_case hello
test_case matrix
test_case climate 1 1
test_case climate 2 3
test_case climate 4 2
test_case climate 3 11
test_case climate 11 1
test_case particles 1 1
test_case particles 3 2
test_case particles 1 4
test_case particles 7 1
test_case particles 4 5
test_case sensitivity
