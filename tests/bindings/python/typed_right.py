"""Natural uses of the stubs, in which mypy must find no fault. It is never run."""

import array
from collections.abc import Sequence
from typing import Any, assert_type

import numpy as np
import prmi
import stage
import typed
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


class Tensor:
    """As those of JAX and PyTorch."""

    def __dlpack__(self) -> Any: ...

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0


def give_arrays(values: stage.Values, grid: stage.Grid, u: Doubles, numbers: Sequence[float]) -> None:
    grid.load(u)
    grid.load(u[::2].T)
    grid.load(u=prmi.at(u, (3, 0)))
    grid.load(np.zeros((2, 2), np.int16))
    grid.load([[1, 2], [3.5, 4]])
    grid.load([u[0], u[1]])
    grid.load(Tensor())
    grid.load(None)
    grid.moment(numbers)
    grid.moment([])
    grid.moment((1, 2.5))
    grid.moment(range(4))
    grid.moment([1, np.float32(2), 3.5])
    grid.moment(array.array("d"))
    grid.moment(memoryview(b""))
    grid.fetch(out={"u": u})
    places = {"u": prmi.at(u, (1, 0))}
    grid.fetch(out=places)
    values.doChars(b"ab", np.zeros(2, "S1"))
    values.doStrings(["a", "b"], None)
    values.doMoods([stage.Mood.calm], None)
    values.doProps([stage.props.Prop(), None], None)
    values.anything([[1, 2], [3, 4]])
    values.dot([1, 2], u)


def give_values(values: stage.Values, theatre: stage.Theatre, u: Doubles) -> None:
    values.add(np.int64(1), b=2)
    values.addReals(1, np.float32(2))
    values.addReals(u.max(), u[0])
    values.doDcomplex(1.5, 2j)
    values.doBool(True, np.bool_(False))
    values.doString("a", None)
    theatre.shift(None, stage.props.Prop.holding(3))
    theatre.introduce(stage.Actor())
    record = stage.Record(True, 1, 2j, "r", stage.Mood.glad, stage.Point(x=1, tag="p"), [1, 2], None)
    record.prop = None
    assert_type(record.point.x, float)


def take_results(theatre: stage.Theatre, c: NDArray[np.int32]) -> tuple[int, str, NDArray[np.int32]]:
    count, text, _, c = theatre.later(1, c)
    future: prmi.Future[tuple[int, str, NDArray[np.int32], NDArray[np.int32]]]
    future = theatre.later.send(1, c, out={"b": c})
    theatre.make(1).setValue(theatre.home.send(mine=2).result() + len(theatre.hire().name()))
    return count, text, future.result()[2]


def use_objects() -> float:
    with stage.Grid.connect("grid") as grid:
        assert_type(grid, stage.Grid)
        try:
            energy, slope = grid.energy_tl([1.0], 2, [0.0], 1)
        except stage.Flop as flop:
            raise stage.Mishap(f"{flop.getCode()} {flop.getNote()}") from flop
        except prmi.LayoutException as error:
            return len(error.getTrace())
    serializable: prmi.sidl.io.Serializable = stage.props.Prop()
    assert_type(stage.props.Prop.cast(serializable), stage.props.Prop | None)
    return energy + slope


class Grid(stage.Grid):
    def __init__(self, u: Doubles) -> None:
        self.u = u

    def load(self, field: Doubles) -> int:
        return field.size

    def fetch(self) -> Doubles:
        return self.u

    def negate(self, u: Doubles) -> None:
        u *= -1

    def squares(self, n: int) -> prmi.At:
        return prmi.at(np.arange(n) ** 2, 1)

    def deal(self, v: NDArray[np.int64]) -> NDArray[np.int64]:
        return v

    def stretch(self, x: Doubles, factor: float) -> tuple[int, Doubles]:
        return len(x), x * factor

    def moment(self, x: NDArray[Any]) -> np.float32:
        return np.float32(x.sum())

    def energy(self, x: Tensor, k: Tensor) -> float:
        return 0.0

    def rowSums(self, x: NDArray[np.float32]) -> list[float]:
        return [0.0] * len(x)


class Theatre(stage.Theatre):
    def hire(self) -> stage.Actor:
        return stage.Actor()

    def introduce(self, player: stage.Player) -> str:
        return player.describe()

    def shift(self, a: stage.props.Prop | None, c: stage.props.Prop) -> tuple[None, stage.props.Prop, None]:
        return None, c, None

    def later(self, a: int, c: NDArray[np.int32]) -> tuple[int, str, NDArray[np.int32], NDArray[np.int32]]:
        return a, "later", c, c


class Prop(stage.props.Prop, stage.Listener, stage.Named):
    @staticmethod
    def alive() -> int:
        return 0

    @classmethod
    def holding(cls, value: int) -> "Prop":
        return cls()

    def getValue(self) -> int:
        return super().getValue() + stage.props.Prop.getValue(self)

    def hear(self, word: str, v: Doubles) -> tuple[int, Doubles]:
        return len(word), v


class Understudy(stage.Actor):
    def name(self) -> str:
        return "understudy"


class Complaint(stage.Flop):
    def getCode(self) -> int:
        return len(self.getNote())


def use_hard_names(thing: typed.Thing, holder: typed.Holder) -> str:
    number: int = thing.lambda_(from_=1, str="a") + thing.list([1]).size + thing.tuple()[0]
    other: typed.Thing = thing.Holder(typed.None_.True_).Thing
    thing.fill(out=number)
    holder.Holder_ = typed.prmi.np.Inner(other)
    return other.str() + typed.import_.str().more()
