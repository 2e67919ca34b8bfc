"""The whole of each screen, at two sizes, against tests/data/screens. scripts/renew-screens writes those again.

The files in tests/data/jobs were saved from real jobs, and sjtop's clock stands still while it shows one.
"""

import os
import re
import time

import pytest

from harness import ROOT, wait_until
from past_jobs import PastJob, add_past_jobs

SIZES = [(80, 24), (160, 45)]
JOBS = ROOT / "tests/data/jobs"
NO_SLURM = {"PATH": "/nowhere", "SLURM_CONF": "/no/such/slurm.conf", "TZ": "UTC"}
# For each job file: a screen's name, the keys that lead on to it, and what shows once it is complete.
TOURS = {
    "out-of-memory": [("efficiency", [], "--mem="), ("verbose", ["v"], "It was killed"), ("steps", ["v", "1"], "MaxRSS")],
    "failed": [
        ("efficiency", [], "Activate"),
        ("output", ["Tab"], "ModuleNotFoundError"),
        ("script", ["Tab"], "import fitting_tools"),
        ("details", ["Tab"], "Resources"),
        ("help", ["F1"], "Everywhere"),
        ("menu", ["Escape", ":", "c", "o"], "copy"),
    ],
    "wasteful": [("efficiency", [], "--mem=")],
    "waiting": [("waiting", [], "scontrol")],
    "running": [("live", [], "COMMAND"), ("processes", ["Tab"], "COMMAND"), ("efficiency", ["4"], "Over time|Time "), ("curves", ["8"], "epoch")],
    "array": [("history", [], "parse"), ("report", ["Enter"], "Still to redo"), ("tasks", ["F5"], "COMPLETED")],
    "sweep": [("report", ["Enter"], "diverged")],
}


def check(name, size, read):
    path = ROOT / f"tests/data/screens/{name}-{size[0]}x{size[1]}.txt"
    if os.environ.get("SJTOP_RENEW_SCREENS"):
        seen = []
        wait_until(lambda: seen.append(read()) or seen[-8:] == seen[-1:] * 8, "the screen to rest", interval=0.2)
        path.parent.mkdir(exist_ok=True)
        path.write_text(seen[-1])
    try:
        wait_until(lambda: read() == path.read_text(), timeout=30)
    except AssertionError:
        assert read() == path.read_text(), f"{path.name} differs; if that is meant, run scripts/renew-screens"


def without_version(screen):
    return re.sub(r"sjtop \d+\.\d+\.\d+", "sjtop 0.0.0", screen.text())


@pytest.mark.parametrize("size", SIZES, ids=lambda size: str(size[0]))
@pytest.mark.parametrize("job", TOURS)
def test_a_saved_job(screen, workdir, job, size):
    (workdir / "job.sjtop").write_bytes((JOBS / f"{job}.sjtop").read_bytes())
    s = screen("--from", "job.sjtop", env=NO_SLURM, size=size)
    s.wait_for("F10 Quit")
    for name, keys, complete in TOURS[job]:
        for key in keys:
            before = s.text()
            s.keys(key)
            wait_until(lambda: s.text() != before, lambda: f"{key} to change the screen:\n{s}")
        s.wait_for(complete)
        check(f"{job}-{name}", size, lambda: without_version(s))


def steady(screen):
    """With the clock's figures and the machine's load blanked out."""
    text = re.sub(r"\d{4}-\d\d-\d\d", "YYYY-MM-DD", screen.text())
    text = re.sub(r"\b\d\d:\d\d\b", "hh:mm", text)
    text = re.sub(r" +(via squeue, )?[\dms]+ ago", " (age)", text)
    return re.sub(r"(?m)^( Load ) .*", r"\1(load)", text)


@pytest.mark.slow
def test_the_screens_of_a_cluster(new_cluster, screen):
    """No job file holds these, so they are of set jobs on a real cluster, in a time zone where it is now noon."""
    cluster = new_cluster("FirstJobId=1000")
    cluster.sacctmgr("add", "user", "daemon", "account=physics")
    now = int(time.time())
    jobs = [
        PastJob("daemon", "physics", now - 4 * 3600, 7200, "ocean"),
        PastJob("daemon", "physics", now - 3 * 3600, 7000, "serial", busy_cpus=1),
        PastJob("daemon", "physics", now - 1800, 600, "fit", state="FAILED"),
    ]
    add_past_jobs(cluster, jobs)
    env = {"TZ": f"LAB{(time.gmtime(now).tm_hour - 12):+d}"}
    for size in SIZES:
        s = screen("-u", "daemon", env=env, size=size, config="[storage]\ntimeout = 0s")
        for name, key, complete in [("jobs", None, "3 cores idle"), ("history", "2", "Core-hours"), ("cluster", "3", "reserved")]:
            if key:
                s.keys(key)
            s.wait_for(complete)
            # On a slow machine the rows find their order after the cursor has settled on one.
            check(f"cluster-{name}", size, lambda: s.keys("Home") or steady(s))
        s.keys("4", "C")
        s.type("physics\r")
        s.wait_for("Use of account physics(.|\n)*CORE-H")
        check("cluster-usage", size, lambda: re.sub(r"(?s) Fair share.*(?= F1 Help)", "", steady(s)))
