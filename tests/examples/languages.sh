#!/bin/bash
# The examples in Fortran and C++, run as their opening comments say and with other numbers of ranks.
. "$(dirname "$0")/lib.sh"
[[ $FC != no && $CXX != no ]] || skip "these examples need compilers for Fortran and C++"

# The model has fewer than ten marked lines, and no other line knows of prmi.
coupling_is_short() {
    local model=$top_srcdir/examples/weather/model.f90 marked
    marked=$(grep -c '! coupling$' "$model")
    ((marked < 10)) || fail "the coupling has $marked lines"
    sed -e '/! coupling$/d' -e 's/!.*//' "$model" >plain.f90
    ! grep -Ei 'prmi|sidl|analysis|use weather|bind *\(|iso_c_binding' plain.f90 || fail "those lines are not marked"
    ! grep -E ';|bind *\(|c_ptr|c_loc' <(grep '! coupling$' "$model") || fail "those lines are joined, or are glue"
}

# The model and its analysis in one piece, without MPI or prmi.
serial_weather() {
    awk 'function inflow(k, l) { return l < 1 || l > ny ? 0 : (mixing[i, j] + mixing[k, l]) / 2 * (t[k, l] - t[i, j]) }
    BEGIN {
        nx = 72; ny = 18
        for (j = 1; j <= ny; j++)
            for (i = 1; i <= nx; i++)
                total += t[i, j] = 300 - 2 * j + 10 * exp(-((i - 56) ^ 2 + (j - 9) ^ 2) / 30)
        for (hour = 0; hour < 48; hour++) {
            strongest = 0
            for (j = 1; hour % 6 == 0 && j <= ny; j++) {
                sum = 0
                for (i = 1; i <= nx; i++) sum += t[i, j]
                for (i = 1; i <= nx; i++) {
                    eddy = sqrt((t[i, j] - sum / nx) ^ 2)
                    mixing[i, j] = 0.05 * eddy / (eddy + 5)
                    if (eddy > strongest) strongest = eddy
                }
            }
            if (hour % 6 == 0) printf "hour %d: the strongest eddy has %.6f K\n", hour, strongest
            for (j = 1; j <= ny; j++)
                for (i = 1; i <= nx; i++) {
                    west = (i + nx - 2) % nx + 1
                    later[i, j] = t[i, j] + 2 * j * (ny + 1 - j) / ny ^ 2 * (t[west, j] - t[i, j]) + \
                        inflow(west, j) + inflow(i % nx + 1, j) + inflow(i, j - 1) + inflow(i, j + 1)
                }
            for (cell in later) t[cell] = later[cell]
        }
        for (hour = 0; hour <= 48; hour += 48) printf "hour %d: the mean is %.8f K\n", hour, total / (nx * ny)
    }'
}

# weather ANALYSIS MODEL: their numbers of ranks.
weather() {
    [[ -e serial ]] || serial_weather >serial
    couple "$1" weather/analysis "$2" weather/model
    cat server.log client.log | diff serial -
}

# Under n grey layers of emissivity e, the ground radiates 1 + n e / (2 - e) times the sunlight that it absorbs.
equilibrium() {
    awk 'BEGIN {
        for (latitude = 5; latitude < 90; latitude += 10) {
            glow = (300 - 180 * sin(latitude * atan2(1, 1) / 45) ^ 2) * (1 + 4 * 0.3 / 1.7)
            printf "latitude %d: the ground has %.2f K\n", latitude, (glow / 5.670374419e-8) ^ 0.25
        }
    }'
}

# greenhouse RADIATION PLANET: their numbers of ranks.
greenhouse() {
    couple "$1" greenhouse/radiation "$2" greenhouse/planet
    expect_match '^steps of 16 days are too long: .*a temperature is below absolute zero' client.log
    grep '^latitude' client.log | sort -n -k 2 | diff <(equilibrium) -
}

test_case greenhouse 3 2
test_case greenhouse 1 1
test_case greenhouse 2 4
test_case coupling_is_short
# The model needs MPI's Fortran modules.
if [[ $MPI_FCLIBS || -e $examples/weather/model ]]; then
    test_case weather 2 4
    test_case weather 1 1
    test_case weather 4 3
fi
