"""The classes of stage.sidl, whose comments say what each method does. A failed check reaches the caller."""

import numpy as np
import prmi
from common import (
    CUBE,
    CUBE_LOWER,
    DEEP,
    DEEP_LOWER,
    FLAGS,
    POINTS,
    SAMPLES,
    TABLE_LOWER,
    WORDS,
    expect,
    expect_array,
    expect_packet,
    expect_props,
    expect_record,
    field,
    new_props,
    new_record,
    stage,
    table,
)


class Prop(stage.props.Prop):
    count = 0

    def __init__(self, value=7):
        self.value = value
        Prop.count += 1

    def __del__(self):
        Prop.count -= 1

    @staticmethod
    def alive():
        return Prop.count

    @classmethod
    def holding(cls, value):
        return cls(value)

    def getValue(self):
        return self.value

    def setValue(self, value):
        self.value = value

    def apply(self, a, x):
        return a + self.value, x * self.value

    def label(self, prefix):
        return f"{prefix}{self.value}"

    def scaled(self, v):
        return prmi.at(v * self.value, prmi.lower(v))

    def packObj(self, ser):
        ser.packInt("value", self.value)

    def unpackObj(self, des):
        self.value = des.unpackInt("value", self.value)


def scalar_method(x, y):
    def method(self, a, c):
        expect((a, c), (x, y))
        return x, y, x

    return method


def array_method(x, y, dtype):
    def method(self, a, c):
        expect_array(a, -1, [x, y], dtype)
        expect_array(c, 5, [y, x], dtype)
        c[:] = a
        return prmi.at(a, -4), prmi.at(a[::-1], 2), c

    return method


# doBool, doBools and the like.
Samples = type(
    "Samples",
    (),
    {f"do{name}": scalar_method(x, y) for name, (x, y, _, _) in SAMPLES.items()}
    | {f"do{plural}": array_method(x, y, dtype) for x, y, plural, dtype in SAMPLES.values()},
)


class Values(Samples, stage.Values):
    doPoint = scalar_method(*POINTS)

    def doRecord(self, a, c):
        expect_record(a, 1)
        expect_record(c, 2)
        return new_record(0), new_record(3), new_record(4)

    def doPacket(self, a, c):
        expect_packet(a, [1, 2, 3], [0.5, 1.5])
        expect_packet(c, [4, 5, 6], [2.5, 3.5, 4.5])
        c.fixed *= -1
        c.items *= -1
        return c

    def doProps(self, a, c):
        expect_props(a, -1, [1, 2])
        expect_props(c, 5, [2, 1])
        c[:] = new_props(1, 2)
        return prmi.at(new_props(1, 2), -4), prmi.at(new_props(2, 1), 2), c

    def orders(self, a, b, c):
        for each in a, b, c:
            expect_array(each, TABLE_LOWER, table(), np.int32)
        assert a.flags.c_contiguous and b.flags.f_contiguous and c.flags.c_contiguous
        c *= -1
        return prmi.at(table("F"), TABLE_LOWER), c, prmi.at(table("C"), TABLE_LOWER)

    def dimensions(self, cube, deep, flags):
        expect_array(cube, CUBE_LOWER, CUBE, np.float64)
        expect_array(deep, DEEP_LOWER, DEEP, np.int64)
        expect_array(flags, TABLE_LOWER, FLAGS, np.bool_)
        deep *= -1
        flags ^= True
        return deep, flags, prmi.at(WORDS, TABLE_LOWER)

    def hollow(self, a, b):
        assert a.size == 0 and (b is None or b.size == 0)
        return None, prmi.at([], 3), None

    def grow(self, numbers, words):
        expect_array(numbers, 5, [1, 2], np.int32)
        expect_array(words, 5, ["a", "b"], object)
        return prmi.at([0, *numbers], 4), prmi.at([*words, "longer"], 5)

    def anything(self, a):
        expect_array(a, TABLE_LOWER, table(), np.int32)
        return prmi.at([0.5, 1.5], 7)

    def dot(self, x, y):
        return x @ y

    def blend(self, a, b, v):
        a += b * v[2::2, np.newaxis]

    def add(self, a, b):
        return a + b

    def addReals(self, a, b):
        return a + b + 0.5

    def addText(self, a, b):
        return a + b


class Player(stage.Player):
    def name(self):
        return "player"

    def describe(self):
        return f"{self.name()}:{self.lines()}"


