"""The Python server: publishes the three objects, and serves one client."""

import prmi
from stage_classes import Grid, Prop, Theatre, Values


def serve():
    rank, grid = prmi.rank(), Grid()
    prmi.set_part(grid, "smooth.h", prmi.Part("block", halo=1, periodic=True))
    prmi.set_part(grid, "pick.k", prmi.Part([5 - rank, rank, 0], mask=[True, True, False]))
    box = (2 * rank, 0), (2 * rank, 1), (1, 0)
    prmi.set_part(grid, "patches.p", prmi.Part.boxes([box], shape=(6, 2), fill=-1))
    prmi.publish(Values(), "values")
    prmi.publish(Theatre(), "theatre")
    prmi.publish(grid, "grid")
    prmi.serve(clients=3)
    prmi.finalize()
    assert Prop.alive() == 0
