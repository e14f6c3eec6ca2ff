"""Looks into the running job of ../heat, from a plain python3 or a notebook. In one folder:

export PRMI_NAMES=.prmi                           # names that the viewer sees too
prmi run -n 3 ./solver 2 : -n 2 ./driver 300 &    # for two clients, and a minute
python3 viewer.py
"""

import sys

import matplotlib.pyplot as plt
import prmi

with prmi.connect("solver") as solver:  # no SIDL: the solver describes its methods
    ranks = prmi.peer_size(solver)
    u = solver.fetch()  # the rows of all its ranks, between two of the driver's calls

if u.size == 0:
    sys.exit("The solver has no plate yet. Start the driver first.")

figure, axes = plt.subplots(figsize=(7, 2.7), layout="constrained")
figure.colorbar(axes.imshow(u, cmap="inferno"), label="temperature", shrink=0.8)
axes.set(title=f"The plate, from the solver's {ranks} ranks", xlabel="column", ylabel="row")
figure.savefig("viewer.png")
print(f"viewer.png shows {u.shape[0]} by {u.shape[1]} cells: mean {u.mean():.3f}, hottest {u.max():.3f}")
