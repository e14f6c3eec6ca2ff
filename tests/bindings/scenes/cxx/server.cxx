/* The C++ server: publishes the three objects, and serves one client. */
#include "common.hxx"

using namespace scenes;

static void set_parts(const stage::Grid &grid, int rank)
{
    const auto halo = ParallelArrayPart::_create();
    halo.setPartToBlock(0);
    halo.setHalo(0, 1, 1);
    halo.setPeriodic(0);
    prmi::set_part(grid, "smooth.h", halo);

    const auto list = ParallelArrayPart::_create();
    list.setPartToIndices(0, {5 - rank, rank, 0});
    list.setMask(0, {true, true, false});
    prmi::set_part(grid, "pick.k", list);

    const auto box = ParallelArrayPart::_create();
    box.addBox({2 * rank, 0}, {2 * rank, 1}, {1, 0});
    box.setBounds(0, 0, 5);
    box.setBounds(1, 0, 1);
    box.setFill(-1);
    prmi::set_part(grid, "patches.p", box);
}

void scenes_server()
{
    auto grid = stage::Grid::_create();
    set_parts(grid, scenes_rank());
    prmi::publish(stage::Values::_create(), "values");
    prmi::publish(stage::Theatre::_create(), "theatre");
    prmi::publish(grid, "grid");
    prmi::serve_clients(3);
    prmi::finalize();
    CHECK(Prop::alive() == 0);
}
