"""What the live view costs the job, the node and the login node."""

import re
import shutil
import statistics
import time
from pathlib import Path

import pytest

from harness import ROOT, wait_until, wide
from harness.live import MPIRUN, probes, start, wait_clean
from harness.system import execute


def cpu_seconds(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def megabytes(pid, pattern):
    text = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return sum(map(int, re.findall(rf"^(?:{pattern}): +(\d+)", text, re.M))) / 1024


def seconds_until(s, pattern, *keys):
    began = time.monotonic()
    s.keys(*keys)
    wait_until(lambda: re.search(pattern, s.text()), lambda: f"{pattern}:\n{s}", 30, 0.001)
    return time.monotonic() - began


@pytest.mark.parametrize("threads, busy", [(10, 1), (10, 9), (2000, 1), (2000, 1999)])
def test_probe_against_htop(cluster, screen, load, figure, threads, busy):
    """The Processes tab and `htop -p` watch one process side by side, every 0.3 s for 8 s. CPU
    time is the kernel's for each program; the probe's own memory is its private pages. The busy threads get only
    the time that nothing else wants, since they outnumber the machine's cores."""
    work = f"exec chrt --idle 0 {load} --busy {busy} --sleepers {threads - busy - 1} --ready ready --until stop"
    job = start(cluster, f"echo $$ >pid; {work}", "-c4")
    htop = screen("-d", "3", "-p", (cluster.workdir / "pid").read_text().strip(), program="htop")
    s = screen(job, config="[refresh]\nlive = 0.3s")
    s.wait_for(r"n\d +CPU")
    s.keys("Tab")
    s.wait_for(r"batch .* load|/load")
    (probe,) = probes(cluster).values()
    before = cpu_seconds(probe), cpu_seconds(htop.pid)
    time.sleep(8)
    ours, theirs = cpu_seconds(probe) - before[0], cpu_seconds(htop.pid) - before[1]
    memory = megabytes(probe, "Private_Clean|Private_Dirty")
    name = f"probe, {threads} threads of which {busy} busy"
    figure(f"{name}: CPU time against htop's", 100 * ours / theirs, "%", target="at most 50", met=ours <= theirs / 2)
    figure(f"{name}: CPU time a sample", 1000 * ours / (8 / 0.3), "ms")
    figure(f"{name}: own memory", memory, "MB", target="under 2", met=memory < 2)


@pytest.mark.skipif(not shutil.which("mpicc"), reason="needs Open MPI")
def test_cost_to_an_mpi_job(cluster, sjtop, workdir, figure):
    """Two ranks meet in an all-reduce every few microseconds. Five runs of 3 s watched at the default interval
    alternate with five unwatched; the figure compares their median rates. sjtop and srun share the machine."""
    execute(["mpicc", "-O1", "-o", workdir / "ring", ROOT / "tests/workload/ring.c"])
    run = f"{MPIRUN} -n 2 ./ring 3"
    job = start(cluster, f"mkfifo go; touch ready; while read -r line <go; do {run}; done", "-N1", "-n2")

    def rate():
        known = cluster.output(job).count("rate")
        (workdir / "go").write_text("\n")
        time.sleep(3.5)
        return float(wait_until(lambda: re.findall(r"rate (\S+)", cluster.output(job))[known:], "the rate")[0])

    alone, watched = [], []
    for _ in range(5):
        alone.append(rate())
        watcher = sjtop.popen("live", job, "--follow", "--json")
        watcher.stdout.readline()
        watched.append(rate())
        watcher.terminate()
        wait_clean(cluster, job)
    figure("MPI job: slowdown while watched", 100 * (1 - statistics.median(watched) / statistics.median(alone)), "%")
    figure("MPI job: spread of the unwatched runs", 100 * (max(alone) - min(alone)) / statistics.median(alone), "%")


def test_first_bars(cluster, screen, figure):
    """From Enter on a two-node job in the list until tmux shows both nodes' bars; the slowest of three."""
    start(cluster, "touch ready; exec sleep 300", "-N2", "-J", "barred")
    times = []
    for _ in range(3):
        s = screen(config="[jobs]\nfinished = 0s")
        s.wait_for("barred")
        s.keys("/")
        s.type("barred")
        s.keys("Enter")
        times.append(seconds_until(s, r"(?s)n1 +CPU.*n2 +CPU.* 0\[", "Enter"))
        s.keys("q")
    figure("first bars after Enter", max(times), "s", target="at most 1", met=max(times) <= 1)


def test_a_thousand_nodes(cluster, screen, scratch, figure):
    """The real dashboard, at 200x50, reads a generated stream of 1,000 nodes by 128 cores for two rounds of
    10 s. A key is timed through tmux, whose own commands take some milliseconds."""
    job = start(cluster, "touch ready; exec sleep 300", "-N2")
    s = screen(job, "--source", "cli", env=wide.install(cluster, scratch), size=(200, 50))
    s.wait_for(r">cn0701 +CPU")
    before = cpu_seconds(s.pid)
    time.sleep(20)
    figure("1,000 nodes: dashboard's CPU", 100 * (cpu_seconds(s.pid) - before) / 20, "%")
    figure("1,000 nodes: dashboard's memory", megabytes(s.pid, "Pss"), "MB")
    s.keys("G")
    s.wait_for(">cn1000")
    times = [seconds_until(s, f">cn{node:04}", "Up") for node in range(999, 979, -1)]
    figure("1,000 nodes: key to screen, median", 1000 * statistics.median(times), "ms")
