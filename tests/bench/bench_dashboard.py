"""What the dashboard costs the login node, the controller and the terminal, at the default settings."""

import os
import pwd
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest
from terminal import Terminal

from harness import BUILD, User, wait_until

HERE = Path(__file__).parent
WINDOW_S = 120
SOURCES = ("libslurm", "cli")


def first_row_and_squeue(sjtop, cluster, runs):
    """Medians, in ms, of runs that take turns: from exec to a job's name on the terminal, and `squeue --me` whole."""
    ours, theirs = [], []
    environment = sjtop.prepare().env
    for _ in range(runs):
        terminal = Terminal(sjtop)
        ours.append(terminal.wait_for(rb"job-\d") - terminal.started)
        terminal.close()
        start = time.perf_counter()
        subprocess.run(["squeue", "--me"], env=environment, stdout=subprocess.PIPE, check=True)
        theirs.append(time.perf_counter() - start)
    return statistics.median(ours) * 1000, statistics.median(theirs) * 1000


def at_rest(terminal, seconds):
    """CPU in per cent of one core, and bytes a second to the terminal."""
    cpu, written = terminal.cpu_seconds(), len(terminal.output)
    time.sleep(seconds)
    return (terminal.cpu_seconds() - cpu) / seconds * 100, (len(terminal.output) - written) / seconds


def test_two_running_jobs(cluster, sjtop, figure):
    jobs = [cluster.sbatch("sleep 3000", "-N2", "-J", f"job-{number}") for number in range(2)]
    for job in jobs:
        cluster.wait_state(job, "RUNNING")
    ours, theirs = first_row_and_squeue(sjtop, cluster, 21)
    figure("squeue --me, 2 jobs", theirs, "ms")
    figure("first row, 2 jobs", ours, "ms", "<= 1.5 x squeue", ours <= 1.5 * theirs)

    terminal = Terminal(sjtop)
    terminal.wait_for(rb"\d%")
    cpu, written = at_rest(terminal, 60)
    memory = terminal.pss_mb()
    figure("CPU at rest, list", cpu, "%", "<= 0.2", cpu <= 0.2)
    figure("memory at rest, list", memory, "MB", "<= 4", memory <= 4)
    figure("to the terminal at rest, list", written, "B/s", "< 1000", written < 1000)
    terminal.press(b"\r", rb"n2")
    time.sleep(5)
    cpu, written = at_rest(terminal, 60)
    memory = terminal.pss_mb()
    figure("CPU at rest, live view", cpu, "%", "<= 0.2", cpu <= 0.2)
    figure("memory at rest, live view", memory, "MB", "<= 10", memory <= 10)
    figure("to the terminal at rest, live view", written, "B/s", "< 1000", written < 1000)
    terminal.close()


def test_ten_thousand_jobs(new_cluster, sjtop, figure):
    cluster = new_cluster()
    cluster.run([BUILD / "tests/bench/flood", 10_000], timeout=600)
    wait_until(lambda: "DBD Agent queue size: 0" in cluster.run(["sdiag"]), "accounting to catch up", timeout=600)
    ours, theirs = first_row_and_squeue(sjtop, cluster, 11)
    figure("squeue --me, 10,000 jobs", theirs, "ms")
    figure("first row, 10,000 jobs", ours, "ms", "<= squeue", ours <= theirs)
    terminal = Terminal(sjtop)
    terminal.wait_for(rb"10000")
    cpu, _ = at_rest(terminal, 60)
    memory = terminal.pss_mb()
    figure("CPU at rest, 10,000 jobs", cpu, "%", "<= 2", cpu <= 2)
    figure("memory at rest, 10,000 jobs", memory, "MB", "<= 12", memory <= 12)
    terminal.close()


def test_keys_on_a_hundred_thousand_rows(cluster, sjtop, figure, scratch):
    """The rows come from a stand-in for squeue; from its pipe to the terminal all is the real program."""
    (scratch / "bin").mkdir()
    (scratch / "bin/squeue").write_text(f'#!/bin/sh\nexec {sys.executable} {HERE / "squeue_stand_in.py"} "$@"\n')
    (scratch / "bin/squeue").chmod(0o755)
    options = {"env": {"PATH": f"{scratch}/bin:{os.environ['PATH']}"}, "config": "[refresh]\njobs = 1h", "size": (200, 50)}
    terminal = Terminal(sjtop, "--all", "--source", "cli", **options)
    terminal.wait_for(rb"100000")

    def paints(keys):
        """Each key is pressed between two ticks of the clock, so that the first paint after it is its own."""
        for key in keys:
            time.sleep(1.1 - time.time() % 1)
            yield terminal.press(bytes([key])) * 1000

    move = max(paints(b"jjjGkg"))
    sort = max(paints(b">>>>>>>I"))
    terminal.press(b"\\")
    narrow = max(paints(b"job-12"))
    figure("key to paint, 100,000 rows: move (worst of 6)", move, "ms", "<= 16", move <= 16)
    figure("key to paint, 100,000 rows: sort (worst of 8)", sort, "ms", "<= 100", sort <= 100)
    figure("key to paint, 100,000 rows: filter (worst of 6)", narrow, "ms", "<= 100", narrow <= 100)
    terminal.close()


def test_controller_requests(new_cluster, sjtop, figure):
    """sdiag counts by user, so each view gets a user of its own, and all are measured over the same two minutes,
    after a first minute for the opening burst. "Idle" shortens [refresh] idle_after, and changes nothing else."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as several users")
    cluster = new_cluster(
        "SelectTypeParameters=CR_CPU\nJobAcctGatherFrequency=task=300\nJobAcctGatherParams=\nPartitionName=wide Nodes=n[1-2] OverSubscribe=FORCE:100"
    )
    users = (User(entry.pw_name, entry.pw_uid, entry.pw_gid) for entry in pwd.getpwall() if entry.pw_uid)
    views = {
        "list, 2 running": (2, b"", 12, ""),
        "live view, 2 running": (2, b"g\rj\r", 12, ""),
        "waiting view, 2 running": (2, b"G\r", 12, ""),
        "Cluster screen, 2 running": (2, b"3", 12, ""),
        "list, 200 running": (200, b"", 12, ""),
        "list, idle": (2, b"", 2, "[refresh]\nidle_after = 5s"),
    }
    watched = []
    for (view, (count, keys, limit, config)), source in ((view, source) for view in views.items() for source in SOURCES):
        user = next(users)
        limit = 30 if count > 2 and source == "cli" else limit  # there sstat stands in for the nodes
        cluster.add_user(user)
        array = cluster.sbatch("exec sleep 3000", f"--array=1-{count}", "-p", "wide", "-o", "/dev/null", user=user)
        cluster.sbatch("true", "--hold", "-J", "job-0", user=user)
        cluster.wait_state(array, "RUNNING", timeout=300)
        terminal = Terminal(sjtop, "--source", source, user=user, config=config)
        terminal.wait_for(rb"job-0")
        os.write(terminal.master, keys)
        watched.append((f"controller RPCs, {view}, {source}", limit, user, terminal))
    time.sleep(65)
    before = [cluster.rpc_count(user) for _, _, user, _ in watched]
    start = time.monotonic()
    time.sleep(WINDOW_S - 2)
    after = [cluster.rpc_count(user) for _, _, user, _ in watched]
    assert time.monotonic() - start < WINDOW_S + 2
    for (name, limit, _, terminal), first, last in zip(watched, before, after):
        rate = (last - first) * 60 / WINDOW_S
        figure(name, rate, "a minute", f"<= {limit}", rate <= limit)
        terminal.close()
