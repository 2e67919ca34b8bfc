"""What missing logs, a very common name and a frozen node cost."""

import getpass
import subprocess
import time

from bench_report import best_of
from harness import wait_until
from past_jobs import add_many_runs
from test_silent_node import start

USER = getpass.getuser()


def test_jobs_whose_logs_are_missing(new_cluster, sjtop, workdir, figure):
    """The best of three `list --since 24h`, of failed jobs whose directory holds as many files with other names."""
    seconds = {}
    for count in 200, 2000:
        cluster, now = new_cluster(), int(time.time())
        directory = workdir / str(count)
        directory.mkdir()
        for number in range(count):
            (directory / f"result-{number}.out").touch()
        add_many_runs(cluster, USER, count, "lost", now - 20 * 3600, now - 3600, failed=True, work_dir=directory)
        sjtop.cluster = cluster
        launch = sjtop.prepare("list", "--since", "24h")
        seconds[count], _ = best_of(launch.argv, launch.env)
    times = seconds[2000] / seconds[200]
    figure("2,000 jobs whose logs are missing", seconds[2000], "s", target="3", met=seconds[2000] <= 3)
    figure("the same against a tenth of them", times, "x", target="12", met=times <= 12)


def test_a_name_that_40000_runs_share(new_cluster, sjtop, figure):
    """The best of three runs, with the 40,000 evenly over 29 days. Memory is that of the largest process, sacct included."""
    cluster, now = new_cluster(), int(time.time())
    job = add_many_runs(cluster, USER, 40000, "common", now - 29 * 86400, now - 60)
    cluster.wait_state(cluster.sbatch("exec sleep 600", "-N2", "--exclusive"), "RUNNING")
    waiting = cluster.sbatch("true", "-J", "common")
    wait_until(lambda: cluster.squeue(waiting, "Reason") == "Resources", "the job to wait for its turn")
    for words in ("report", job), ("why", waiting):
        launch = sjtop.prepare(*words)
        seconds, _ = best_of(launch.argv, launch.env)
        # A child of this process would start with its memory.
        timed = subprocess.run(["time", "-f", "%M", *launch.argv], env=launch.env, capture_output=True, text=True, check=True)
        megabytes = int(timed.stderr.split()[-1]) * 1024 / 1e6
        figure(f"{words[0]} JOB where 40,000 runs share its name", seconds, "s", target="1.5", met=seconds <= 1.5)
        figure("its memory", megabytes, "MB", target="20", met=megabytes <= 20)


def test_one_frozen_slurmd(new_cluster, sjtop, figure):
    """One run each, with a job on the frozen node and one with a step on both nodes."""
    cluster = new_cluster()
    jobs = {"its only node": start(cluster, "", "-w", "n2"), "one of its two": start(cluster, "srun", "-N2")}
    cluster.freeze("slurmd-n2")
    commands = {line: line.split() for line in ("list", "list --source cli", "doctor")}
    commands |= {f"{name}, {where}": [name, job] for name in ("why", "live", "stacks") for where, job in jobs.items()}
    for name, words in commands.items():
        started = time.perf_counter()
        result = sjtop(*words, timeout=120)
        seconds = time.perf_counter() - started
        assert "no answer" in " ".join((result.stdout + result.stderr).split()), result
        figure(f"a frozen slurmd: {name}", seconds, "s", target="5", met=seconds <= 5)
    cluster.heal()
