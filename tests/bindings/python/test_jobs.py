"""prmi.Job, where Python adds to what the other languages have."""

import os
import re
import signal
import sys
from pathlib import Path

import prmi
import pytest

PAGE = Path(os.environ["top_srcdir"], "docs", "jobs.md")  # noqa: SIM112


def test_the_manuals_program_runs(launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = PAGE.read_text()
    for name, text in re.findall(r"(?ms)^`([\w.]+)`:\n```\w*\n(.*?)^```", page):
        Path(name).write_text(text)
    output = launch.run([sys.executable, "boss.py"])
    assert re.findall(r"# prints: (.*)", page) == output.splitlines()


def wrong_values():
    with pytest.raises(TypeError, match="a list of words"):
        prmi.Job("./solver --fast")
    with pytest.raises(TypeError, match="a list of words"):
        prmi.Job(hosts="node1")
    with pytest.raises(prmi.PreViolation, match="at least 1"):
        prmi.Job(cores_per_rank=0)
    with pytest.raises(prmi.JobException, match="memory"):
        prmi.Job([Path("/bin/true")], memory_per_rank=1 << 50)


def interrupted():
    job = prmi.Job(["sh", "-c", "until [ -e go ]; do sleep 0.05; done; exit 4"])
    for wait, arguments in (job.wait, ()), (job.connect, ("nobody",)):
        # As a terminal does, and a notebook.
        signal.signal(signal.SIGALRM, lambda *_: os.killpg(0, signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            wait(*arguments)
    Path("go").touch()
    assert job.wait() == 4


def mishaps():
    os.setsid()
    wrong_values()
    interrupted()


def test_a_job_outlasts_wrong_values_and_ctrl_c(launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    launch.run(mishaps)
