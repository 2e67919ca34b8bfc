"""scripts/demo shows its jobs, and leaves nothing behind however it ends."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import BUILD, ROOT, is_alive, scaled, wait_until

pytestmark = pytest.mark.slow

DEMO = {"program": ROOT / "scripts" / "demo"}
# Settings for another cluster, which would make every submission fail.
ENV = {"SJTOP_BUILD": BUILD, "SBATCH_PARTITION": "elsewhere", "SLURM_CLUSTERS": "elsewhere"}
DIRECTORY = r"/tmp/sjtop-demo-\w{6}"


def processes_in(directory):
    """The daemons and the jobs all work in the demo's directory."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if os.readlink(link).startswith(directory):
                found.append(int(link.parent.name))
        except OSError:
            continue
    return [pid for pid in found if is_alive(pid)]


def assert_removed(directory):
    assert not Path(directory).exists()
    wait_until(lambda: processes_in(directory) == [], "its last processes to end")


def read_until(stream, pattern):
    return next(match for match in map(re.compile(pattern).search, stream) if match).group()


def test_without_a_terminal_it_prints_the_list_and_a_report(sjtop):
    result = sjtop(env=ENV, timeout=300, **DEMO)
    assert result.status == 0, result.stderr
    listing, report = result.stdout.split("$ sjtop report")
    for name in ("ocean", "align", "scale", "serial", "idle-node", "growing", "too-big", "too-slow", "sweep", "on-hold"):
        assert name in listing
    assert "too-big" in report
    assert "--mem=" in report
    assert_removed(re.search(DIRECTORY, result.stderr).group())
    assert [path for path in sjtop.home().rglob("*") if path.is_file()] == []


def test_on_a_terminal_it_opens_the_dashboard(screen):
    demo = screen(env=ENV, size=(140, 40), **DEMO)
    directory = demo.wait_for(DIRECTORY).group()
    demo.wait_for("This demo judges a job after 10 s", timeout=180)
    for row in (r"on-hold .*held by", r"fit .*no package", r"too-slow .*needs ~", r"sweep .*1 diverged", r"ocean .*link \d of 3", r"align .*second try"):
        demo.wait_for(row)
    assert len(processes_in(directory)) > 6
    demo.keys("q")
    assert demo.wait_exit() == 0
    assert demo.terminal_faults() == []
    assert_removed(directory)


@pytest.mark.parametrize("moment", ["starting", "waiting"])
def test_ctrl_c_removes_everything(sjtop, moment):
    demo = sjtop.popen(env=ENV, **DEMO)
    directory = read_until(demo.stderr, DIRECTORY)
    if moment == "starting":
        wait_until(Path(directory, "cluster", "munge.pid").exists, "the first daemon")
    else:
        read_until(demo.stderr, "waiting for job")
    assert processes_in(directory)
    os.killpg(demo.pid, signal.SIGINT)
    assert demo.wait(scaled(60)) == 130
    assert_removed(directory)
