"""pip's way to build prmi (PEP 517): configure and make, in a copy of the sources.

A wheel has two packages. `prmi` is the binding, and `prmi_prefix` is what `make install` puts under a prefix.
configure takes its settings from the environment, as in `MPICC=mpicc.openmpi pip install .`.
"""

import base64
import contextlib
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

try:
    import tomllib
except ImportError:
    sys.exit(f"prmi needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION = re.findall(r"AC_INIT\(\[prmi\], \[(.*?)\]", (ROOT / "configure.ac").read_text("utf-8"))[0]
RELEASE = f"prmi-{VERSION}"
TAG = "cp311-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())

# The build is made for this site-packages, which does not exist. relocate() takes it out of all files.
SITE = "/prmi-wheel"
PREFIX = f"{SITE}/prmi_prefix"

# Importing this file has left its bytecode in the checkout.
shutil.rmtree(HERE / "__pycache__", ignore_errors=True)


def need(**packages: str) -> None:
    """Each keyword is a program, with the Debian package that has it."""
    missing = {name.replace("_", "-"): package for name, package in packages.items()}
    missing = {name: package for name, package in missing.items() if not shutil.which(name)}
    if missing:
        sys.exit(f"Building prmi needs {', '.join(missing)} (Debian: {' '.join(missing.values())}).")


def run(folder: Path, *command: str) -> None:
    # A make that has started pip is not to steer this one.
    environment = {
        name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL")
    }
    if subprocess.run(command, cwd=folder, env=environment, check=False).returncode != 0:
        sys.exit(f"prmi was not built: {command[0]} failed, and says why above. See docs/install.md.")


def source_files() -> Iterator[Path]:
    """What git tracks; without git, all but builds, virtual environments and hidden folders."""
    if (ROOT / ".git").exists():
        need(git="git")
        listing = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        yield from (ROOT / name for name in os.fsdecode(listing.stdout).split("\0"))
        return
    if (ROOT / "config.status").exists():
        sys.exit(f"{ROOT} has a build among its sources. Run `make distclean` there first.")
    for folder, folders, files in os.walk(ROOT):
        if "config.status" in files or "pyvenv.cfg" in files:
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name != "autom4te.cache"]
        yield from (Path(folder, name) for name in files)


@contextlib.contextmanager
def copy_of_sources() -> Iterator[Path]:
    """A temporary folder with the sources and a configure script."""
    with tempfile.TemporaryDirectory(prefix="prmi-") as scratch:
        copy = Path(scratch, RELEASE)
        for file in filter(Path.is_file, source_files()):
            target = copy / file.relative_to(ROOT)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, target)
        if not (copy / "configure").exists():
            need(autoreconf="autoconf", automake="automake", libtoolize="libtool", pkg_config="pkg-config")
            run(copy, "autoreconf", "--install")
            shutil.rmtree(copy / "autom4te.cache", ignore_errors=True)
        yield copy


def install(sources: Path) -> Path:
    """Builds only what is installed, and gives the folder that stands for SITE."""
    build = sources / "build"
    build.mkdir(exist_ok=True)
    # The first path is the extension's, and the second that of libraries and commands. In a file they are
    # safe from the shells that make and libtool start.
    (build / "origin").write_text("-rpath $ORIGIN/../prmi_prefix/lib -rpath $ORIGIN/../lib\n")
    run(
        build,
        "../configure",
        f"--prefix={PREFIX}",
        f"--libdir={PREFIX}/lib",
        "--disable-dependency-tracking",
        f"PYTHON={sys.executable}",
        f"pythondir={SITE}",
        "CXX=no",
        *(f"{flags}={os.environ.get(flags, '-O2')}" for flags in ("CFLAGS", "FCFLAGS")),
        f"LDFLAGS=-Wl,@{build}/origin {os.environ.get('LDFLAGS', '')}",
        f"LT_SYS_LIBRARY_PATH={PREFIX}/lib:",  # so that libtool writes no path of its own
    )
    run(build, "make", f"-j{len(os.sched_getaffinity(0))}", "installables")
    run(build, "make", f"DESTDIR={build}/staged", "install-exec", "install-data")
    return Path(f"{build}/staged{SITE}")


