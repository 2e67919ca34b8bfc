"""What differs between Slurm's releases."""

import pytest

from harness import wait_until
from harness.live import start

pytestmark = pytest.mark.vm
SOURCES = ["libslurm", "cli"]


def test_only_an_exclusive_job_waits_for_whole_nodes(cluster, sjtop):
    """n2 is full, and n1, in another partition, has room for the plain job alone."""
    for node, option in ("n1", "-c1"), ("n2", "--exclusive"):
        cluster.wait_state(cluster.sbatch("exec sleep 600", "-w", node, option), "RUNNING")
    for options, can_move in ([], True), (["--exclusive"], False):
        job = cluster.sbatch("true", "-p", "debug", "-t", "5", *options)
        wait_until(lambda: cluster.squeue(job, "Reason") == "Resources", "it to wait for nodes")
        for source in SOURCES:
            suggested = sjtop.json("why", job, "--source", source)["suggestions"]
            assert any("main" in (each["command"] or "") for each in suggested) == can_move, (source, suggested)
        cluster.run(["scancel", job])


def test_a_sluid_names_a_job_and_its_log(new_cluster, sjtop, screen, workdir):
    cluster = new_cluster("MinJobAge=2")
    if cluster.version < (26, 5):
        result = sjtop("report", "slurm-s8FXJ12345F900.out")
        assert result.status == 1 and "no job with the SLUID s8FXJ12345F900" in result.stderr
        return
    job = start(cluster, "echo 'ValueError: no good'; touch ready; until [ -e stop ]; do sleep 0.2; done; exit 1", "-o", "run-%S.log")
    (log,) = workdir.glob("run-s*.log")
    sluid = cluster.squeue(job, "SLUID")
    assert log.name == f"run-{sluid}.log"

    def evidence(*args):
        (found,) = sjtop.json(*args)["jobs"]
        assert found["id"] == job
        return found["cause"] and found["cause"]["evidence"][0]["file"]

    assert evidence("list", "-j", sluid) is None
    (workdir / "stop").touch()
    for source in SOURCES:
        s = screen(log.name, "--source", source)
        s.wait_for(job)
        s.keys("o")
        s.wait_for("ValueError: no good")
    cluster.wait_accounted(job)
    wait_until(lambda: not cluster.state(job), "the controller to forget it", timeout=150)
    assert evidence("report", sluid) == evidence("report", log.name) == str(log)


def test_ntasks_per_gpu_shows_every_gpu_of_the_job(cluster, sjtop):
    job = start(cluster, "touch ready; exec sleep 600", "-n2", "--ntasks-per-gpu=1")
    (node,) = sjtop.json("live", job, "--probe")["nodes"]
    assert [gpu["id"] for gpu in node["gpus"]] == [0, 1]
