"""sjtop takes only its share of a job's steps, and leaves none behind."""

import os
import shutil
from pathlib import Path

import pytest

from harness import ROOT, Cluster, wait_until
from harness.live import QUICK, probe_steps, start, wait_clean
from harness.system import base_environment, execute

IDLE = "touch ready; while [ ! -e stop ]; do sleep 0.2; done"


def test_many_runs_leave_the_job_its_steps(new_cluster, sjtop, screen, workdir):
    cluster = new_cluster("MaxStepCount=40", accounting=False)
    job = start(cluster, f"{IDLE}; srun sh -c 'echo step $SLURM_STEP_ID'")
    runs = [sjtop.popen("live", job, "--json", "--probe") for _ in range(6)]
    outputs = [run.communicate(timeout=120)[0] for run in runs]
    assert sum('"source":"probe"' in output for output in outputs) == 3
    assert "its share of this job's steps (3 of the 40" in sjtop.json("live", job)["reason"]
    assert sjtop("stacks", job).status == 0, "watching has left a step for it"
    assert "its share of this job's steps (4 of the 40" in sjtop("stacks", job).stderr
    s = screen(job, size=(120, 24))
    s.wait_for(r"\[Live\]")
    s.keys("s")
    s.wait_for(r"\(4 of the 40")
    (workdir / "stop").touch()
    wait_until(lambda: cluster.output(job) == "step 4\n", lambda: f"the job's own step: {cluster.output(job)!r}")


def test_a_job_with_few_steps_gets_none(new_cluster, sjtop):
    cluster = new_cluster("MaxStepCount=9", accounting=False)
    job = start(cluster, IDLE)
    report = sjtop.json("live", job)
    assert report["source"] == "sstat" and "too few left" in report["reason"]


def test_a_home_that_cannot_be_written_does_not_keep_it_out(cluster, sjtop):
    job = start(cluster, IDLE)
    assert sjtop.json("live", job, "--probe", env={"XDG_STATE_HOME": "/dev/null/x"})["source"] == "probe"
    [count] = Path(f"/tmp/sjtop-steps-{os.getuid()}").glob(f"{job}-*")
    assert count.stat().st_size == 1
    count.unlink()


@pytest.fixture
def own_cluster(sjtop, scratch, workdir, request):
    """A cluster that an ordinary user has started, whose slurmd cannot write the files of --bcast."""
    user = request.getfixturevalue("other_user") if os.geteuid() == 0 else None
    for name in "cluster", "loopback.c":
        shutil.copy(ROOT / "scripts" / name, scratch)
    directory = workdir / "c"
    options = {"user": user, "env": base_environment(), "cwd": workdir}
    execute([scratch / "cluster", "up", directory, "--no-accounting", "--own-job-ids"], timeout=400, **options)
    sjtop.cluster = Cluster(directory)
    sjtop.cluster.workdir = workdir
    yield sjtop.cluster, user
    execute([scratch / "cluster", "down", directory], timeout=120, **options)


@pytest.mark.parametrize("settings", ["real", "hidden"])
def test_where_no_copy_can_be_sent_the_probes_own_path_is_tried(own_cluster, sjtop, scratch, workdir, settings):
    """With the settings hidden, sjtop cannot foresee the failure."""
    cluster, user = own_cluster
    (scratch / "login").mkdir()
    real = shutil.which("scontrol", path=cluster.env["PATH"])
    rest = f'exec {real} "$@"' if settings == "real" else ""
    (scratch / "login/scontrol").write_text(f'#!/bin/sh\n[ "$2" != aliases ] || exec echo login\n{rest}\n')
    (scratch / "login/scontrol").chmod(0o755)
    launch = sjtop.prepare(user=user, config=QUICK, env={"PATH": f"{scratch}/login:{cluster.env['PATH']}"})

    job = start(cluster, IDLE, "-N2", user=user)
    report = sjtop.json("live", job, user=user, env=launch.env)
    assert report["source"] == "probe" and not any(node["stale"] for node in report["nodes"])
    wait_clean(cluster, job)

    job = start(cluster, f"{launch.argv[0]} record; {IDLE}", "-N2", user=user, env=launch.env)

    def recorded():
        files = list(sjtop.home(user).glob(f".local/state/sjtop/recordings/*/{job}/*.sjr"))
        return files and all(b"\x02\x02" + node in files[0].read_bytes() for node in (b"n1", b"n2"))

    wait_until(recorded, "both nodes in the recording")
    assert probe_steps(cluster, job) == [f"{job}.0"]
    (workdir / "stop").touch()
