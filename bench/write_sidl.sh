#!/bin/bash
# write_sidl.sh LINES: prints a package of interfaces and classes, with comments, in units of 50 lines.
set -euo pipefail

echo 'package big version 1.0 {'
for ((unit = 0; unit < $1 / 50; unit++)); do
    echo "  interface Shape$unit {"
    for ((method = 0; method < 7; method++)); do
        printf '%s\n' "    /** Measures something, in way $method. */" \
            "    double measure$method(in int count, inout array<double,2> values," "        out string remark);"
    done
    printf '%s\n' '  }' '' "  class Mesh$unit implements-all Shape$unit {"
    for ((method = 0; method < 8; method++)); do
        printf '%s\n' "    /** Refines the mesh, in way $method. */" \
            "    Shape$unit refine$method(in Shape$((unit / 2)) other, in long level)" \
            '        throws sidl.SIDLException;'
    done
    echo '  }'
done
echo '}'
