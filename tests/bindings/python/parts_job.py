"""The programs of test_parts.py: `serve` on three ranks, and `play` on two.

The client prints the name of each case that has passed on a rank.
"""

import importlib.util
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import prmi
from numpy.testing import assert_allclose, assert_array_equal
from prmi import Part, Weights

SAMPLES = Path(__file__).parents[2] / "prmi/weights/samples"
METHODS = """
    /** Returns the whole of u. */
    collective array<double,{n}> gather{n}(in parallel[{stars}] array<double,{n}> u);
    /** Sets u to the whole. */
    collective void scatter{n}(in array<double,{n}> whole, out parallel array<double,{n}> u);
    /** Checks that w is the share of the whole that `shuffle` has given this rank, and sets v to that too. */
    collective void echo{n}(in array<double,{n}> whole, in parallel array<double,{n}> w,
                            out parallel array<double,{n}> v);
"""
SIDL = f"""package parts version 1.0 {{ class Probe {{
    {"".join(METHODS.format(n=n, stars=", ".join("*" * n)) for n in (1, 2, 3))}
    /** Sets random parts for w and v. */
    collective void shuffle(in int seed);
    /** Twice x. */
    collective void twice(in parallel[ragged, *] array<double,2> x,
                          out parallel[like x, *] array<double,2> y);
}} }}"""


def say(line):
    """In one piece, since the ranks share their output."""
    os.write(sys.stdout.fileno(), f"{line}\n".encode())


def numbered(*shape):
    return 1.0 + np.arange(np.prod(shape)).reshape(shape)


@dataclass
class Axis:
    """One dimension of one rank's part: what to tell Part, and the oracle of what that means."""

    rule: object
    owned: list
    halo: tuple = (0, 0)
    periodic: bool = False
    ghosts: list | None = None

    def indices(self, every):
        """The global index at each position. Those outside `every` take no part."""
        below, above = self.halo
        held = (
            list(range(self.owned[0] - below, self.owned[-1] + above + 1)) if any(self.halo) else self.owned
        )
        if self.periodic:
            held = [every[(index - every.start) % len(every)] for index in held]
        return np.array([*held, *(self.ghosts or [])], np.int64)

    def is_sent(self):
        return np.repeat(
            [False, True, False], [self.halo[0], len(self.owned), self.halo[1] + len(self.ghosts or [])]
        )


