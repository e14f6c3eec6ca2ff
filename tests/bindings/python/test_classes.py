"""Loading SIDL, and the classes that stand for it, in one process."""

import copy
import dataclasses
import enum
import inspect
import pickle
import pydoc
import sys
import weakref

import laboratory
import numpy as np
import prmi
import pytest
from laboratory import lab


def test_equal_declarations_give_the_same_classes(tmp_path):
    again = prmi.load(text=laboratory.SIDL.read_text() + "package other version 1 {}").lab
    assert (again.Mirror, again.Heat, again.Spill) == (lab.Mirror, lab.Heat, lab.Spill)
    (tmp_path / "user.sidl").write_text("package user version 1 { class Leak extends lab.Spill {} }")
    user = prmi.load(tmp_path / "user.sidl", repositories=laboratory.SIDL.parent).user
    assert issubclass(user.Leak, lab.Spill)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_file_from_windows_reads_like_a_clean_one(tmp_path, encoding):
    path = tmp_path / "my models é.sidl"
    path.write_bytes(f"/** Température */\r\npackage w{len(encoding)} version 1 {{}}\r\n".encode(encoding))
    assert getattr(prmi.load(path), f"w{len(encoding)}").__doc__ == "Température"


def test_errors_have_their_place(tmp_path):
    with pytest.raises(prmi.IOException, match=r"<text>:2:.*oneway"):
        prmi.load(text="package p version 1 { class C {\n oneway void f(out int x); } }")
    with pytest.raises(prmi.IOException, match=r"nothing\.sidl: No such file"):
        prmi.load(tmp_path / "nothing.sidl")
    with pytest.raises(AttributeError, match=r"lab has no 'Miror'. It has: .*Mirror"):
        _ = lab.Miror


def test_a_notebook_can_load_changed_sidl():
    text = """package cell version 1 {
      struct Pair { %s }
      class Box { Pair get(); Lid lid(); }
      class Lid { %s }
    }"""
    for fields, values, method in [
        ("int a;", [1], "f"),
        ("string s; double a;", ["x", 2.5], "f"),
        ("int a;", [3], "g"),
    ]:
        cell = prmi.load(text=text % (fields, f"int {method}();")).cell
        made = type("Lid", (cell.Lid,), {method: lambda self: 7})

        class Box(cell.Box):
            def get(self, pair=cell.Pair(*values)):  # noqa: B008
                return pair

            def lid(self, made=made):
                return made()

        assert cell.Box().get() == cell.Pair(*values)
        assert getattr(cell.Lid.cast(cell.Box().lid()), method)() == 7


def test_enums_and_structs_are_pythons_own():
    assert issubclass(lab.Heat, enum.IntEnum)
    assert {each.name: each.value for each in lab.Heat} == {"cold": 0, "warm": 5, "None_": -1}
    assert [field.name for field in dataclasses.fields(lab.Spot)] == ["x", "lambda_"]


def test_sidl_that_is_changed_back_gets_its_exceptions_back(launch):
    text = "package undo version 1 { class E extends sidl.SIDLException {%s} class C { void f() throws E; } }"
    server = launch.start(
        f"import prmi; undo = prmi.load(text={text % ''!r}).undo\n"
        "class C(undo.C):\n def f(self): raise undo.E('thrown')\n"
        "prmi.publish(C(), 'undo'); prmi.serve(clients=1)"
    )
    for body in "", "int code();", "":
        undo = prmi.load(text=text % body).undo
    with undo.C.connect("undo") as proxy, pytest.raises(undo.E, match="thrown"):
        proxy.f()
    server.finish()