def relocate(prefix: Path) -> None:
    """Makes an installation work from any folder, and without symbolic links, which a wheel cannot hold."""
    shutil.rmtree(prefix / "libexec")  # Babel's commands know the prefix by heart.
    for archive in prefix.glob("lib/*.la"):
        library = archive.with_suffix(".so")
        soname = re.findall(r"dlname='(.*)'", archive.read_text())[0]
        library.resolve().replace(library.with_name(soname))
        library.unlink()
        library.write_text(f"INPUT({soname})\n")
        archive.unlink()
    for file in prefix.glob("lib/pkgconfig/*.pc"):
        text = file.read_text().replace(PREFIX, "${pcfiledir}/../..").replace(SITE, "${pcfiledir}/../../..")
        file.write_text(re.sub(r"(?m)^python=.*", "python=python3", text))
    for file in prefix.glob("lib/cmake/prmi/*"):
        file.write_text(file.read_text().replace(PREFIX, "${CMAKE_CURRENT_LIST_DIR}/../../.."))


def metadata() -> str:
    fields = [
        ("Metadata-Version", "2.2"),
        ("Name", PROJECT["name"]),
        ("Version", VERSION),
        ("Summary", PROJECT["description"]),
        ("Requires-Python", PROJECT["requires-python"]),
        ("Description-Content-Type", "text/markdown"),
        *(("Classifier", classifier) for classifier in PROJECT["classifiers"]),
        *(("Requires-Dist", dependency) for dependency in PROJECT["dependencies"]),
    ]
    for extra, dependencies in PROJECT["optional-dependencies"].items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", f'{dependency}; extra == "{extra}"') for dependency in dependencies]
    readme: str = (ROOT / PROJECT["readme"]).read_text("utf-8")
    return "".join(f"{name}: {value}\n" for name, value in fields) + "\n" + readme


def pack(site: Path, wheel: Path) -> None:
    record = f"{RELEASE}.dist-info/RECORD"
    files = [file for file in site.rglob("*") if file.is_file() and file.suffix != ".pyc"]
    lines = []
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(files, key=lambda file: (file.parent.suffix == ".dist-info", file)):
            data, name = file.read_bytes(), file.relative_to(site)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            lines.append(f"{name},sha256={digest},{len(data)}\n")
            archive.write(file, name)
        archive.writestr(record, "".join(lines) + f"{record},,\n")


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    """With this, pip knows what prmi needs before anything is compiled."""
    folder = Path(metadata_directory, f"{RELEASE}.dist-info")
    folder.mkdir(exist_ok=True)
    (folder / "METADATA").write_text(metadata(), "utf-8")
    (folder / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: prmi\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    )
    scripts = "".join(f"{name} = {function}\n" for name, function in PROJECT["scripts"].items())
    (folder / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")
    return folder.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    need(make="make", pkg_config="pkg-config")
    wheel = Path(wheel_directory, f"{RELEASE}-{TAG}.whl")
    with copy_of_sources() as sources:
        site = install(sources)
        relocate(site / "prmi_prefix")
        shutil.copytree(HERE / "prmi_prefix", site / "prmi_prefix", dirs_exist_ok=True)
        prepare_metadata_for_build_wheel(str(site))
        pack(site, wheel)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """It has the configure script, and so needs no Autotools."""
    sdist = Path(sdist_directory, f"{RELEASE}.tar.gz")
    with copy_of_sources() as sources, tarfile.open(sdist, "w:gz") as archive:
        (sources / "PKG-INFO").write_text(metadata(), "utf-8")
        archive.add(sources, RELEASE)
    return sdist.name
