// The sun warms columns of air from the equator to the pole, until each radiates as much as it gets. The
// first steps in time are too long, which the server notices.
//     prmi run -n 3 ./radiation : -n 2 ./planet
#include <cmath>
#include <cstdio>
#include <prmi.hxx>
#include <vector>

#include "greenhouse_Radiation.hxx"

constexpr int LEVELS = 5, COLUMNS = 9, STEPS = 400; // level 0 is the ground
constexpr double HEAT_CAPACITY = 30;                // of each level, in W days / (m^2 K)

static int latitude(int column)
{
    return 5 + 10 * column;
}

// What the ground absorbs, in W/m^2.
static double sunlight(int column)
{
    return 300 - 180 * std::pow(std::sin(latitude(column) * M_PI / 180), 2);
}

// Prints where this rank's columns end up, in steps of that many days.
static void settle(const greenhouse::Radiation &radiation, int first, int count, double days)
{
    std::vector<double> temperatures(static_cast<size_t>(LEVELS * count), 250), gains(temperatures.size());
    const auto temperature = prmi::view(temperatures, {LEVELS, count}, {0, first}); // with global indices
    const auto gain = prmi::view(gains, {LEVELS, count}, {0, first});
    const double warming = days / HEAT_CAPACITY;

    for (int step = 0; step < STEPS; step++) {
        auto future = radiation.radiate_send(temperature);
        for (int column = first; column < first + count; column++) // while the server computes
            temperature(0, column) += warming * sunlight(column);
        future.get(gain);
        for (size_t i = 0; i < gains.size(); i++)
            temperatures[i] += warming * gains[i];
    }
    for (int column = first; column < first + count; column++)
        std::printf("latitude %d: the ground has %.2f K\n", latitude(column), temperature(0, column));
}

int main()
try {
    const auto radiation = greenhouse::Radiation::_connectNamed("radiation");
    radiation.setEmissivity(0.3);

    int rank, ranks;
    MPI_Comm_rank(prmi::comm(), &rank);
    MPI_Comm_size(prmi::comm(), &ranks);
    const int first = COLUMNS * rank / ranks, count = COLUMNS * (rank + 1) / ranks - first;

    for (int days = 16; days > 0; days /= 4) {
        try {
            settle(radiation, first, count, days);
            return 0;
        } catch (const greenhouse::Unphysical &error) { // on every rank, whichever column it was
            if (rank == 0)
                std::printf("steps of %d days are too long: %s\n", days, error.getNote().c_str());
        }
    }
    return 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
