"""start.py WORK SIDL: `import prmi` and loading that file, beside `import numpy`, in new interpreters."""

import subprocess
import sys

from measure import print_sample

ROUNDS = 31

WAYS = {
    "numpy": "import numpy",
    "prmi": """
import prmi
big = prmi.load(sys.argv[1]).big
for unit in range(40):
    shape, mesh = getattr(big, f"Shape{unit}"), getattr(big, f"Mesh{unit}")
    assert issubclass(mesh, shape) and "in way 7" in mesh.refine7.__doc__ and callable(shape.measure6)
assert "numpy" in sys.modules
""",
}

work, sidl = sys.argv[1:]
for turn in range(1 + ROUNDS):
    for way, code in WAYS.items():
        timed = f"import sys, time\nstart = time.perf_counter()\n{code}\nprint(time.perf_counter() - start)"
        seconds = float(subprocess.check_output([sys.executable, "-c", timed, sidl]))
        if turn > 0:
            print_sample(work, way, seconds)
