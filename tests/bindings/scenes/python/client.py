"""The Python client: plays the scenes of scenes.txt. The comments of stage.sidl say what each method does."""

import os
import time

import audience_classes
import numpy as np
import prmi
from common import (
    CUBE,
    CUBE_LOWER,
    DEEP,
    DEEP_LOWER,
    FLAGS,
    FOLDER,
    POINTS,
    SAMPLES,
    TABLE_LOWER,
    WORDS,
    Prop,
    audience,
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


def thrown_by(kind, function, *arguments):
    try:
        function(*arguments)
    except kind as thrown:
        return thrown
    raise AssertionError(f"{function} has not thrown")


class Scenes:
    def __init__(self, is_local):
        self.is_local = is_local
        self.rank = prmi.rank()
        self.servers = 1 if is_local else 3
        self.first = 1 + 3 * self.rank
        self.rows = range(self.first, 7 if is_local else self.first + 3)  # this rank's block of 1..6
        self.values = stage.Values() if is_local else stage.Values.connect("values")
        self.theatre = stage.Theatre() if is_local else stage.Theatre.connect("theatre")
        self.grid = stage.Grid() if is_local else stage.Grid.connect("grid")

    def close(self):
        for handle in self.values, self.theatre, self.grid:
            handle.close()

    def block_of(self, whole):
        """This rank's block of a global array (1:6)."""
        return prmi.at(whole[self.rows.start - 1 : self.rows.stop - 1], self.first)

    def await_props(self, count):
        """A release reaches the server in its own time."""
        deadline = time.monotonic() + 30
        while (alive := self.theatre.propsAlive()) != count:
            assert not self.is_local and time.monotonic() < deadline, f"{alive} Props live, not {count}"

    def scalars(self):
        for name, (x, y, _, _) in SAMPLES.items():
            expect(getattr(self.values, f"do{name}")(x, c=y), (x, y, x))

    def structs(self):
        x, y = POINTS
        expect(self.values.doPoint(x, y), (x, y, x))
        for record, k in zip(self.values.doRecord(new_record(1), new_record(2)), (0, 3, 4), strict=True):
            expect_record(record, k)
        a, c = (stage.Packet([1, 2, 3], 2, [0.5, 1.5]), stage.Packet([4, 5, 6], 3, [2.5, 3.5, 4.5]))
        expect_packet(self.values.doPacket(a, c), [-4, -5, -6], [-2.5, -3.5, -4.5])

    def arrays(self):
        for x, y, plural, dtype in SAMPLES.values():
            a, mine = np.array([x, y], dtype), np.array([y, x], dtype)
            result, b, c = getattr(self.values, f"do{plural}")(prmi.at(a, -1), prmi.at(mine, 5))
            expect_array(result, -4, [x, y], dtype)
            expect_array(b, 2, [y, x], dtype)
            assert c is mine
            expect(mine.tolist(), a.tolist())
        mine = new_props(2, 1)
        result, b, _ = self.values.doProps(prmi.at(new_props(1, 2), -1), prmi.at(mine, 5))
        expect_props(result, -4, [1, 2])
        expect_props(b, 2, [2, 1])
        expect([prop.getValue() for prop in mine], [1, 2])

    def orders(self):
        """Each array is given in the order that the method does not declare."""
        c = table("F")
        result, _, d = self.values.orders(*(prmi.at(each, TABLE_LOWER) for each in (table("F"), table(), c)))
        expect(c.tolist(), (-table()).tolist())
        expect_array(result, TABLE_LOWER, table(), np.int32)
        expect_array(d, TABLE_LOWER, table(), np.int32)
        assert result.flags.c_contiguous and d.flags.f_contiguous

        made = np.zeros((2, 3), np.int32)
        given = prmi.at(d, prmi.lower(d))
        assert self.values.orders(given, given, prmi.at(table(), TABLE_LOWER), out={"d": made})[2] is made
        expect(made.tolist(), table().tolist())

    def dimensions(self):
        cube = np.repeat(CUBE, 2, axis=0)[::2]  # a section
        deep, flags = DEEP.copy(), FLAGS.copy()
        *_, words = self.values.dimensions(
            prmi.at(cube, CUBE_LOWER), prmi.at(deep, DEEP_LOWER), prmi.at(flags, TABLE_LOWER)
        )
        expect((deep.tolist(), flags.tolist()), ((-DEEP).tolist(), (~FLAGS).tolist()))
        expect_array(words, TABLE_LOWER, WORDS, object)

    def hollow(self):
        result, c, d = self.values.hollow([], None)
        expect((result, c.shape, d), (None, (0,), None))

    def grow(self):
        mine = np.array([1, 2], np.int32)
        numbers, words = self.values.grow(prmi.at(mine, 5), prmi.at(np.array(["a", "b"], object), 5))
        expect_array(numbers, 4, [0, 1, 2], np.int32)
        expect_array(words, 5, ["a", "b", "longer"], object)
        expect(mine.tolist(), [1, 2])

    def anything(self):
        expect_array(self.values.anything(prmi.at(table(), TABLE_LOWER)), 7, [0.5, 1.5], np.float64)

    def rarrays(self):
        expect(self.values.dot([1, 2, 3], np.array([4.0, 5.0, 6.0])), 32.0)
        a = np.array([[1.0, 3, 5], [2, 4, 6]])
        assert self.values.blend(a, [[1, 2, 3], [1, 2, 3]], [0, 0, 10, 0, 100]) is a
        assert a.tolist() == [[11, 23, 35], [102, 204, 306]]

    def overloads(self):
        expect((self.values.add(2, 3), self.values.addReals(2, 3)), (5, 5.5))
        expect((self.values.addText("up", "stage"), self.values.addText("", "")), ("upstage", ""))

    def statics(self):
        expect(Prop.alive(), 0)
        plain, five = Prop(), Prop.holding(5)
        expect((plain.getValue(), five.getValue(), Prop.alive()), (7, 5, 2))
        del plain, five
        expect(Prop.alive(), 0)

    def inheritance(self):
        named = self.theatre.hire()
        assert (
            named.name() == "actor/player" and named.isType("stage.Player") and not named.isType("stage.Grid")
        )
        assert stage.Listener.cast(named) is None and stage.Grid.cast(named) is None

        player = stage.Player.cast(named)
        expect((player.lines(), player.describe()), (3, "actor/player:3"))
        expect(self.theatre.introduce(player), "actor/player:3")

        # Each client rank has a home rank of its own, and so its own total.
        counter, diary = stage.Counter.cast(named), stage.Diary.cast(named)
        actor = stage.Actor.cast(diary)
        expect(
            (counter.put(5), diary.put("abc"), actor.putAmount(2), actor.putText("d")), (105, 108, 110, 111)
        )
        assert actor.describe() == "actor/player:3" and actor.isSame(named)

    def understudy(self):
        extra = audience_classes.Understudy()
        expect(extra.name(), "understudy/actor/player")
        expect(self.theatre.introduce(extra), "understudy/actor/player:4")
        expect(extra.putAmount(1), 101)

    def objects(self):
        self.await_props(0)
        a, c = self.theatre.make(1), self.theatre.make(5)
        expect(prmi.is_remote(a), not self.is_local)
        self.await_props(2)
        same, b, c = self.theatre.shift(a, c)
        expect((same.isSame(a), b.getValue(), c.getValue()), (True, 5, 2))
        self.await_props(3)
        del a, same, b
        self.await_props(1)

        same, b, c = self.theatre.shift(None, c)
        expect((same, b.getValue(), c), (None, 2, None))
        del b
        expect(self.theatre.shift(None, None), (None, None, None))
        self.await_props(0)

    def copies(self):
        twice = self.theatre.duplicate(Prop.holding(4))
        expect((prmi.is_remote(twice), twice.getValue()), (False, 8))

    def exceptions(self):
        expect(thrown_by(prmi.PreViolation, self.theatre.refuse).getNote(), "too early")
        flop = thrown_by(stage.Flop, self.theatre.stumble, "kept")
        expect(flop.getCode(), 40 if self.is_local else 41)
        assert "flop" in str(flop)
        expect(thrown_by(stage.Mishap, self.theatre.stumble, "kept").getNote(), "flop")
        if not self.is_local:
            expect([(rank, cause.getCode()) for rank, cause in flop.causes], [(1, 41), (2, 42)])
        self.await_props(0)

    def callbacks(self):
        fan = audience_classes.Fan()
        expect((self.theatre.perform(fan, "bravo", False), self.theatre.perform(fan, "bad", True)), (5, -1))
        expect(thrown_by(audience.Boo, self.theatre.perform, fan, "bad", False).getNote(), "boo")
        expect(fan.getHeard(), 3)

    def nonblocking(self):
        c = np.array([1, 2], np.int32)
        good = self.theatre.later.send(10, prmi.at(c, 5))
        c[0] = -99  # the call has its own copy
        bad = self.theatre.later.send(-1, prmi.at(c, 5))

        good.wait()
        assert good.done()
        result, text, b, _ = good.result()
        expect((result, text, c.tolist()), (11, "later", [11, 12]))
        expect_array(b, 2, [10, 20], np.int32)
        # The plain form waits.
        result, _, b, _ = self.theatre.later(1, prmi.at(c, 5))
        expect((result, b.tolist(), c.tolist()), (2, [1, 2], [12, 13]))
        expect(thrown_by(stage.Mishap, bad.result).getNote(), "negative")

    def oneway(self):
        amounts = np.array([0, 10], np.int32)
        for i in 1, 2, 3:
            amounts[0] = i
            self.theatre.post(amounts)
        prmi.flush(self.theatre)
        expect(self.theatre.getTotal(), 36)

        self.theatre.post([-1, 10])
        thrown_by(stage.Mishap, prmi.flush, self.theatre)
        expect(self.theatre.getTotal(), 36)

    def independent(self):
        """Client ranks 0 and 1 have server ranks 0 and 1 as their homes."""
        assert self.is_local or prmi.peer_size(self.theatre) == 3
        for _ in range(self.rank + 1):
            expect(self.theatre.home(4 + self.rank), 40 + 11 * self.rank)
        expect(self.theatre.home.send(7).result(), 70 + self.rank)

    def reductions(self):
        *scalars, least, who = self.theatre.vote()
        expect(scalars, [1, 0.5, True, 2j] if self.is_local else [6, 2.5, False, -8j])
        expect_array(least, 2, [0, 1 - self.servers], np.int64)
        expect(who, "v")

    def layouts(self):
        u = field(self.rows)
        placed = prmi.at(u, (self.first, 2))
        expect(self.grid.load(placed), 24)
        expect_array(self.grid.fetch(), (1, 2), field(range(1, 7)), np.float64)
        self.grid.negate(placed)
        expect(u.tolist(), (-field(self.rows)).tolist())
        u *= -1
        assert self.grid.negate.send(placed).result() is u
        expect(u.tolist(), (-field(self.rows)).tolist())
        expect_array(self.grid.squares(4), 1, [1, 4, 9, 16], np.int32)

        # Rank 0 has one element, and rank 1 three.
        x = np.array([1.0, 2, 3])
        expect(self.grid.stretch(x[: 1 + 2 * self.rank], 2)[0], 1 if self.is_local else 4)
        assert x.tolist() == ([2, 4, 6] if self.rank else [2, 2, 3])

    def cyclic(self):
        v = np.array(self.rows)
        self.grid.deal(prmi.at(v, self.first))
        expect(v.tolist(), [100 * self.first + step for step in (0, 101, 202)])

    def tangent(self):
        ramp, ones = self.block_of(np.arange(1.0, 7)), self.block_of(np.ones(6))
        expect(self.grid.energy(ramp, 2), 182.0)
        expect(self.grid.energy_tl(ramp, 2, ones, 0.5), (182.0, 0.5 * 91 + 2 * 2 * 21))

    def halo_part(self, **keywords):
        """This rank's rows, and a periodic halo of one row on each side."""
        return prmi.Part(self.rows, range(2, 6), halo=(1, 0), periodic=(True, False), **keywords)

    def client_parts(self):
        # The halo is not sent.
        prmi.set_part(self.grid, "load.u", self.halo_part())
        expect(self.grid.load(np.pad(field(self.rows), [(1, 1), (0, 0)], constant_values=-99)), 24)
        prmi.set_part(self.grid, "load.u", None)

        # Rank 0 asks for the squares of 6 and 1, and rank 1 for those of 5 and 2.
        a, b = 6 - self.rank, 1 + self.rank
        prmi.set_part(self.grid, "squares._retval", prmi.Part([a, b]))
        expect_array(self.grid.squares(6), 1, [a * a, b * b], np.int32)
        prmi.set_part(self.grid, "squares._retval", None)

        # The global array is [1, 2, fill, 1, 2, fill].
        box = [3 * self.rank], [3 * self.rank + 1], [1]
        prmi.set_part(self.grid, "moment.x", prmi.Part.boxes([box], shape=6, fill=100))
        expect(self.grid.moment([-99, 1, 2]), 1.0 + 4 + 300 + 4 + 10 + 600)
        prmi.set_part(self.grid, "moment.x", None)

    def own_memory(self):
        """Fetches into five rows of an array of six, with a halo, and with the middle row masked."""
        memory, wanted = np.full((2, 6, 4), -99.0)
        prmi.set_part(self.grid, "fetch.u", self.halo_part(mask=[True, True, False, True, True]))
        self.grid.fetch(out={"u": memory[:5]})
        wanted[[0, 1, 3, 4]] = field([3, 4, 6, 1] if self.rank else [6, 1, 3, 4])
        expect(memory.tolist(), wanted.tolist())
        prmi.set_part(self.grid, "fetch.u", None)

        # Without a part, lower bounds say which indices are wanted.
        mine = memory[:3]
        assert self.grid.fetch(out={"u": prmi.at(mine, (self.first, 2))}) is mine
        expect(mine.tolist(), field(self.rows).tolist())

        squares = np.zeros(4, np.int32)
        assert self.grid.squares(4, out={"_retval": squares}) is squares
        expect(squares.tolist(), [1, 4, 9, 16])

    def server_parts(self):
        h = np.array(self.rows, np.float64)
        self.grid.smooth(prmi.at(h, self.first))
        assert h.tolist() == ([8, 10, 6] if self.rank else [8, 4, 6])
        expect(self.grid.pick(prmi.at(np.array(self.rows) + 99, self.first - 1)), 615)
        wanted = [[-1, -1] if i % 2 else [10 * i, 10 * i + 1] for i in range(6)]
        expect_array(self.grid.patches(), (0, 0), wanted, np.float64)

    def records(self):
        # Rank 0 has three records, and rank 1 one.
        x = np.array([[i + 1, 10 + 10 * self.rank] for i in range(3 - 2 * self.rank)], np.float32)
        expect_array(self.grid.rowSums(prmi.at(x, (1, 1))), 1, x.sum(axis=1), np.float32)

        ids = np.array([1, 2, 3])
        self.grid.route([2, self.rank, 4], ids)
        expect(ids.tolist(), [1, 2, 3] if self.is_local else [201, 100 * self.rank + 2, 103])

    def weights(self):
        """Target t is the mean of sources 3t and 3t + 2 of the ramp, and rank t gives its links."""
        t = self.rank
        weights = prmi.Weights.fromLinks([t, t], [3 * t, 3 * t + 2], [0.5, 0.5])
        weights.setShapes([6], [2])
        prmi.set_part(self.grid, "moment.x", prmi.Part(weights=weights))
        expect(self.grid.moment(self.block_of(np.arange(1.0, 7))), 2.0 * 2 + 3 * 5)
        prmi.set_part(self.grid, "moment.x", None)

    def groups(self):
        """Each rank has a group of its own: two of the server's Props, and a local one."""
        group = prmi.Group([self.theatre.make(1), self.theatre.make(2), Prop.holding(3)])
        expect(group.getSize(), 3)
        expect(group.call("apply", 10, prmi.each([0.5, 1.5, 2.5])), ([11, 12, 13], [0.5, 3.0, 7.5]))
        expect(group.call("getValue", reduce="max"), 3)
        expect(group.call("label", "no. "), ["no. 1", "no. 2", "no. 3"])
        expect_array(group.call("scaled", prmi.at([1.0, 0.5], 1), reduce="sum"), 1, [6, 3], np.float64)

    def jobs(self):
        """A server of two ranks beside that of three, under the same names."""
        job = prmi.Job([os.environ["SCENES_JOB"], "two words"], ranks=2, memory_per_rank=1 << 20)
        with job.connect("theatre", stage.Theatre) as other:
            expect((prmi.peer_size(other), other.getTotal()), (2, 0))
        job.stop()
        expect(job.wait(), 143)
        thrown_by(prmi.JobException, job.connect, "theatre")


def play(is_local):
    scenes = Scenes(is_local)
    for name, where in map(str.split, (FOLDER / "scenes.txt").read_text().splitlines()):
        if where in ("both", "local" if is_local else "remote", "SCENES_JOB" in os.environ and "alike"):
            getattr(scenes, name)()
            if scenes.rank == 0:
                print(name, flush=True)
    scenes.close()
    prmi.finalize()
    expect(Prop.alive(), 0)
