"""What the Python client and the Python server both use: the SIDL, and the samples of stage.sidl."""

from pathlib import Path

import numpy as np
import prmi

FOLDER = Path(__file__).parent.parent
packages = prmi.load(FOLDER / "stage.sidl", FOLDER / "audience.sidl")
stage, audience = packages.stage, packages.audience
Prop = stage.props.Prop

FLOAT, DOUBLE = (
    (float(limits.max), -float(limits.tiny)) for limits in map(np.finfo, (np.float32, np.float64))
)

# By the name in "doBool": the samples X and Y, the name in "doBools", and the dtype of that method's arrays.
SAMPLES = {
    "Bool": (True, False, "Bools", np.bool_),
    "Char": ("~", " ", "Chars", "S1"),
    "Int": (2**31 - 1, -(2**31), "Ints", np.int32),
    "Long": (2**63 - 1, -(2**63), "Longs", np.int64),
    "Float": (*FLOAT, "Floats", np.float32),
    "Double": (*DOUBLE, "Doubles", np.float64),
    "Fcomplex": (complex(*FLOAT), -1.5 + 2.5j, "Fcomplexes", np.complex64),
    "Dcomplex": (complex(*DOUBLE), -1.5 + 2.5j, "Dcomplexes", np.complex128),
    "Opaque": (2**40 + 8, 0, "Opaques", np.uintp),
    "String": (" two words", "", "Strings", object),
    "Mood": (stage.Mood.sour, stage.Mood.glad, "Moods", np.int64),
}
POINTS = stage.Point(0.25, "x"), stage.Point(-8, "y")


def expect(found, wanted):
    """The values are equal and of one type, and so are the members of tuples and lists."""
    assert type(found) is type(wanted), f"{found!r} is not of the type of {wanted!r}"
    assert found == wanted, f"{found!r} is not {wanted!r}"
    if isinstance(wanted, tuple | list):
        for pair in zip(found, wanted, strict=True):
            expect(*pair)


def expect_array(found, lower, wanted, dtype):
    """A received array has those lower bounds and elements."""
    expect(prmi.lower(found), lower if isinstance(lower, tuple) else (lower,))
    expect(found.dtype, np.dtype(dtype))
    expect(found.tolist(), np.array(wanted, dtype).tolist())


def expect_props(found, lower, values):
    expect(prmi.lower(found), (lower,))
    expect([prop.getValue() for prop in found], values)


def new_props(*values):
    return np.array([Prop.holding(value) for value in values], object)


def tens(rows, columns, dtype=np.float64, order="C"):
    """The elements 10i + j."""
    return np.add.outer(10 * np.asarray(rows), np.asarray(columns)).astype(dtype, order=order)


def field(rows):
    return tens(rows, range(2, 6))


TABLE_LOWER = (2, -1)


def table(order="C"):
    return tens(range(2, 4), range(-1, 2), np.int32, order)


# The arguments of Values.dimensions.
CUBE_LOWER, CUBE = (1, 0, -2), np.add.outer(10 * tens(range(1, 3), range(3)), [-2, -1])
DEEP_LOWER, DEEP = (
    (1, 2, 3, 4, 5, 6, 7),
    tens(range(1, 3), range(7, 10), np.int64).reshape(2, 1, 1, 1, 1, 1, 3),
)
INDEX_SUMS = np.add.outer(range(2, 4), range(-1, 2))
FLAGS, WORDS = INDEX_SUMS == 2, "w" * INDEX_SUMS.astype(object)


def new_record(k):
    return stage.Record(
        flag=k % 2 == 1,
        count=k << 40,
        z=complex(k, -k),
        label="r" * k,
        mood=stage.Mood.glad if k % 2 else stage.Mood.sour,
        point=stage.Point(k + 0.5, "p"),
        list=prmi.at([k, k + 1], -1),
        prop=Prop.holding(k),
    )


def expect_record(found, k):
    wanted = new_record(k)
    for name in "flag", "count", "z", "label", "mood", "point":
        expect(getattr(found, name), getattr(wanted, name))
    expect_array(found.list, -1, [k, k + 1], np.int32)
    expect(found.prop.getValue(), k)


def expect_packet(found, fixed, items):
    expect(found.n, len(items))
    expect_array(found.fixed, 0, fixed, np.int32)
    expect_array(found.items, 0, items, np.float64)
