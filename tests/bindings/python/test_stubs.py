"""The stubs of `sidlc --client=python`: what mypy makes of them, and whether they match the real classes."""

import ast
import dataclasses
import enum
import functools
import shutil
import subprocess
import sys
from pathlib import Path

import prmi
import pytest
from conftest import SECONDS

HERE = Path(__file__).parent
SIDL = [HERE.parent / "scenes" / "stage.sidl", HERE / "typed.sidl"]
BUILT_IN = Path(prmi.__file__).parent


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stubs")
    subprocess.run(["sidlc", "--client=python", "-w", "-o", folder, *SIDL], check=True, timeout=SECONDS)
    return folder


@pytest.fixture(scope="module")
def modules(folder):
    """Each stub's syntax tree, and the package that it stands for."""
    found = []
    for root, outermost, pattern in (folder, prmi.load(*SIDL), "**/*.pyi"), (BUILT_IN, prmi, "sidl*/*.pyi"):
        for path in root.glob(pattern):
            names = [name for name in path.relative_to(root).with_suffix("").parts if name != "__init__"]
            found.append((ast.parse(path.read_bytes()), functools.reduce(getattr, names, outermost)))
    assert len(found) == 12
    return found


@pytest.fixture(scope="module")
def classes(modules):
    """Each public class of the stubs, the bases that they give it, and the real one."""
    found = []
    for tree, package in modules:
        nodes = named(tree, ast.ClassDef)
        for name in public(nodes):
            bases = nodes.get(f"_{name}_as_served", nodes[name]).bases
            found.append((nodes[name], [base.attr for base in bases], getattr(package, name)))
    return found


def named(parent, kind):
    return {node.name: node for node in parent.body if isinstance(node, kind)}


def public(names):
    return [name for name in names if not name.startswith("_")]


def test_mypy_takes_right_code_and_finds_each_mistake(folder):
    pytest.importorskip("mypy")
    for name in "typed_right.py", "typed_wrong.py":
        shutil.copy(HERE / name, folder)
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", "."]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=SECONDS)
    assert run.stdout.startswith("Success: no issues found in 8 source files"), run.stdout + run.stderr


def test_packages_have_the_same_members(modules):
    for tree, package in modules:
        inner = [node.names[0].asname for node in tree.body if isinstance(node, ast.ImportFrom)]
        assert sorted(inner + public(named(tree, ast.ClassDef))) == sorted(dir(package))


def test_enums_and_structs_have_the_same_members(classes):
    for node, _, real in classes:
        if issubclass(real, enum.IntEnum):
            values = [each for each in node.body if isinstance(each, ast.Assign)]
            declared = [(each.targets[0].id, ast.literal_eval(each.value)) for each in values]
            assert declared == [(name, int(value)) for name, value in real.__members__.items()]
        elif not issubclass(real, prmi.Object):
            fields = [each.target.id for each in node.body if isinstance(each, ast.AnnAssign)]
            assert fields == [field.name for field in dataclasses.fields(real)]
            assert fields == [each.arg for each in named(node, ast.FunctionDef)["__init__"].args.args[1:]]


def test_classes_have_the_same_bases_and_methods(classes):
    for node, bases, real in classes:
        if not issubclass(real, prmi.Object):
            continue
        assert bases == [base.__name__ for base in real.__bases__]
        methods = named(node, ast.FunctionDef)
        assert list(methods) == public(vars(real))
        for name, declared in methods.items():
            method = vars(real)[name]
            inputs = [] if method.is_static else ["self"]
            inputs += [each.keyword for each in method.inputs]
            assert [each.arg for each in declared.args.args] == inputs
            gives_arrays = any(each.mode == "out" and each.kind == "array" for each in method.outputs)
            assert bool(declared.args.kwonlyargs) == (gives_arrays and "out" not in inputs)
            has_send = "nonblocking " in method.signature and not method.is_static
            assert (declared.decorator_list[0].attr == "nonblocking") == has_send


def test_comments_stay_text(modules):
    tree, package = next(each for each in modules if each[1].__name__ == "typed")
    assert ast.get_docstring(tree) == package.__doc__
    assert '\n# mypy: ignore-errors\n""" import os' in package.__doc__
    nodes = named(tree, ast.ClassDef)
    assert ast.get_docstring(nodes["None_"]) == 'Ends in a quote: ""'
    assert ast.get_docstring(nodes["Thing"]) == "Ends in a backslash, after \\N{nothing} and \\x: \\"
    lines = ast.get_docstring(named(nodes["Thing"], ast.FunctionDef)["lambda_"]).split("\n")
    assert lines == ["'''Several''' \"\"\"\" lines, größer,", "", "after an empty one."]
