"""Parts and weights: Python's spelling of the calls of ParallelArrayPart and Weights."""

from __future__ import annotations

import math
import operator
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._builtin import sidl
from ._library import is_masked, sidl_name, start


class SparseMatrix(Protocol):
    """One of SciPy's."""

    def tocsr(self) -> Any: ...


Integers: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]
Dimension: TypeAlias = str | int | Integers | None
Order: TypeAlias = Literal["C", "F"]
Path: TypeAlias = str | os.PathLike[str]

_WORDS = {
    "block": "setPartToBlock",
    "cyclic": "setPartToCyclic",
    "*": "setPartToWhole",
    "ragged": "setPartToRagged",
}
_FILE_GRID_NDIM = 2  # of most weight files. The library refuses a grid that has another shape.


def _is_single(value: object) -> bool:
    return isinstance(value, str) or not np.iterable(value)


def _integer(value: object, what: str) -> int:
    if isinstance(value, bool | np.bool_) or not isinstance(value, SupportsIndex) or not _is_single(value):
        raise TypeError(f"{what} takes integers, not {value!r}")
    return operator.index(value)


def _entries(values: Any) -> list[Any]:
    return [values] if _is_single(values) else list(values)


def _integers(values: object, what: str) -> list[int]:
    return [_integer(value, what) for value in _entries(values)]


def _unmasked(values: object, what: str) -> NDArray[Any]:
    """NumPy would give what lies under the mask."""
    if is_masked(values):
        raise TypeError(f"{what} has masked elements. Say what they mean, with its method filled().")
    return np.asarray(values)


def _index_array(values: object, what: str) -> NDArray[np.int64]:
    """Refuses bool too, which would silently become the indices 0 and 1."""
    array = _unmasked(values, what)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{what} takes integers, not {array.dtype}")
    if array.size and array.dtype.kind == "u" and int(array.max()) > np.iinfo(np.int64).max:
        raise ValueError(f"{what} has {array.max()}, which is too large for an index")
    return array.astype(np.int64, copy=False)


def _index_list(values: object, what: str) -> NDArray[np.int64]:
    array = _index_array(values, what)
    if array.ndim != 1:
        raise ValueError(f"{what} takes a flat list of indices, not one of the shape {array.shape}")
    return array


def _bounds(length: object, first: object, who: str) -> tuple[int, int]:
    count, lower = _integer(length, f"{who}: shape"), _integer(first, f"{who}: origin")
    if count < 0:
        raise ValueError(f"{who}: shape has the negative length {count}")
    return lower, lower + count - 1


def _adjacent(dims: object, what: str, count: int | None = None) -> range:
    """The dimensions that something covers; by default the first `count`."""
    if dims is None and count is not None:
        return range(count)
    listed = _integers(dims, what)
    if not listed or listed[0] < 0 or listed != list(range(listed[0], listed[0] + len(listed))):
        raise ValueError(f"{what} takes adjacent dimensions in rising order, such as (1, 2), not {dims!r}")
    if count is not None and len(listed) != count:
        raise ValueError(f"{what} names {len(listed)} dimensions for an array that has {count}")
    return range(listed[0], listed[-1] + 1)


def _is_row_major(order: object, ndim: int, who: str) -> bool:
    """NumPy and the library number cells in opposite ways, so that either default would mislead someone."""
    if order is None and ndim > 1:
        raise TypeError(
            f'{who}: say how the cells of a grid are numbered: order="C" for the last dimension fastest, '
            'as by ravel(), or order="F" for the first'
        )
    if order not in (None, "C", "F"):
        raise ValueError(f'{who}: order is "C" or "F", not {order!r}')
    return order == "C" and ndim > 1


def _to_column_major(addresses: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]:
    return np.asarray(np.ravel_multi_index(np.unravel_index(addresses, shape), tuple(shape), order="F"))


