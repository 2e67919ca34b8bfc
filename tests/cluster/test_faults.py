"""Faults while the dashboard runs: the keys stay live, old data shows its age, and it recovers by itself."""

import os
import signal

import pytest

from harness import descendants, is_alive, wait_until

QUICK = "[refresh]\njobs = 1s\nusage = 2s\n[slurm]\ntimeout = 4s\n[jobs]\nfinished = 0\n"
STALE = r"This is from \d+s ago\. "


def assert_keys_are_live(s):
    s.keys("F1")
    s.wait_for(r"\[Help\]", timeout=3)
    s.keys("Escape")
    s.wait_for(r"\[Jobs\]", timeout=3)


def assert_recovers(s, cluster):
    s.wait_gone(STALE, timeout=90)
    cluster.sbatch("true", "--hold", "-J", "newcomer")
    s.wait_for("newcomer")


def assert_leaves_nothing(s):
    wait_until(lambda: all(map(is_alive, descendants(s.pid))), "no zombie")
    children = descendants(s.pid)
    s.keys("q")
    assert s.terminal_faults() == [] and s.wait_exit() == 0
    wait_until(lambda: not any(map(is_alive, children)), "its children to end")


@pytest.mark.parametrize("source", ["libslurm", "cli"])
@pytest.mark.parametrize(
    "fault, daemon, words",
    [("stop", "slurmctld", "controller"), ("freeze", "slurmctld", "controller"), ("stop", "munge", "munge|controller")],
)
def test_the_controller_cannot_be_asked(new_cluster, screen, source, fault, daemon, words):
    cluster = new_cluster("MessageTimeout=3", accounting=False)
    cluster.sbatch("true", "--hold", "-J", "veteran")
    s = screen("--source", source, config=QUICK, size=(100, 24))
    s.wait_for("veteran")
    getattr(cluster, fault)(daemon)
    s.wait_for(rf"{STALE}.*({words})")
    assert "veteran" in s.text() and "via squeue" not in s.text()
    assert_keys_are_live(s)
    cluster.heal()
    assert_recovers(s, cluster)
    assert_leaves_nothing(s)


def test_starting_while_the_controller_is_frozen(new_cluster, screen):
    cluster = new_cluster(accounting=False)
    cluster.sbatch("true", "--hold", "-J", "veteran")
    cluster.freeze("slurmctld")
    s = screen(config=QUICK)
    s.wait_for("Asking Slurm")
    assert_keys_are_live(s)
    s.wait_for("does not answer")
    cluster.heal()
    s.wait_for("veteran")


@pytest.mark.slow
def test_slurmdbd_down(new_cluster, screen):
    cluster = new_cluster()
    cluster.stop("slurmdbd")
    s = screen(config=QUICK.replace("finished = 0", "finished = 1h"), size=(100, 24))
    s.wait_for("Accounting does not answer")
    job = cluster.sbatch("sleep 600", "-J", "orphan")
    s.wait_listed("Running", r"orphan .*\d%")
    cluster.run(["scancel", job])
    s.wait_for("orphan .*cancelled")
    assert_keys_are_live(s)
    cluster.heal()
    s.wait_gone("Accounting does not answer", timeout=90)
    assert_leaves_nothing(s)


@pytest.mark.parametrize(
    "misdeed, words",
    [
        ("printf 'Welcome\\033[2J to the cluster\\n'", "cannot read"),
        ("exec yes", "cannot read"),
        ("exec cat /dev/zero", "cannot read"),
        ("sleep 1000", "controller"),
        ("while :; do echo; sleep 1; done", "controller"),
        ("kill -SEGV $$", "without saying why"),
    ],
)
def test_a_command_that_prints_junk_or_never_ends(cluster, screen, scratch, misdeed, words):
    (scratch / "bin").mkdir()
    wrapper = scratch / "bin" / "squeue"
    real = cluster.run(["sh", "-c", "command -v squeue"]).strip()
    wrapper.write_text(f'#!/bin/sh\n[ -e {scratch}/broken ] || exec {real} "$@"\n{misdeed}\n')
    wrapper.chmod(0o755)
    cluster.sbatch("true", "--hold", "-J", "veteran")
    s = screen("--source", "cli", config=QUICK, size=(100, 24), env={"PATH": f"{scratch}/bin:{os.environ['PATH']}"})
    s.wait_for("veteran")
    (scratch / "broken").touch()
    s.wait_for(rf"{STALE}.*{words}")
    assert "veteran" in s.text()
    assert_keys_are_live(s)
    (scratch / "broken").unlink()
    assert_recovers(s, cluster)
    assert_leaves_nothing(s)


@pytest.mark.parametrize("end", ["hang up", "kill"])
def test_nothing_outlives_it_when_the_terminal_or_sjtop_dies_mid_query(new_cluster, screen, end):
    cluster = new_cluster("MessageTimeout=100", accounting=False)
    cluster.freeze("slurmctld")
    s = screen(leak_check=False)
    s.wait_for("slow to answer")
    processes = [s.pid, *descendants(s.pid)]
    assert len(processes) > 1
    s.hang_up() if end == "hang up" else s.signal(signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, processes)), "every process to end", timeout=10)


def test_suspend_and_resume(cluster, screen, sjtop):
    cluster.sbatch("true", "--hold", "-J", "veteran")
    s = screen("--norc", "-i", program="bash", config=QUICK, env={"PS1": "ready> "})
    s.wait_for("ready>")
    s.type(f"{sjtop.path}\r")
    s.wait_for("veteran")
    s.keys("C-z")
    s.wait_for(r"(?s)Stopped.*ready>")
    assert "veteran" not in s.text()
    s.resize(100, 30)
    s.type("fg\r")
    s.wait_for("veteran")
    assert_keys_are_live(s)
    assert_recovers(s, cluster)
    s.wait_row(29, "F10 Quit")
    s.keys("q")
    s.wait_for(r"(?s)fg.*ready>")


@pytest.mark.slow
def test_a_job_that_ends_and_is_forgotten_while_sjtop_is_stopped(new_cluster, screen, load, workdir):
    cluster = new_cluster("MinJobAge=2")
    job = cluster.sbatch(f"{load} --until stop; exit 4", "-J", "unseen")
    s = screen(config="[refresh]\njobs = 1s")
    s.wait_listed("Running", "unseen")
    s.signal(signal.SIGSTOP)
    (workdir / "stop").touch()
    wait_until(lambda: not cluster.squeue(job, "State"), "the controller to forget the job", timeout=150)
    s.signal(signal.SIGCONT)
    s.wait_listed("Ended", "unseen .*(exit code|failed)")


def test_a_named_job_opens_once_a_frozen_controller_answers(new_cluster, screen):
    cluster = new_cluster("MessageTimeout=60", accounting=False)
    job = cluster.sbatch("true", "--hold", "-J", "patient")
    cluster.freeze("slurmctld")
    s = screen(job)
    s.wait_for("opens as soon as Slurm answers")
    assert_keys_are_live(s)
    cluster.heal()
    s.wait_for(rf"^ {job} +patient +PENDING")


def test_a_frozen_slurmdbd_does_not_hold_up_the_figures_of_running_jobs(cluster, sjtop):
    jobs = {cluster.sbatch("sleep 600") for _ in range(3)}
    for job in jobs:
        wait_until(lambda: cluster.steps(job), "its batch step")
    cluster.freeze("slurmdbd")
    listed = sjtop.json("list", config="[slurm]\ntimeout = 10m")["jobs"]
    assert {job["id"] for job in listed if job["mem_used_bytes"]} >= jobs
