// It serves one run of the model, and ends; weather_Analysis_Impl.cxx has its work.
#include <cstdio>
#include <prmi.hxx>

#include "weather_Analysis.hxx"

int main()
try {
    prmi::publish(weather::Analysis::_create(), "analysis");
    prmi::serve_clients(1);
    prmi::finalize();
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
