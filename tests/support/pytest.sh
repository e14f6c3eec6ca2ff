#!/bin/bash
# Usage, from the build folder: bash pytest.sh FILE [PYTEST-OPTION...]
# Runs a file of Python tests, in the surroundings that lib.sh gives a shell test.
file=$(realpath "$1")
shift
. "$(dirname "$0")/lib.sh"

[[ $PYTHON != no ]] || skip "prmi was configured without Python"
# Other packages' plugins are slow to load.
export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
"$PYTHON" "$top_srcdir/tests/support/pytest_cases.py" -p no:cacheprovider --basetemp="$work/pytest" -q "$file" "$@" || exit
