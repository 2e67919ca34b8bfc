"""Asking a step for its usage makes Slurm enforce the memory limit at once. No look may do that to a job."""

import pytest

from harness import wait_until
from harness.live import probe_consent, start
from harness.wrappers import wrapped

# The test clusters have OverMemoryKill.
SELDOM = "JobAcctGatherFrequency=task=3000"


def over_its_limit(cluster, load):
    """It goes over only after the poll that starts every step."""
    script = f"until [ -e go ]; do sleep 0.1; done; {load} --mem 200 --ready ready --until stop"
    job = cluster.sbatch("touch started; " + script, "--mem=100M", "-J", "spike")
    wait_until((cluster.workdir / "started").exists, "the job to start")
    wait_until(lambda: cluster.run(["sstat", "-an", "-j", job, "-o", "MaxRSS"]).strip(), "its first poll")
    (cluster.workdir / "go").touch()
    wait_until((cluster.workdir / "ready").exists, "the peak")
    return job


def assert_completes(cluster, job):
    (cluster.workdir / "stop").touch()
    cluster.wait_state(job, "COMPLETED", "FAILED", "OUT_OF_MEMORY", "CANCELLED")
    assert cluster.state(job) == "COMPLETED"


@pytest.mark.parametrize("source", ["auto", "cli"])
def test_no_command_kills_a_job_in_a_short_peak(new_cluster, sjtop, screen, load, source):
    cluster = new_cluster(SELDOM)
    job = over_its_limit(cluster, load)
    for command in ["list"], ["report", job]:
        assert "could kill it here (OverMemoryKill)" in sjtop("--source", source, *command).stderr
    assert sjtop.json("--source", source, "list")["jobs"][0]["cpu_pct"] is None
    assert "could kill it" in " ".join(sjtop("--source", source, "doctor").stdout.split())
    for command in ["why", job], ["advise", job], ["stacks", job], ["report", job, "--save", "job.sjtop"]:
        sjtop("--source", source, *command)
    assert sjtop.json("--source", source, "live", job, *probe_consent(cluster))["source"] == "probe"
    s = screen("--source", source)
    s.wait_for(r"(?s)could kill it here.*spike")
    s.keys("Enter")
    s.wait_for(r"\[Live\]")
    s.close()
    assert_completes(cluster, job)


def test_no_step_is_asked_while_the_settings_are_unknown(new_cluster, sjtop, scratch, load):
    cluster = new_cluster(SELDOM)
    job = over_its_limit(cluster, load)
    env = wrapped(cluster, scratch, "scontrol", '[[ $* != *config* ]] || { echo "Access denied" >&2; exit 1; }')
    assert "settings could not be read" in sjtop("list", env=env).stderr
    sjtop("report", job, env=env)
    sjtop("stacks", job, env=env)
    assert_completes(cluster, job)


@pytest.mark.parametrize("conf", ["JobAcctGatherFrequency=task=5", f"{SELDOM}\nJobAcctGatherParams=UsePss"])
def test_steps_are_asked_where_that_is_harmless(new_cluster, sjtop, load, conf):
    cluster = new_cluster(conf)
    start(cluster, f"{load} --mem 50 --ready ready", "--mem=200M")
    wait_until(lambda: sjtop.json("list")["jobs"][0]["mem_pct"], "figures")
