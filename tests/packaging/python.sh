#!/bin/bash
# Installs with pip, from a checkout, a git URL, a wheel and an sdist, each into a new virtual environment, and runs a
# job from there. Start it in a build folder. It takes the last commit; releases.sh tries `make install`.
. "$(dirname "$0")/../support/lib.sh"
. "$top_srcdir/tests/packaging/users.sh"
. "$top_srcdir/tests/packaging/languages.sh"
[[ $PYTHON != no ]] || skip "prmi was configured without Python"

# Nothing of the build folder may be found, and the builds are to be quick.
PATH=${PATH#*"$top_builddir/tools:"}
unset PYTHONPATH PYTHONDONTWRITEBYTECODE MAKEFLAGS MAKELEVEL MFLAGS MPI_{CFLAGS,LIBS,FCFLAGS,FCLIBS}
export CFLAGS=-O0 FCFLAGS=-O0 PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_CACHE_DIR=$work/cache

# enter_venv NAME: it has the system's pip and NumPy.
enter_venv() {
    venv=$work/$1
    "$PYTHON" -m venv --system-site-packages --without-pip "$venv"
    find "$venv" | sort >"$venv.empty"
}

pip() {
    timeout 600 "$venv/bin/python" -m pip "$@"
}

runs_a_job() {
    local -x PATH=$venv/bin:$PATH
    expect_match "^$venv/" <(python3 -c 'import prmi; print(prmi.__file__)')
    with_the_python_manual python3
    sidlc --client=python tally.sidl
    expect_match 'def add|add:' "$(find . -name '*.pyi' -print -quit)"
    expect_equal "$("$top_builddir/tools/prmi" --version)" "$(prmi --version)"
}

# in_a_venv NAME REQUIREMENT
in_a_venv() {
    enter_venv "$1"
    pip install --no-build-isolation "$2"
    runs_a_job
}

uninstall_leaves_nothing() {
    pip uninstall --yes prmi
    expect_equal '' "$(find "$venv" | sort | diff "$venv.empty" -)"
}

make_checkout() {
    git clone -q "file://$top_srcdir" checkout
    mkdir checkout/build
    echo 'exit 1' >checkout/build/config.status
    find checkout -name .git -prune -o -type f -printf '%p %T@\n' -o -print | sort >checkout.before
}

checkout_is_untouched() {
    cd "$work"
    find checkout -name .git -prune -o -type f -printf '%p %T@\n' -o -print | sort | diff checkout.before -
}

from_the_checkout() {
    FC=no in_a_venv from_checkout "$work/checkout"
    uninstall_leaves_nothing
}

# pip keeps the wheel that it has built of a commit.
from_git() {
    in_a_venv from_git "git+file://$work/checkout@$(git -C "$work/checkout" rev-parse HEAD)"
    wheel=$(pip cache list --format=abspath)
    uninstall_leaves_nothing
}

make_sdist() {
    "$PYTHON" -m build --sdist --no-isolation --outdir "$work" "$work/checkout" >sdist.log 2>&1
    sdist=$(echo "$work"/prmi-*.tar.gz)
    tar -tf "$sdist" >sdist.files
    expect_match '^prmi-[0-9.]+/PKG-INFO$' sdist.files
    ! grep -E '/build/|__pycache__|autom4te' sdist.files || fail "the sdist has more than sources"
}

# It must do without Autotools.
from_the_sdist() {
    FC=no AUTOCONF=false AUTOMAKE=false ACLOCAL=false AUTOM4TE=false in_a_venv from_sdist "$sdist"
    uninstall_leaves_nothing
}

from_the_wheel() {
    expect_match '/prmi-[0-9.]+-cp311-abi3-linux_\w+\.whl$' <(echo "$wheel")
    in_a_venv from_wheel "$wheel"
    prefix=$("$venv/bin/python" -m prmi_prefix)
    expect_match '^Requires: numpy$' <(pip show prmi)
    test -f "$prefix/../prmi/py.typed" -a -f "$prefix/../prmi/sidl/__init__.pyi"
    ! grep -rlE 'prmi-wheel|/prmi-[^/]*/prmi-[0-9]' "$prefix" "$prefix/../prmi" || fail "these files name the build's folders"
    ! readelf -d "$prefix/../prmi/_core.abi3.so" | grep libpython || fail "the extension is tied to one Python"
}

# The next three go on with the installation of from_the_wheel.

with_a_compiled_partner() {
    local -x PATH=$venv/bin:$PATH PKG_CONFIG_PATH=
    local prefix=$work/partner
    a_new_pair "$([[ $FC == no ]] && echo c || echo fortran)" python
}

with_cmake_and_the_wheel() {
    local installed=$prefix prefix=$work/partner
    enter_project cmake
    cmake -B out -DCMAKE_PREFIX_PATH="$installed"
    cmake --build out -j 2
    run_pair out
}

# The same files, in another folder, under a later Python and NumPy 2.
the_wheel_moves() {
    mv "${prefix%/*}" "$work/moved"
    PYTHONPATH=$work/moved with_the_python_manual "$PYTHON_WITH_JAX"
}

says_what_is_missing() {
    enter_venv lacking
    mkdir "$work/few"
    ln -s "$(command -v git)" "$(command -v make)" "$(command -v pkg-config)" "$work/few"
    expect_failure 'needs autoreconf, automake, libtoolize \(Debian: autoconf automake libtool\)' \
        env PATH="$work/few" "$venv/bin/python" -m pip install "$work/checkout"
    PKG_CONFIG_LIBDIR=$work/few FC=no expect_failure 'does not find uuid: install it \(Debian: uuid-dev\)' pip install "$sdist"
}

test_case make_checkout
test_case make_sdist
test_case says_what_is_missing
test_case from_git
test_case from_the_checkout
test_case from_the_sdist
test_case checkout_is_untouched
test_case from_the_wheel
test_case with_a_compiled_partner
test_case with_cmake_and_the_wheel
if [[ $PYTHON_WITH_JAX == no ]]; then
    echo "case skipped: the_wheel_moves (it needs the environment from conda-forge that scripts/test makes)"
else
    test_case the_wheel_moves
fi