def divided_axis(random, every, rank, size):
    block, run = -(-len(every) // size), int(random.integers(1, 4))
    cuts = [0, *sorted(random.integers(0, len(every) + 1, size - 1).tolist()), len(every)]
    mine = slice(cuts[rank], cuts[rank + 1])
    shuffled = random.permutation(every)[mine]
    axis = [
        Axis("block", every[rank * block : (rank + 1) * block]),
        Axis("cyclic", every[rank::size]),
        Axis(f"cyclic({run})", [index for k, index in enumerate(every) if k // run % size == rank]),
        Axis(len(every[mine]), every[mine]),
        Axis(every[mine], every[mine]),
        Axis(every[::-1][mine], every[::-1][mine]),
        Axis(every[::-1][rank::size], every[::-1][rank::size]),
        Axis(shuffled, shuffled.tolist()),
    ][random.choice(8, p=[0.3] + [0.1] * 7)]
    if isinstance(axis.rule, str) and axis.rule == "block":
        axis.halo, axis.periodic = (tuple(random.integers(0, 3, 2).tolist()), bool(random.integers(2)))
    elif random.integers(2):
        axis.ghosts = random.choice(every, 2).tolist()
    return axis


def whole_axis(random, every):
    rule = ["*", every, every[::-1], random.permutation(every).tolist()][random.integers(4)]
    return Axis(rule, every if isinstance(rule, str) else rule)


class Layout:
    """A random global array, and this rank's random part of it. The two sides differ only in their parts."""

    def __init__(self, seed, side):
        random = np.random.default_rng(seed)
        self.shape = tuple(random.integers(5, 10, 1 + seed % 3).tolist())
        self.origin = tuple(random.integers(-3, 4, len(self.shape)).tolist())
        self.ranges = [range(first, first + n) for first, n in zip(self.origin, self.shape, strict=True)]
        random = np.random.default_rng([seed, side])
        divided = random.integers(len(self.shape))
        self.axes = [
            divided_axis(random, every, prmi.rank(), prmi.size())
            if dim == divided
            else whole_axis(random, every)
            for dim, every in enumerate(self.ranges)
        ]
        self.indices = [axis.indices(every) for axis, every in zip(self.axes, self.ranges, strict=True)]

    def part(self):
        keywords = {
            name: [getattr(axis, name) for axis in self.axes] for name in ("halo", "periodic", "ghosts")
        }
        return Part(*(axis.rule for axis in self.axes), shape=self.shape, origin=self.origin, **keywords)

    def received(self, whole):
        """A halo outside the bounds stays zero."""
        share = np.zeros([len(each) for each in self.indices])
        for position in np.ndindex(share.shape):
            index = [each[at] for each, at in zip(self.indices, position, strict=True)]
            if all(i in every for i, every in zip(index, self.ranges, strict=True)):
                share[position] = whole[tuple(np.subtract(index, self.origin))]
        return share

    def sent(self, whole):
        """Halos and ghosts have what must not arrive."""
        share = self.received(whole)
        for dim, axis in enumerate(self.axes):
            share.swapaxes(0, dim)[~axis.is_sent()] = -99
        return share


def serve():
    class Probe(prmi.load(text=SIDL).parts.Probe):
        def gather(self, u):
            return prmi.at(u, prmi.lower(u))

        def scatter(self, whole):
            origin = prmi.lower(whole)
            u = (
                prmi.new_array("u", whole.shape, origin=origin)
                if any(origin)
                else prmi.new_array("u", whole.shape)
            )
            part = prmi.part("u")
            assert (part.shape, part.origin, part.local_shape) == (whole.shape, origin, u.shape)
            assert not u.any()
            u[:] = whole[np.ix_(*(part.indices(dim) - first for dim, first in enumerate(origin)))]
            return u

        def shuffle(self, seed):
            self.layout = Layout(seed, side=1)
            for name in "w", "v":
                prmi.set_part(self, f"echo{len(self.layout.shape)}.{name}", self.layout.part())

        def echo(self, whole, w):
            layout, part = self.layout, prmi.part("w")
            assert_array_equal(w, layout.received(whole), strict=True)
            assert isinstance(part, Part)
            assert (part.shape, part.origin, part.local_shape) == (layout.shape, layout.origin, w.shape)
            for dim, indices in enumerate(layout.indices):
                assert_array_equal(part.indices(dim), indices, strict=True)
            v = prmi.new_array("v", layout.shape, layout.origin)
            v[:] = layout.sent(whole)
            return v

        def twice(self, x):
            return np.multiply(x, 2, out=prmi.new_array("y", x.shape))

        gather1 = gather2 = gather3 = gather
        scatter1 = scatter2 = scatter3 = scatter
        echo1 = echo2 = echo3 = echo

    prmi.publish(Probe(), "probe")
    prmi.serve(clients=1)


class Client:
    def __init__(self, probe):
        self.probe, self.rank = probe, prmi.rank()

    def gather(self, part, share):
        """What the server gets when this rank gives that share."""
        prmi.set_part(self.probe, "u", part)
        return getattr(self.probe, f"gather{np.ndim(share)}")(share)

    def scatter(self, part, whole, origin=0, **keywords):
        """What this rank gets of the whole."""
        prmi.set_part(self.probe, "u", part)
        placed = prmi.at(whole, (origin,) * whole.ndim)
        return getattr(self.probe, f"scatter{whole.ndim}")(placed, **keywords)

    def refused(self, part, share):
        try:
            self.gather(part, share)
        except prmi.LayoutException as error:
            return str(error)
        raise AssertionError("the call has not raised")

    def mine(self, whole, dim=0):
        return np.array_split(whole, 2, dim)[self.rank]

    def case_random_parts(self):
        for seed in range(60):
            say(f"seed {seed}")
            layout = Layout(seed, side=0)
            whole = numbered(*layout.shape)
            self.probe.shuffle(seed)
            for name in "w", "v":
                prmi.set_part(self.probe, name, layout.part())
            back = getattr(self.probe, f"echo{whole.ndim}")(whole, layout.sent(whole))
            assert_array_equal(back, layout.received(whole), strict=True)

    def case_a_dimension_that_is_not_said(self):
        whole = numbered(3, 4)
        assert_array_equal(self.scatter(Part(None, "block"), whole), self.mine(whole, 1))

    def case_no_part(self):
        whole = numbered(4)
        assert_array_equal(self.scatter(Part("block"), whole), self.mine(whole))
        assert_array_equal(self.scatter(None, whole), whole)

    def case_ragged(self):
        assert self.gather(Part("ragged"), [[1.0, 2, 3], [4]][self.rank]).tolist() == [1, 2, 3, 4]

    def case_empty_dimensions(self):
        whole = numbered(3)
        for nothing in (range(0), range(5, 2), range(2, 5, -1), [], np.empty(0, np.uint8), 0):
            everything = 3 if isinstance(nothing, int) else range(3)
            share = self.scatter(Part(nothing if self.rank else everything), whole)
            assert_array_equal(share, [] if self.rank else whole, strict=True)

    def case_numpy_numbers(self):
        whole = numbered(3, 2)
        part = Part(np.int32(1 + self.rank), np.array([1, 0], np.uint8), shape=np.array([3, 2]))
        assert_array_equal(self.scatter(part, whole), (whole[1:] if self.rank else whole[:1])[:, ::-1])

    def case_shape_and_origin(self):
        whole = numbered(4, 3)
        for origin, lower in (None, (0, 0)), (1, (1, 1)), ((-2, 7), (-2, 7)):
            found = self.gather(Part("block", "*", shape=(4, 3), origin=origin), self.mine(whole))
            assert_array_equal(found, whole)
            assert prmi.lower(found) == lower
        assert_array_equal(self.gather(Part("block", "*", shape=(4, None)), self.mine(whole)), whole)

    def case_grid(self):
        whole = numbered(4, 6)
        assert_array_equal(self.scatter(Part("block", "block"), whole), self.mine(whole))
        assert_array_equal(self.scatter(Part("block", "block", grid=(1, None)), whole), self.mine(whole, 1))

    def case_one_halo_for_the_divided_dimensions(self):
        whole = numbered(3, 4)
        wrapped = whole[:, [1, 2, 3, 0] if self.rank else [3, 0, 1, 2]]
        for other in "*", None:
            assert_array_equal(self.scatter(Part(other, "block", halo=1, periodic=True), whole, 5), wrapped)

    def case_combine(self):
        share = [[1.0, 5], [3.0, 2]][self.rank]
        for how, wanted in {"first": [1, 5], "sum": [4, 7], "min": [1, 2], "max": [3, 5]}.items():
            assert self.gather(Part(range(2), combine=how), share).tolist() == wanted
        assert "both offer" in self.refused(Part(range(2)), share)

    def case_fill_and_gaps(self):
        held, share = [2 * self.rank], [1.0 + self.rank]
        assert self.gather(Part(held, shape=4, fill=-1), share).tolist() == [1, -1, 2, -1]
        assert self.gather(Part(held, shape=4, fill=0), share).tolist() == [1, 0, 2, 0]
        assert self.gather(Part(held, shape=4, gaps=True), share).tolist() == [1, 0, 2, 0]
        assert "(1)" in self.refused(Part(held, shape=4), share)

    def case_mask(self):
        whole = numbered(4, 2, 2)
        for dims, mask, spread in (
            (None, np.array([True, False]), (2, 1, 1)),
            (2, np.array([True, False]), (1, 1, 2)),
            (None, np.array([[True, False], [True, True]]), (2, 2, 1)),
            ((1, 2), np.array([[True, False], [True, True]]), (1, 2, 2)),
        ):
            found = self.scatter(Part("block", "*", "*", mask=mask, mask_dims=dims), whole)
            assert_array_equal(found, self.mine(whole) * mask.reshape(spread))

    def case_boxes(self):
        """Rank 0 has two boxes, with padding between them, and rank 1 none."""
        boxes = [] if self.rank else [((1, 1), (2, 1), (0, 0)), (np.array([1, 3]), [2, 3], (0, 2))]
        part = Part.boxes(boxes, shape=(2, 3), origin=1, fill=-1)
        share = np.empty((0, 0)) if self.rank else np.array([[1.0, -99, 2], [3, -99, 4]])
        assert self.gather(part, share).tolist() == [[1, -1, 2], [3, -1, 4]]
        assert self.rank or part.local_shape == (2, 3)

    def case_flat_cells(self):
        whole, cells = numbered(4, 2), [[3, -1, 0], [1, 1, 2]][self.rank]
        wanted = np.where(np.less(cells, 0)[:, np.newaxis], 0, whole[cells])
        assert_array_equal(self.scatter(Part.cells(cells), whole), wanted)
        assert_array_equal(self.scatter(Part.cells(cells, dims=1), whole.T), wanted.T)

    def case_cells_in_either_order(self):
        whole = numbered(2, 3, 4)
        cells = np.array([[1, 5, -1], [11, 2 + self.rank, 7]], np.int32)
        given = cells.copy()
        for order in "C", "F":
            wanted = np.where(cells < 0, 0, [level.ravel(order)[cells] for level in whole])
            assert_array_equal(
                self.scatter(Part.cells(cells, order=order, shape=(3, 4)), whole[0]), wanted[0]
            )
            part = Part.cells(cells, order=order, dims=(1, 2), shape=(2, 3, 4))
            assert_array_equal(self.scatter(part, whole), wanted)
        assert_array_equal(cells, given)

    def case_links(self):
        """The shapes say how many dimensions the weights cover. The last one passes through."""
        whole = numbered(2, 3, 2)
        weights = Weights.fromLinks([self.rank] * 2, [self.rank, 5], [1, 10])
        weights.setShapes((2, 3), (2, 1))
        found = self.gather(Part("block", "*", "*", weights=weights), self.mine(whole))
        assert_array_equal(found, whole[:, :1] + 10 * whole[1, 2])

    def case_weights_on_cells_and_boxes(self):
        whole, at = numbered(4), [self.rank]
        weights = Weights.fromLinks(at, [3 - self.rank], [2])
        for make, given in (Part.cells, at), (Part.boxes, [(at, at, [0])]):
            part = make(given, weights=weights)
            part.setBounds(0, 0, 1)
            assert self.scatter(part, whole).tolist() == [2 * whole[3 - self.rank]]

    def case_renormalized_links(self):
        weights = Weights.fromLinks([0, 0], [2 * self.rank, 2 * self.rank + 1], [1, 3])
        weights.setShapes(4, 1)
        weights.renormalize()
        part = Part("block", shape=4, mask=[True, self.rank == 0], weights=weights)
        assert self.gather(part, self.mine(numbered(4))).tolist() == [(1 + 3 * 2 + 3) / 5]

    def case_scipy_flat(self):
        from scipy import sparse

        dense, whole = numbered(3, 4) % 5, numbered(4, 4)
        # Equal matrices, though the ranks store them in different orders.
        for matrix in (
            sparse.csr_matrix(dense),
            (sparse.coo_array, sparse.csc_array)[self.rank](dense.astype(int)),
        ):
            assert_array_equal(
                self.gather(Part("block", weights=matrix), self.mine(whole[0])), dense @ whole[0]
            )
        assert_array_equal(self.gather(Part("block", "*", weights=matrix), self.mine(whole)), dense @ whole)
        part = Part("block", "*", weights=matrix, weights_dims=1)
        assert_array_equal(self.scatter(part, whole), self.mine(whole @ dense.T))
        one_row = Part("block", weights=sparse.csr_matrix(dense[:1]))
        assert_array_equal(self.gather(one_row, self.mine(whole[0])), dense[:1] @ whole[0])

    def case_scipy_grids(self):
        from scipy import sparse

        dense, whole = numbered(6, 12) % 7, numbered(4, 3)
        for order in "C", "F":
            image = dense @ whole.ravel(order)
            for target in (2, 3), (6, 1), 6:
                weights = Weights.from_matrix(sparse.csr_matrix(dense), (4, 3), target, order=order)
                found = self.gather(Part("block", "*", weights=weights), self.mine(whole))
                assert_array_equal(found, image.reshape(found.shape, order=order))
                assert found.shape == ((6, 1) if target == 6 else target)
        assert "12" in self.refused(Part("block", "*", weights=sparse.csr_matrix(dense)), self.mine(whole))

    def case_weight_files(self):
        # As NetCDF has them: (latitude, longitude).
        source = np.loadtxt(SAMPLES / "cdo_con.in.txt").reshape(18, 36)
        target = np.loadtxt(SAMPLES / "cdo_con.expected.txt").reshape(12, 20)
        path = SAMPLES / "cdo_con.nc"
        for weights in (path, str(path), Weights.read(path), Weights.readFirstOrder(SAMPLES / "cdo_con2.nc")):
            assert_allclose(
                self.gather(Part("*", "block", weights=weights), self.mine(source).T).T, target, 1e-12
            )
        assert_allclose(
            self.gather(Part("block", weights=path), self.mine(source.ravel())), target.ravel(), 1e-12
        )
        levels = np.stack([source.T, -source.T], axis=-1)
        found = self.gather(Part("block", "*", "*", weights=path), self.mine(levels))
        assert_allclose(found, np.stack([target.T, -target.T], axis=-1), 1e-12)
        assert "36 x 18" in self.refused(Part("block", "*", weights=path), self.mine(source))

    def case_a_result_that_is_like_an_argument(self):
        x = numbered(1 + 4 * self.rank, 2)
        assert_array_equal(self.probe.twice(x), 2 * x)


def can_run(case):
    if case.startswith("scipy"):
        return importlib.util.find_spec("scipy") is not None
    return case != "weight_files" or bool(os.environ.get("NETCDF_SONAME"))


CASES = [name.removeprefix("case_") for name in vars(Client) if name.startswith("case_")]


def play():
    with prmi.connect("probe") as proxy:
        for case in filter(can_run, CASES):
            getattr(Client(proxy), f"case_{case}")()
            say(f"passed {case}")
