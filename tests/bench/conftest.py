"""Benchmarks, run by `make bench`: the cluster tests' fixtures, and one that collects figures."""

import importlib.util
import sys
from pathlib import Path

import pytest

CLUSTER_TESTS = Path(__file__).resolve().parent.parent / "cluster"
sys.path.insert(0, str(CLUSTER_TESTS))
spec = importlib.util.spec_from_file_location("cluster_fixtures", CLUSTER_TESTS / "conftest.py")
fixtures = importlib.util.module_from_spec(spec)
spec.loader.exec_module(fixtures)
globals().update({name: value for name, value in vars(fixtures).items() if not name.startswith("_")})

FIGURES = []


@pytest.fixture
def figure():
    def record(name, value, unit, target="", met=None):
        FIGURES.append((name, value, unit, target, met))

    return record


def pytest_terminal_summary(terminalreporter):
    if not FIGURES:
        return
    terminalreporter.section("figures")
    for name, value, unit, target, met in FIGURES:
        shown = f"{value:.3g}" if isinstance(value, float) and value < 1000 else f"{value:.0f}"
        verdict = {None: "", True: "met", False: "MISSED"}[met]
        terminalreporter.line(f"{name:<66} {shown:>7} {unit:<10} {target:<22} {verdict}")


def pytest_sessionfinish(session):
    if any(met is False for *_, met in FIGURES):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