def test_a_twin_belongs_to_the_version_that_it_came_with(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    text = 'package slope version 1 { class C { %attrib{tangent="x,_retval"} double f(in double x); } }'
    slope = prmi.load(text=text).slope

    class ByDifferences(slope.C):
        def f_tl(self, x, x_tl):
            return self.f(x), self.f(x + x_tl) - self.f(x)

    class Twice(ByDifferences):
        def f(self, x):
            return 2 * x

    class Whole(Twice):
        f, f_tl = Twice.f, ByDifferences.f_tl

    class Thrice(Whole):
        def f(self, x):
            return 3 * x

    assert slope.C.cast(Twice()).f_tl(1, 2) == (2, 4)
    assert slope.C.cast(Thrice()).f(1) == 3
    with pytest.raises(prmi.LangSpecificException, match="Thrice lacks f_tl"):
        slope.C.cast(Thrice()).f_tl(1, 2)


def test_a_changed_comment_is_shown():
    text = "package told version 1 { /** @ */ struct S { int a; } /** @ */ class C { /** @ */ void f(); } }"
    for word in "Old", "New":
        told = prmi.load(text=text.replace("@", word)).told
        assert all(each.__doc__.startswith(word) for each in (told.S, told.C, told.C.f))


@pytest.mark.parametrize(
    "both",
    [
        "enum T { lambda, lambda_ }",
        "enum T { mro, mro_ }",
        "struct T { int lambda; int lambda_; }",
        "interface I { void lambda(); } interface T extends I { void lambda_(); }",
        "class T { void f(in int lambda, in int lambda_); }",
        "package lambda_ { class X {} } class lambda {}",
    ],
)
def test_names_that_python_would_confuse_are_refused(both):
    with pytest.raises(prmi.IOException, match="would both be called (lambda|mro)_ in Python"):
        _ = prmi.load(text=f"package twice version 1 {{ {both} }}").twice.T


def test_names_that_python_uses_itself():
    own = prmi.load(
        text="""package own version 1 {
          struct S { int mro; int b; }
          class C { void f(in int out, out array<int,1> a); }
        }"""
    ).own
    assert own.S(1, 2).mro == 1
    assert str(inspect.signature(own.C.f)) == "(self, /, out)"


def test_help_shows_the_comments():
    text = pydoc.render_doc(lab.Mirror, renderer=pydoc.plaintext)
    assert "Gives back what it gets." in text
    assert "echo(self, /, a, *, out=None)\n |      The same array." in text
    assert "dot(self, /, x, y)" in text
    assert "Gives: _retval, u" in lab.Mirror.wrong.__doc__
    assert "The same array." in pydoc.render_doc(lab.Mirror().echo)
    assert "How hot it is." in pydoc.render_doc(lab)
    assert "Appends to the dimension's list." in pydoc.render_doc(prmi.Part)
    assert str(inspect.signature(lab.Mirror().pass_)) == "(lambda_, other)"


def test_a_missing_method_is_an_error_at_instantiation():
    shop = prmi.load(
        text="package shop version 1 { interface Door { void open(); } class Till { int a(); int b(); } }"
    ).shop
    with pytest.raises(TypeError, match=r"nothing implements shop\.Till"):
        shop.Till()
    with pytest.raises(TypeError, match="is an interface"):
        shop.Door()

    class Half(shop.Till, shop.Door):
        def a(self):
            return 1

    with pytest.raises(TypeError, match=r"Half lacks b, open of shop\.Till"):
        Half()

    class Rest:
        def b(self):
            return 2

        def open(self):
            pass

    class Whole(Half, Rest):
        pass

    till = shop.Till.cast(Whole())
    assert (till.a(), till.b(), shop.Door.cast(till).open()) == (1, 2, None)
    assert lab.Mirror.cast(till) is None
    with pytest.raises(TypeError, match="one parent"):
        type("Both", (shop.Till, lab.Token), {})


def test_sidl_methods_may_have_the_names_of_ours():
    text = "package io version 1 { class File { int close(); int connect(); static int cast(in int x); } }"
    io = prmi.load(text=text).io
    with pytest.raises(TypeError, match="close, connect, cast"):
        type("Lazy", (io.File,), {})()

    class File(io.File):
        def close(self):
            return 1

        connect = close

        @classmethod
        def cast(cls, x):
            return x + 1

    with prmi.cast(File(), io.File) as file:
        assert (file.close(), file.connect(), io.File.cast(1)) == (1, 1, 2)
    with pytest.raises(ValueError, match=r"closed io\.File"):
        file.close()


def test_an_instance_lives_while_python_or_the_library_has_it():
    token = laboratory.Token(3)
    alive = weakref.ref(token)
    group = prmi.Group([token])
    del token
    token = group.getMember(0)
    assert token is alive()
    group.clear()
    group.add(token)
    assert group.call("getValue") == [3]
    del group, token
    assert alive() is None


def test_a_copy_of_an_instance_is_another_object():
    token = laboratory.Token(3)
    assert token.isSame(token)
    copies = [copy.copy(token), copy.deepcopy(token), pickle.loads(pickle.dumps(token))]
    for value, each in enumerate(copies):
        each.value = value
        assert not each.isSame(token)
    assert prmi.Group([token, *copies]).call("getValue") == [3, 0, 1, 2]


def test_an_exception_with_its_own_init_keeps_its_text():
    class Deep(lab.Flood):
        def __init__(self, metres):
            self.metres = metres

        def __str__(self):
            return f"{self.metres} m"

    class Watcher(lab.Watcher):
        def see(self, step):
            raise Deep(step)

    with pytest.raises(Deep) as caught:
        lab.Watcher.cast(Watcher()).see(2)
    assert caught.value.getNote() == "2 m"
    assert type(lab.Flood("plain")) is lab.Flood


def test_a_subclass_may_extend_pythons_classes_too():
    class Leak(lab.Spill, OSError):
        pass

    scope = {"lab": lab, "Leak": Leak}
    exec("class Table(lab.Watcher, dict):\n def see(self, step): raise Leak(self[step])", scope)
    with pytest.raises(OSError, match="drips"):
        lab.Watcher.cast(scope["Table"]({1: "drips"})).see(1)


def test_a_from_clause_answers_under_the_old_name():
    text = "interface I { int f(); } class C implements I { int f[New]() from I.f; }"
    renaming = prmi.load(text=f"package renaming version 1 {{ {text} }}").renaming
    made = type("C", (renaming.C,), {"fNew": lambda self: 4})()
    assert made.f() == renaming.I.cast(made).f() == 4


def test_an_interrupt_is_not_taken_for_a_wrong_value():
    class Slow:
        def __float__(self):
            return 1.0

        def __array__(self, *args, **options):
            raise KeyboardInterrupt

    class Unprintable(lab.Spill):
        def __str__(self):
            raise KeyboardInterrupt

    class Watcher(lab.Watcher):
        def see(self, step):
            raise Unprintable

    with pytest.raises(KeyboardInterrupt):
        prmi.Part().setFill(Slow())
    with pytest.raises(KeyboardInterrupt):
        lab.Watcher.cast(Watcher()).see(1)


def test_part_and_new_array_need_a_running_method():
    with pytest.raises(RuntimeError, match=r"prmi\.cast"):
        laboratory.Mirror().ramp(3)


def test_an_rarray_in_an_inout_struct_shrinks_but_cannot_grow():
    shelf = prmi.load(
        text="""package shelf version 1 {
          struct Row { int n; rarray<double,1> items(n); }
          struct Rows { Row top; }
          class Cutter { void resize(inout Rows rows, in int n); }
        }"""
    ).shelf

    class Cutter(shelf.Cutter):
        def resize(self, rows, n):
            return shelf.Rows(shelf.Row(n, np.full(n, 7.0)))

    cutter, rows = shelf.Cutter.cast(Cutter()), shelf.Rows(shelf.Row(2, [1.0, 2.0]))
    assert cutter.resize(rows, 1).top.items.tolist() == [7]
    with pytest.raises(prmi.Error, match="field 'items': an rarray cannot grow"):
        cutter.resize(rows, 3)


crew = prmi.load(
    text="""package crew version 1 { class Hand {
      double work(in double x, in int y, out int who, inout array<double,1> v);
      void scale(inout rarray<double,1> v(n), in int n);
    } }"""
).crew


class Hand(crew.Hand):
    def __init__(self, number):
        self.number = number

    def work(self, x, y, v):
        if y < 0:
            raise lab.Spill(f"hand {self.number}")
        return x * y, self.number, v + self.number

    def scale(self, v):
        v *= self.number


def test_a_group_deals_gathers_and_reduces():
    group, v = prmi.Group([Hand(2), Hand(3)]), np.zeros(1)
    assert len(group) == 2
    results, whos, vs = group.call("work", 0.5, prmi.each([2, 4, 6]), v=v)
    assert (results, whos, np.ravel(vs).tolist(), v[0]) == ([1, 2, 3], [2, 3, 2], [2, 3, 2], 0)
    total, who, summed = group.call("work", 1, 5, v, reduce="sum")
    assert (total, who, summed.tolist(), v[0]) == (10, 5, [5], 0)
    assert group.call("work", 1, 5, v, reduce={"who": "max"})[:2] == ([5, 5], 3)
    rows = [np.ones(1), np.ones(2)]
    group.call("scale", prmi.each(rows))
    assert [row.tolist() for row in rows] == [[2], [3, 3]]


def test_a_group_tells_who_failed():
    group, v = prmi.Group([Hand(2), Hand(3)]), np.zeros(1)
    with pytest.raises(lab.Spill) as caught:
        group.call("work", 1, prmi.each([5, -1, 6, -1]), v)
    assert [(rank, str(cause)) for rank, cause in caught.value.causes] == [(1, "hand 3")] * 2
    assert caught.value.results[0] == [5, 0, 6, 0]
    for args, options, kind, words in [
        ((1, prmi.each([1]), v), {}, ValueError, "1 values for 'y'"),
        ((prmi.each([1, 2]), prmi.each([1, 2, 3]), v), {}, ValueError, "3 values for 'y'"),
        ((1, prmi.each([1, "2"]), v), {}, TypeError, "argument 'y'"),
        ((1, 1, v), {"reduce": "mean"}, ValueError, "'mean'"),
        ((1, 1, v), {"reduce": {"whom": "max"}}, ValueError, "whom"),
        ((1, 1, v), {"reduce": "and"}, prmi.PreViolation, "no such reduction"),
    ]:
        with pytest.raises(kind, match=words):
            group.call("work", *args, **options)
    with pytest.raises(prmi.PreViolation, match="no method 'rest'"):
        group.call("rest")
    with pytest.raises(prmi.RankException, match="no members"):
        prmi.Group().call("work")