class Weights(sidl.prmi.Weights, handle=True):
    """A sparse map from one grid to another, for a part's `weights`. All ranks make it together."""

    _ndim: int | None = None  # of the grids, if it was said here
    _is_matrix = False

    @staticmethod
    def read(path: Path) -> Weights:
        """Reads a SCRIP or ESMF weight file."""
        start()
        return cast(Weights, sidl.prmi.Weights.read(os.fsdecode(path)))

    @staticmethod
    def readFirstOrder(path: Path) -> Weights:
        """Reads a SCRIP file, and takes the first of its three weights for each link."""
        start()
        return cast(Weights, sidl.prmi.Weights.readFirstOrder(os.fsdecode(path)))

    @staticmethod
    def fromLinks(targets: Integers, sources: Integers, values: Sequence[float] | NDArray[Any]) -> Weights:
        """Each rank gives any share of the links. Addresses count from 0, the first dimension fastest."""
        start()
        return cast(Weights, sidl.prmi.Weights.fromLinks(targets, sources, values))

    @staticmethod
    def from_matrix(
        matrix: SparseMatrix,
        source_shape: int | Integers | None = None,
        target_shape: int | Integers | None = None,
        *,
        order: Order | None = None,
    ) -> Weights:
        """The map `(matrix @ source.ravel(order)).reshape(target_shape, order=order)`.

        Every rank gives the whole of the same SciPy sparse matrix. A grid without a shape is flat.
        """
        who = "Weights.from_matrix"
        if not hasattr(matrix, "tocsr"):
            raise TypeError(f"{who} takes a SciPy sparse matrix, not {type(matrix).__name__}")
        rows = matrix.tocsr()
        height, width = rows.shape
        source = _integers(width if source_shape is None else source_shape, f"{who}: source_shape")
        target = _integers(height if target_shape is None else target_shape, f"{who}: target_shape")
        if (math.prod(target), math.prod(source)) != (height, width) or min(source + target, default=0) < 1:
            raise ValueError(
                f"{who}: a {height} x {width} matrix does not map {tuple(source)} to {tuple(target)}. "
                "It has a row for each target and a column for each source."
            )
        is_row_major = _is_row_major(order, max(len(source), len(target)), who)

        # Shares go by rows, since equal matrices may store their entries in different orders.
        start()
        rank, size = _core.place()
        first = height * rank // size
        share = rows[first : height * (rank + 1) // size].tocoo()
        targets, sources = share.row.astype(np.int64) + first, share.col
        if is_row_major:
            targets, sources = (_to_column_major(targets, target), _to_column_major(sources, source))
        weights = Weights.fromLinks(targets, sources, share.data)
        weights.setShapes(source, target)
        weights._is_matrix = True
        return weights

    def setShapes(self, source: int | Integers, target: int | Integers) -> None:
        """The lengths of both grids, the fastest first, where no file gives them."""
        shapes = (_integers(source, "setShapes: source"), _integers(target, "setShapes: target"))
        super().setShapes(*shapes)
        self._ndim = max(map(len, shapes))


class Part(sidl.prmi.ParallelArrayPart, handle=True):
    """The elements of a parallel array that this rank holds.

    A dimension is "block", "cyclic", "cyclic(k)", "*" or "ragged"; a range or an array of global indices; the
    length of an uneven block; or None, to say nothing. With `weights`, all ranks make the part together.
    """

    _ndim = 0

    def __init__(
        self,
        *dims: Dimension,
        shape: int | Sequence[int | None] | None = None,
        origin: int | Integers | None = None,
        grid: int | Sequence[int | None] | None = None,
        halo: int | Sequence[int | tuple[int, int]] | None = None,
        periodic: bool | Sequence[bool] | None = None,
        ghosts: Sequence[Integers | None] | None = None,
        combine: Literal["first", "sum", "min", "max"] | None = None,
        fill: float | None = None,
        gaps: bool = False,
        mask: Sequence[Any] | NDArray[np.bool_] | None = None,
        mask_dims: int | Integers | None = None,
        weights: Weights | Path | SparseMatrix | None = None,
        weights_dims: int | Integers | None = None,
    ) -> None:
        self._ndim = len(dims)
        for dim, rule in enumerate(dims):
            self._set_dimension(dim, rule)
        self._set_bounds(shape, origin)
        for dim, ranks in self._each("grid", grid):
            self.setGrid(dim, _integer(ranks, "Part: grid"))
        for dim, width in self._each("halo", _spread("halo", halo, dims)):
            self._set_halo(dim, width)
        for dim, wraps in self._each("periodic", _spread("periodic", periodic, dims)):
            if _flag(wraps, "periodic"):
                self.setPeriodic(dim)
        for dim, indices in self._each("ghosts", ghosts):
            self.addGhosts(dim, _index_list(indices, f"Part: ghosts[{dim}]"))
        self._set_rules(combine, fill, gaps)
        self._set_mask(mask, mask_dims)
        self._set_weights(weights, weights_dims)

    @classmethod
    def boxes(cls, boxes: Iterable[tuple[Integers, Integers, Integers]], **keywords: Any) -> Part:
        """Blocks of the global array, each as (lower, upper, at).

        `lower` and `upper` are its first and last global indices, and `at` its place in the local array.
        """
        weights = keywords.pop("weights", None), keywords.pop("weights_dims", None)
        self = cls(**keywords)
        for box in boxes:
            corners = [_integers(corner, "Part.boxes") for corner in _entries(box)]
            if len(corners) != 3 or len({len(corner) for corner in corners}) != 1:
                raise ValueError(f"Part.boxes: a box is (lower, upper, at), all of one length, not {box!r}")
            self.addBox(*corners)
            self._ndim = max(self._ndim, len(corners[0]))
        self._set_weights(*weights)
        return self

    @classmethod
    def cells(
        cls,
        addresses: Sequence[Any] | NDArray[np.integer[Any]],
        *,
        order: Order | None = None,
        dims: int | Integers | None = None,
        **keywords: Any,
    ) -> Part:
        """Each local element's address in the global array, from 0. A negative one takes no part.

        `addresses` has the local array's shape in its first dimensions, or in `dims`. With several of them,
        `order` says how addresses count, as it does for `numpy.ravel_multi_index`; "C" needs `shape`.
        """
        cells = _index_array(addresses, "Part.cells")
        if cells.ndim == 0:
            raise TypeError(f"Part.cells takes an array of addresses, not {addresses!r}")
        covered = _adjacent(dims, "Part.cells: dims", cells.ndim)
        if _is_row_major(order, cells.ndim, "Part.cells"):
            lengths = _entries(keywords.get("shape"))[covered.start : covered.stop]
            if len(lengths) != cells.ndim or None in lengths:
                raise TypeError('Part.cells: order="C" needs the global shape')
            lengths = _integers(lengths, "Part: shape")
            if cells.max(initial=-1) >= math.prod(lengths):
                raise ValueError(f"Part.cells: a grid of {tuple(lengths)} has no address {cells.max()}")
            cells = cells.copy(order="K")
            cells[cells >= 0] = _to_column_major(cells[cells >= 0], lengths)
        weights = keywords.pop("weights", None), keywords.pop("weights_dims", None)
        self = cls(**keywords)
        self.setPartToCells(covered.start, cells)
        self._ndim = max(self._ndim, covered.stop)
        self._set_weights(*weights)
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        """The lengths of the global array."""
        return tuple(self.getUpper(dim) - self.getLower(dim) + 1 for dim in self._dims())

    @property
    def origin(self) -> tuple[int, ...]:
        """The first indices of the global array."""
        return tuple(self.getLower(dim) for dim in self._dims())

    @property
    def local_shape(self) -> tuple[int, ...]:
        """The lengths of this rank's array, with halos and ghosts."""
        return tuple(self.getLength(dim) for dim in self._dims())

    def indices(self, dim: int) -> NDArray[np.int64]:
        """The global index at each position of this rank's array in that dimension."""
        if self._ndim and not -self._ndim <= dim < self._ndim:
            raise IndexError(f"a part of {self._ndim} dimensions has no dimension {dim}")
        indices: NDArray[np.int64] = self.getGlobalIndices(dim + self._ndim if dim < 0 else dim)
        return indices

    def _dims(self) -> range:
        if not self._ndim:
            raise ValueError("this part was made without dimensions: ask getLower, getUpper or getLength")
        return range(self._ndim)

    def _each(self, keyword: str, values: object) -> list[tuple[int, Any]]:
        """The dimensions for which a keyword says something. The first to speak tells how many there are."""
        if values is None:
            return []
        entries = _entries(values)
        self._ndim = self._ndim or len(entries)
        if len(entries) != self._ndim:
            raise ValueError(
                f"Part: {keyword} needs one entry for each dimension, so {self._ndim}, not {len(entries)}"
            )
        return [(dim, entry) for dim, entry in enumerate(entries) if entry is not None]

    def _set_dimension(self, dim: int, rule: Dimension) -> None:
        if rule is None:
            return
        if isinstance(rule, str):
            self._set_word(dim, rule)
        elif isinstance(rule, range):
            self.setPart(dim, *((rule[0], rule[-1], rule.step) if rule else (0, -1, 1)))
        elif not _is_single(rule):
            self.setPartToIndices(dim, _index_list(rule, f"Part: dimension {dim}"))
        elif isinstance(rule, SupportsIndex):
            self.setPartToLength(dim, _integer(rule, f"Part: dimension {dim}"))
        else:
            raise TypeError(f"Part: dimension {dim} is a word, a range, indices or a length, not {rule!r}")

    def _set_word(self, dim: int, word: str) -> None:
        if word in _WORDS:
            getattr(self, _WORDS[word])(dim)
        elif match := re.fullmatch(r"cyclic\(\s*([0-9]+)\s*\)", word):
            self.setPartToBlockCyclic(dim, int(match[1]))
        else:
            raise ValueError(
                f'Part: dimension {dim} is "block", "cyclic", "cyclic(k)", "*" or "ragged", not {word!r}'
            )

    def _set_bounds(self, shape: object, origin: object) -> None:
        if shape is None and origin is not None:
            raise TypeError("Part: origin needs shape")
        lengths = self._each("shape", shape)
        firsts = dict(self._each("origin", [origin] * self._ndim if _is_single(origin) else origin))
        for dim, length in lengths:
            self.setBounds(dim, *_bounds(length, firsts.get(dim, 0), "Part"))

    def _set_halo(self, dim: int, width: object) -> None:
        sides = _integers([width, width] if _is_single(width) else width, "Part: halo")
        if len(sides) != 2:
            raise ValueError(f"Part: a dimension's halo is a width or (below, above), not {width!r}")
        self.setHalo(dim, *sides)

    def _set_rules(self, combine: str | None, fill: float | None, gaps: bool) -> None:
        if combine is not None:
            if combine not in sidl.prmi.Combine.__members__:
                raise ValueError(f'Part: combine is "first", "sum", "min" or "max", not {combine!r}')
            self.setCombine(sidl.prmi.Combine[combine])
        if _flag(gaps, "gaps"):
            if fill is not None:
                raise TypeError("Part: give fill or gaps=True, not both")
            self.allowGaps()
        elif fill is not None:
            self.setFill(fill)

    def _set_mask(self, mask: object, dims: object) -> None:
        if mask is None:
            if dims is not None:
                raise TypeError("Part: mask_dims needs mask")
            return
        array = _unmasked(mask, "Part: mask")
        if array.ndim == 0 or (array.size and array.dtype != np.bool_):
            found = array.dtype if array.ndim else repr(mask)
            raise TypeError(f"Part: mask takes an array of bool, not {found}")
        self.setMask(_adjacent(dims, "Part: mask_dims", array.ndim).start, array.astype(np.bool_, copy=False))

    def _set_weights(self, given: Weights | Path | SparseMatrix | None, dims: object) -> None:
        if given is None:
            if dims is not None:
                raise TypeError("Part: weights_dims needs weights")
            return
        weights = _as_weights(given)
        if dims is not None:
            covered = _adjacent(dims, "Part: weights_dims")
        else:
            count = weights._ndim or _FILE_GRID_NDIM
            covered = range(min(count, self._ndim or count))
        # The library would flatten the grids, perhaps in another order than the matrix has.
        if weights._is_matrix and len(covered) != weights._ndim:
            raise ValueError(
                f"Part: the matrix is for grids of {weights._ndim} dimensions, not {len(covered)}. "
                "Give their shapes to Weights.from_matrix."
            )
        self.setWeights(covered.start, len(covered), weights)


def _flag(value: object, keyword: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"Part: {keyword} takes True or False, not {value!r}")
    return bool(value)


def _spread(keyword: str, value: object, dims: Sequence[Dimension]) -> object:
    """Makes one value stand for every dimension that is divided among the ranks."""
    if not _is_single(value):
        return value
    if not value:
        return None
    is_divided = [rule is not None and not (isinstance(rule, str) and rule == "*") for rule in dims]
    if not any(is_divided):
        raise ValueError(f"Part: no dimension is divided, so {keyword} needs one entry for each")
    return [value if takes_it else None for takes_it in is_divided]


def _as_weights(given: Weights | Path | SparseMatrix) -> Weights:
    if isinstance(given, Weights):
        return given
    if isinstance(given, str | os.PathLike):
        return Weights.read(given)
    if hasattr(given, "tocsr"):
        return Weights.from_matrix(given)
    raise TypeError(
        f"Part: weights takes a prmi.Weights, a path or a SciPy sparse matrix, not {type(given).__name__}"
    )


def set_part(object: object, name: str, part: Part | None) -> None:
    """Says what this rank holds of the parallel arguments so named, or of one, as "load.u".

    All ranks call it, on a proxy or on a server's own object. None brings the default back.
    """
    start()
    _core.set_part(object, sidl_name(name), part)


def part(name: str) -> Part:
    """Inside a method: what this rank has of that parallel argument."""
    found: Part
    found, ndim = _core.part(sidl_name(name))
    found._ndim = ndim
    return found


def new_array(name: str, shape: int | Integers, origin: int | Integers | None = None) -> NDArray[Any]:
    """Inside a method: this rank's share of an out array or of "_retval", as zeros.

    `shape` and `origin` are global. A dimension that is `like` an argument's ignores them.
    """
    lengths = _entries(shape)
    firsts = [origin or 0] * len(lengths) if _is_single(origin) else _entries(origin)
    if len(firsts) != len(lengths):
        raise ValueError(f"new_array: shape has {len(lengths)} entries, and origin {len(firsts)}")
    bounds = [_bounds(length, first, "new_array") for length, first in zip(lengths, firsts, strict=True)]
    return _core.new_array(sidl_name(name), [lower for lower, _ in bounds], [upper for _, upper in bounds])
