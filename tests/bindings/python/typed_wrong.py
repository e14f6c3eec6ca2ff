"""Mistakes that mypy must find: `--strict` reports an ignore that is not needed. It is never run."""

import numpy as np
import prmi
import stage
import typed
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


def arguments(values: stage.Values, grid: stage.Grid, theatre: stage.Theatre, u: Doubles) -> None:
    values.add("1", 2)  # type: ignore[arg-type]
    values.add(1.5, 2)  # type: ignore[arg-type]
    values.addReals(None, 2)  # type: ignore[arg-type]
    values.addText(1, "b")  # type: ignore[arg-type]
    values.doMood(typed.None_.True_, stage.Mood.calm)  # type: ignore[arg-type]
    values.dot(prmi.at(u, 1), u)  # type: ignore[arg-type]
    grid.load("u")  # type: ignore[arg-type]
    grid.load(1.5)  # type: ignore[arg-type]
    grid.load({0: 1.5})  # type: ignore[arg-type]
    grid.negate([[1.5]])  # type: ignore[arg-type]
    grid.fetch(out=u)  # type: ignore[arg-type]
    theatre.introduce(grid)  # type: ignore[arg-type]
    theatre.home.send("1")  # type: ignore[arg-type]
    stage.props.Prop.holding("1")  # type: ignore[arg-type]
    stage.Point("1", "p")  # type: ignore[arg-type]


def elements(grid: stage.Grid, theatre: stage.Theatre, words: list[str], reals: list[float]) -> None:
    grid.moment(words)  # type: ignore[arg-type]
    theatre.post(reals)  # type: ignore[arg-type]


def counts(values: stage.Values, grid: stage.Grid, theatre: stage.Theatre, u: Doubles) -> None:
    values.add(1)  # type: ignore[call-arg]
    values.add(1, 2, 3)  # type: ignore[call-arg]
    values.dot(u, u, 3)  # type: ignore[call-arg]
    grid.load(u, out={})  # type: ignore[call-arg]
    theatre.home.send()  # type: ignore[call-arg]
    stage.Point(1.5)  # type: ignore[call-arg]


def names(grid: stage.Grid, u: Doubles) -> None:
    grid.lead(u)  # type: ignore[attr-defined]
    grid.addRef()  # type: ignore[attr-defined]
    grid.load.send(u)  # type: ignore[union-attr]
    stage.props.Prob()  # type: ignore[attr-defined]


def results(grid: stage.Grid, theatre: stage.Theatre, u: Doubles) -> tuple[str, int]:
    text: str = grid.load(u)  # type: ignore[assignment]
    text = theatre.home.send(1).result()  # type: ignore[assignment]
    count: int = theatre.home.send(1)  # type: ignore[assignment]
    count = grid.fetch()  # type: ignore[assignment]
    count, text = theatre.later(1, u)  # type: ignore[misc]
    theatre.hire().lines()  # type: ignore[union-attr]
    return text, count


class Grid(stage.Grid):
    def load(self, u: NDArray[np.int32]) -> int:  # type: ignore[override]
        return 0

    def moment(self, x: Doubles) -> str:  # type: ignore[override]
        return ""

    def negate(self) -> None:  # type: ignore[override]
        pass

    def stretch(self, x: Doubles, factor: float) -> int:  # type: ignore[override]
        return 0
