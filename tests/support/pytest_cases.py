"""Runs pytest, and prints for each test the line that scripts/test counts."""

import sys

SKIPPED = 77

try:
    import pytest
except ImportError:
    print(f"SKIPPED: {sys.executable} has no pytest")
    sys.exit(SKIPPED)


class Cases:
    """The outcome of each test, over its setup, call and teardown."""

    def __init__(self):
        self.outcomes = {}

    def pytest_runtest_logreport(self, report):
        name = report.nodeid.partition("::")[2] or report.nodeid
        if report.failed:
            self.outcomes[name] = "failed", ""
        elif report.skipped:
            reason = getattr(report, "wasxfail", None)
            self.outcomes[name] = "skipped", f" ({report.longrepr[2] if reason is None else reason})"
        else:
            self.outcomes.setdefault(name, ("passed", ""))

    def pytest_collectreport(self, report):
        if not report.passed:
            self.pytest_runtest_logreport(report)


cases = Cases()
status = pytest.main(sys.argv[1:], plugins=[cases])
for name, (outcome, reason) in cases.outcomes.items():
    print(f"case {outcome}: {name}{reason}")
all_skipped = {outcome for outcome, _ in cases.outcomes.values()} == {"skipped"}
sys.exit(SKIPPED if all_skipped else status)
