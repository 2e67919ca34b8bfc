"""200 running jobs, half of them with an srun step, at the default settings."""

import itertools
import re
import statistics
import threading
import time

import pytest
from bench_dashboard import at_rest
from terminal import Terminal

from harness import wait_until

JOBS = 200
CONF = "SelectTypeParameters=CR_CPU\nJobAcctGatherFrequency=task=300\nJobAcctGatherParams=\nPartitionName=wide Nodes=n[1-2] OverSubscribe=FORCE:100"
FIGURE = re.compile(r"\d%")


def start_jobs(cluster, user):
    cluster.add_user(user)
    for number in range(JOBS):
        script = "srun sleep 3000" if number % 2 else "exec sleep 3000"
        cluster.sbatch(script, "-p", "wide", "-J", f"job-{number}", "-o", "/dev/null", user=user)
    steps = ["sacct", "-anP", "-s", "R", "-o", "JobID"]
    wait_until(lambda: cluster.run(steps).count(".") == JOBS * 3 // 2, "accounting to have every step", timeout=600)
    time.sleep(3)  # younger jobs are not sampled


@pytest.mark.parametrize("own_processes", [True, False])
def test_the_list_command(new_cluster, sjtop, other_user, figure, own_processes):
    """The median of three runs, none of which keeps anything for the next. Without cgroups, a step's daemon reads every
    process that it can see to answer. The target is for nodes that see only their own, as real ones do."""
    cluster = new_cluster(CONF, own_processes=own_processes)
    start_jobs(cluster, other_user)
    where = "200 running" if own_processes else "the same where each node sees both nodes' processes"
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        jobs = sjtop.json("list", user=other_user)["jobs"]
        runs.append(time.perf_counter() - start)
    known = sum(job["mem_used_bytes"] is not None and job["cpu_pct"] is not None for job in jobs)
    seconds = statistics.median(runs)
    figure(f"sjtop list, {where}", seconds, "s", *(("<= 3", seconds <= 3) if own_processes else ()))
    figure("its jobs with figures", known, "", f"{JOBS}", known == JOBS)
    start = time.perf_counter()
    cluster.run(["sstat", "-a", "-j", ",".join(job["id"] for job in jobs)], user=other_user, timeout=120)
    figure("one sstat call for the same jobs", time.perf_counter() - start, "s")


def test_the_dashboard(new_cluster, sjtop, screen, other_user, figure):
    """The jobs belong to a user of their own, whose requests sdiag counts apart. Times to figures are from the start
    of the terminal, and include tmux's: at 80x24 for the rows on screen, and on one that is 230 lines high for all.
    Requests and CPU are counted over two minutes, which hold a sample of every job and two of those on screen, after a
    first 20 seconds. Each node sees both nodes' processes, which makes it slower to answer."""
    cluster = new_cluster(CONF)
    start_jobs(cluster, other_user)

    for name, height, least, target in ("the rows on screen", 24, 10, 2), ("all", 230, JOBS, 10):
        start = time.perf_counter()
        s = screen(user=other_user, size=(80, height))

        def filled():
            rows = [line for line in s.lines() if re.search(r"\d job-\d|\d  +job-\d", line) and "──" not in line]
            return len(rows) >= least and all(map(FIGURE.search, rows))

        wait_until(filled, lambda: f"figures:\n{s}", interval=0.05)
        seconds = time.perf_counter() - start
        figure(f"200 running: figures for {name}", seconds, "s", f"<= {target}", seconds <= target)
        s.keys("q")
        s.wait_exit()

    terminal = Terminal(sjtop, user=other_user)
    terminal.wait_for(rb"\d%")
    time.sleep(20)
    before = cluster.rpc_count(other_user)
    cpu, _ = at_rest(terminal, 120)
    rate = (cluster.rpc_count(other_user) - before) / 2
    memory = terminal.pss_mb()
    terminal.close()
    figure("controller RPCs, 200 running, half with a step", rate, "a minute", "<= 12", rate <= 12)
    figure("CPU at rest, 200 running", cpu, "%", "<= 0.5", cpu <= 0.5)
    figure("memory at rest, 200 running", memory, "MB", "<= 6", memory <= 6)


def test_the_dashboard_on_training_logs(new_cluster, sjtop, other_user, figure):
    """Each job's log has 2,000 lines of six metrics at first, and gains one a second. The benchmark writes them, since
    200 programs would take the CPUs."""
    cluster = new_cluster(CONF)
    cluster.add_user(other_user)
    jobs = [cluster.sbatch("exec sleep 3000", "-p", "wide", "-t", "600", user=other_user) for _ in range(JOBS)]
    logs = [cluster.workdir / f"slurm-{job}.out" for job in jobs]
    wait_until(lambda: all(log.exists() for log in logs), "every job to start", timeout=600)
    line = "step {0}/9000 loss={1:.4f} acc=0.{0} val_loss={1:.3f} lr=3e-4 grad_norm=1.{0} speed=9.{0}\n"
    stop = threading.Event()

    def write(first, last):
        text = "".join(line.format(step, 900 / step) for step in range(first, last))
        for log in logs:
            with open(log, "a") as file:
                file.write(text)

    def keep_writing():
        for step in itertools.takewhile(lambda _: not stop.wait(1), itertools.count(2000)):
            write(step, step + 1)

    write(1, 2000)
    threading.Thread(target=keep_writing, daemon=True).start()
    terminal = Terminal(sjtop, user=other_user)
    terminal.wait_for(rb"val_loss")
    time.sleep(60)
    cpu, _ = at_rest(terminal, 120)
    memory = terminal.pss_mb()
    terminal.close()
    stop.set()
    figure("CPU at rest, 200 training", cpu, "%", "<= 0.5", cpu <= 0.5)
    figure("memory at rest, 200 training", memory, "MB", "<= 6", memory <= 6)