class Actor(Player, stage.Actor):
    total = 100

    def name(self):
        return "actor/" + super().name()

    def lines(self):
        return 3

    def putAmount(self, amount):
        self.total += amount
        return self.total

    def putText(self, text):
        return self.putAmount(len(text))


class Flop(stage.Flop):
    def __init__(self, note="", code=0):
        super().__init__(note)
        self.code = code

    def getCode(self):
        return self.code

    def setCode(self, code):
        self.code = code

    def packObj(self, ser):
        super().packObj(ser)
        ser.packInt("code", self.code)

    def unpackObj(self, des):
        super().unpackObj(des)
        self.code = des.unpackInt("code", self.code)


class Theatre(stage.Theatre):
    total = 0

    def hire(self):
        return Actor()

    def introduce(self, player):
        return player.describe()

    def make(self, value):
        return Prop(value)

    def propsAlive(self):
        return Prop.alive()

    def shift(self, a, c):
        return a, c, None if a is None else Prop(a.getValue() + 1)

    def duplicate(self, prop):
        assert not prmi.is_remote(prop)
        return Prop(2 * prop.getValue())

    def refuse(self):
        raise prmi.PreViolation("too early")

    def stumble(self, kept):
        expect(kept, "kept")
        if prmi.rank() >= prmi.size() - 2:
            raise Flop("flop", 40 + prmi.rank())
        return "lost", prmi.at([1, 2], 1), Prop(), kept

    def perform(self, listener, word, catches):
        v = np.array([1.0, 2.0])
        try:
            answer, _ = stage.Listener.cast(listener).hear(word, prmi.at(v, 3))
        except stage.Mishap as mishap:
            if not catches:
                raise
            expect(mishap.getNote(), "boo")
            return -1
        expect(v.tolist(), [2.0, 4.0])
        return answer

    def later(self, a, c):
        if a < 0:
            raise stage.Mishap("negative")
        c += a
        return a + 1, "later", prmi.at([a, 2 * a], 2), c

    def post(self, amounts):
        if amounts[0] < 0:
            raise stage.Mishap("negative")
        self.total += amounts.sum()

    def getTotal(self):
        return self.total

    def home(self, mine):
        return 10 * mine + prmi.rank()

    def vote(self):
        rank = prmi.rank()
        return (rank + 1, rank + 0.5, rank == 0, 2j, prmi.at([rank, -rank], 2), "v" * (rank + 1))


def global_indices(array):
    """Of the first dimension, for an array that has come as a block."""
    return prmi.lower(array)[0] + np.arange(len(array))


class Grid(stage.Grid):
    def load(self, u):
        rows = np.array_split(range(1, 7), prmi.size())[prmi.rank()]
        expect_array(u, (int(rows[0]), 2), field(rows), np.float64)
        return u.size

    def fetch(self):
        u = prmi.new_array("u", (6, 4), origin=(1, 2))
        u[:] = field(prmi.part("u").indices(0))
        return u

    def negate(self, u):
        expect_array(u, (prmi.lower(u)[0], 2), field(global_indices(u)), np.float64)
        u *= -1

    def squares(self, n):
        prmi.new_array("_retval", n, origin=1)
        return prmi.part("_retval").indices(0) ** 2

    def deal(self, v):
        part = prmi.part("v")
        expect((part.origin, part.shape, part.local_shape), ((1,), (6,), v.shape))
        expect(v.tolist(), part.indices(0).tolist())
        return 100 * v + prmi.rank()

    def stretch(self, x, factor):
        x *= factor
        return len(x), x

    def moment(self, x):
        return (global_indices(x) + 1) @ x

    def energy(self, x, k):
        return k * (x @ x)

    def energy_tl(self, x, k, x_tl, k_tl):
        return self.energy(x, k), k_tl * (x @ x) + 2 * k * (x @ x_tl)

    def rowSums(self, x):
        return x.sum(axis=1, out=prmi.new_array("y", len(x)))

    def route(self, owner, id):
        expect((prmi.lower(id), id.shape), (prmi.lower(owner), owner.shape))
        assert (owner % prmi.size() == prmi.rank()).all()
        id += 100 * prmi.rank()

    def smooth(self, h):
        expect(h.shape, (4,))
        h[1:3] = h[:2] + h[2:]

    def pick(self, k):
        expect_array(k, 0, [105 - prmi.rank(), 100 + prmi.rank(), 0], np.int32)
        return k.sum()

    def patches(self):
        return [[99, 99], [20 * prmi.rank(), 20 * prmi.rank() + 1]]
