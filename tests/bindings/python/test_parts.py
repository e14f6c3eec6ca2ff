"""Parts and weights: between the ranks of two programs, and what they refuse."""

import numpy as np
import parts_job
import prmi
import pytest
from prmi import Part, Weights


@pytest.fixture(scope="module")
def job(launch_for_module):
    """What the client has printed, and what to show for a case that has not passed."""
    server = launch_for_module.start(parts_job.serve, ranks=3)
    client = launch_for_module.start(parts_job.play, ranks=2)
    if client.wait() == 0:
        server.finish()
    return client.output.splitlines(), client.output[-4000:] + server.output


@pytest.mark.parametrize("case", parts_job.CASES)
def test_two_ranks_with_three(job, case):
    if not parts_job.can_run(case):
        pytest.skip("SciPy or NetCDF is missing")
    passed, log = job
    assert passed.count(f"passed {case}") == 2, log


def test_a_part_answers_for_itself():
    part = Part(range(9, 2, -3), "block", shape=(10, 4), origin=(0, -1), ghosts=([1], None))
    assert (part.shape, part.origin, part.local_shape) == ((10, 4), (0, -1), (4, 4))
    assert part.indices(0).tolist() == [9, 6, 3, 1]
    assert part.indices(-1).tolist() == [-1, 0, 1, 2]
    assert part.getGlobalIndex(0, 1) == 6
    assert Part([]).indices(0).dtype == np.int64
    with pytest.raises(IndexError, match="no dimension 2"):
        part.indices(2)
    with pytest.raises(ValueError, match="without dimensions"):
        _ = Part(fill=0).shape


def test_indices_that_only_look_like_a_range():
    indices = np.arange(10_000)
    indices[[4000, 4001]] = 4001, 4000
    assert np.array_equal(Part(indices).indices(0), indices)


def test_more_indices_than_an_array_holds():
    with pytest.raises(prmi.LayoutException, match="overflows"):
        Part(range(2**31)).indices(0)


REFUSED = [
    (lambda: Part("blocks"), ValueError, "dimension 0 is .* not 'blocks'"),
    (lambda: Part("*", "cyclic(x)"), ValueError, "dimension 1"),
    (lambda: Part("cyclic(0)"), prmi.LayoutException, "at least 1"),
    (lambda: Part(slice(0, 4)), TypeError, "a word, a range"),
    (lambda: Part(2.0), TypeError, "a word, a range"),
    (lambda: Part(True), TypeError, "integers"),
    (lambda: Part(("block", "*")), TypeError, "dimension 0 takes integers"),
    (lambda: Part([0.5]), TypeError, "not float64"),
    (lambda: Part([True, False]), TypeError, "not bool"),
    (lambda: Part([[0, 1]]), ValueError, "flat list"),
    (lambda: Part(np.array([2**64 - 1], np.uint64)), ValueError, "too large"),
    (lambda: Part("block", halos=1), TypeError, "halos"),
    (
        lambda: Part("block", "*", shape=4),
        ValueError,
        "shape needs one entry for each dimension, so 2, not 1",
    ),
    (lambda: Part("block", shape=-1), ValueError, "negative"),
    (lambda: Part("block", shape=4.0), TypeError, "shape takes integers"),
    (lambda: Part("block", origin=1), TypeError, "origin needs shape"),
    (lambda: Part(shape=(4, 4), origin=(1,)), ValueError, "origin needs one entry"),
    (lambda: Part("block", "block", grid=2), ValueError, "grid needs one entry"),
    (lambda: Part("block", halo=(1, 2)), ValueError, "halo needs one entry"),
    (lambda: Part("block", halo=[(1, 2, 3)]), ValueError, "below, above"),
    (lambda: Part("*", halo=1), ValueError, "no dimension is divided"),
    (lambda: Part("block", periodic="no"), TypeError, "True or False"),
    (lambda: Part("block", ghosts=[3]), ValueError, r"ghosts\[0\] takes a flat list"),
    (lambda: Part(combine="mean"), ValueError, "not 'mean'"),
    (lambda: Part(fill=0, gaps=True), TypeError, "not both"),
    (lambda: Part(gaps=0.5), TypeError, "True or False"),
    (lambda: Part(mask=[0, 1]), TypeError, "array of bool"),
    (lambda: Part(mask=True), TypeError, "array of bool"),
    (lambda: Part(mask=[[True]], mask_dims=1), ValueError, "names 1 dimensions for an array that has 2"),
    (lambda: Part(mask=[[True]], mask_dims=(0, 2)), ValueError, "adjacent"),
    (lambda: Part(mask_dims=1), TypeError, "needs mask"),
    (lambda: Part(weights_dims=1), TypeError, "needs weights"),
    (lambda: Part(weights=np.eye(2)), TypeError, "not ndarray"),
    (lambda: Part.boxes([((0, 0), (1, 1))]), ValueError, "lower, upper, at"),
    (lambda: Part.boxes([((0, 0), (1, 1), (0,))]), ValueError, "of one length"),
    (lambda: Part(np.ma.masked_equal([0, 1], 1)), TypeError, "dimension 0 has masked elements"),
    (lambda: Part.cells(np.ma.masked_equal([0, 1], 1)), TypeError, "cells has masked elements"),
    (lambda: Part("block", mask=np.ma.masked_equal([2, 1], 1) > 0), TypeError, "mask has masked elements"),
    (lambda: Part.cells(3), TypeError, "an array of addresses"),
    (lambda: Part.cells([[0, 1]], shape=(2, 2)), TypeError, "how the cells of a grid are numbered"),
    (lambda: Part.cells([[0, 1]], order="K"), ValueError, "not 'K'"),
    (lambda: Part.cells([[0, 1]], order="C"), TypeError, "needs the global shape"),
    (lambda: Part.cells([[0, 4]], order="C", shape=(2, 2)), ValueError, "no address 4"),
    (lambda: Weights.from_matrix(np.eye(2)), TypeError, "SciPy sparse matrix"),
    (lambda: prmi.new_array("u", (2, 2), origin=(1,)), ValueError, "shape has 2 entries, and origin 1"),
    (lambda: prmi.new_array("u", -2), ValueError, "negative"),
    (lambda: prmi.new_array("u", 2), RuntimeError, "no method is running"),
    (lambda: prmi.part("u"), RuntimeError, "no method is running"),
]


def test_what_is_refused():
    for attempt, kind, words in REFUSED:
        with pytest.raises(kind, match=words):
            attempt()


def test_a_matrix_is_never_applied_in_a_guessed_order():
    matrix = pytest.importorskip("scipy.sparse").eye(4, 6)
    with pytest.raises(TypeError, match="how the cells of a grid are numbered"):
        Weights.from_matrix(matrix, (2, 3), (2, 2))
    with pytest.raises(ValueError, match="a row for each target"):
        Weights.from_matrix(matrix, (2, 2), (2, 3), order="C")
    with pytest.raises(ValueError, match="from_matrix"):
        Part("block", "*", weights=matrix, weights_dims=(0, 1))
    with pytest.raises(ValueError, match="grids of 2 dimensions, not 1"):
        Part("block", weights=Weights.from_matrix(matrix, (2, 3), (2, 2), order="C"))
    with pytest.raises(TypeError, match="complex"):
        Weights.from_matrix(matrix * 1j)


def test_scipy_is_not_imported(launch):
    launch.run("import sys, prmi; prmi.Part('block'); sys.exit('scipy' in sys.modules)")
