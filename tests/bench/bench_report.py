"""How fast reports are: against sacct itself, and against awk on a million saved rows."""

import os
import random
import shutil
import statistics
import subprocess
import time

import pytest
from harness import BUILD

SJTOP = BUILD / "sjtop"
HEADER = (
    "JobID|JobName|User|Partition|State|ExitCode|Start|End|Elapsed|Timelimit|NNodes|NTasks|AllocCPUS|"
    "TotalCPU|ReqMem|MaxRSS|AllocTRES|TRESUsageInTot\n"
)


def clock(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def write_rows(path, rows, with_steps=True):
    """Jobs of 200 names and 20 users over a month, a third of them in arrays, each with two steps."""
    chance = random.Random(1)
    stamps = [time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(1740000000 + 300 * i)) for i in range(9000)]
    with open(path, "w") as out:
        out.write(HEADER)
        for number in range(rows // 3 if with_steps else rows):
            in_array = number % 300 < 100
            kind = number // 300 % 200 if in_array else chance.randrange(200)
            job = f"{10**6 + number - number % 300}_{number % 300}" if in_array else 10**6 + number
            cpus, gib, ticks = 2 ** (kind % 5), 4 + kind % 60, chance.randrange(1, 48)
            first = number * 8000 // rows
            used = clock(int(ticks * 300 * cpus * chance.uniform(0.3, 1)))
            rss = int(gib * 2**20 * chance.uniform(0.1, 0.85))
            state = "COMPLETED|0:0" if chance.random() < 0.97 else "FAILED|1:0"
            times = f"{stamps[first]}|{stamps[first + ticks]}|{clock(ticks * 300)}"
            tres = f"cpu={cpus},mem={gib}G,node=1"
            out.write(
                f"{job}|model-{kind}|user{kind % 20}|main|{state}|{times}|06:00:00|1||{cpus}|{used}|{gib}G||"
                f"billing={cpus},{tres}|\n"
            )
            if with_steps:
                out.write(
                    f"{job}.batch|batch|||{state}|{times}||1|1|{cpus}|{used}||{rss}K|{tres}|"
                    f"cpu={used},energy=0,fs/disk={rss * 3},mem={rss}K,pages=0,vmem={rss}K\n"
                    f"{job}.extern|extern|||COMPLETED|0:0|{times}||1|1|{cpus}|00:00.001||256K|{tres}|"
                    "cpu=00:00:00,energy=0,fs/disk=2012,mem=256K,pages=0,vmem=0\n"
                )


def measure(argv, env=None):
    """Wall seconds and peak resident bytes of one run, whose output is thrown away."""
    started = time.perf_counter()
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss * 1024


def best_of(argv, env=None):
    return min(measure(argv, env) for _ in range(3))


def growth(large, small):
    """How many times as long LARGE takes: the median of five rounds. Each sets one run of it against ten of SMALL,
    which last about as long, because a single short run slips between a shared machine's slow spells."""
    rounds = [(measure(large)[0], statistics.mean(measure(small)[0] for _ in range(10))) for _ in range(5)]
    return statistics.median(long / short for long, short in rounds)


@pytest.fixture
def scratch(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def test_a_million_saved_rows(scratch, figure):
    """The best of three runs each of `sjtop report --from` and `awk -F'|' '{n+=NF}'`, on generated rows.
    gawk is several times slower in a UTF-8 locale than in the C locale, so both are shown."""
    large, small = scratch / "large.sacct", scratch / "small.sacct"
    write_rows(large, 10**6)
    write_rows(small, 10**5)
    awk, _ = best_of(["awk", "-F|", "{n+=NF}", large])
    bare_awk, _ = best_of(["awk", "-F|", "{n+=NF}", large], {**os.environ, "LC_ALL": "C"})
    for name, flags in (("text", []), ("CSV", ["--csv"]), ("JSON", ["--json"])):
        report = [SJTOP, "report", *flags, "--from"]
        seconds, memory = best_of([*report, large])
        times = growth([*report, large], [*report, small])
        figure(f"a million rows as {name}", seconds, "s")
        figure(f"a million rows as {name}, against awk", seconds / awk, "x", target="4", met=seconds <= 4 * awk)
        figure(f"a million rows as {name}, against awk under LC_ALL=C", seconds / bare_awk, "x")
        figure(f"ten times the rows as {name}", times, "x", target="12", met=times <= 12)
        figure(f"memory for a million rows as {name}", memory / 1e6, "MB", target="300", met=memory < 300e6)
    write_rows(large, 10**6, with_steps=False)
    _, memory = measure([SJTOP, "report", "--from", large])
    figure("memory for a million jobs without steps", memory / 1e6, "MB", target="300", met=memory < 300e6)


def test_one_job_against_its_sacct_call(cluster, sjtop, load, tmp_path, figure):
    """Medians of 40 alternating runs. A wrapper on PATH notes sjtop's sacct command for the record, which is the baseline."""
    job = cluster.sbatch(f"srun {load} --busy 1 --cpu 2", "-c4", "-J", "timed")
    cluster.wait_accounted(job)
    assert sjtop("report", job).status == 0  # waits out the lag of accounting, which takes more calls
    wrapper = tmp_path / "sacct"
    note = f'case $* in *--duplicates*) [ -e {tmp_path}/argv ] || printf "%s\\n" "$@" >>{tmp_path}/argv; esac'
    wrapper.write_text(f'#!/bin/sh\n{note}\nexec {shutil.which("sacct")} "$@"\n')
    wrapper.chmod(0o755)
    assert sjtop("report", job, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}).status == 0
    sacct = ["sacct", *(tmp_path / "argv").read_text().splitlines()]
    assert sacct.count("--parsable") == 1

    def against_sacct(launch):
        pairs = [(measure(launch.argv, launch.env)[0], measure(sacct, launch.env)[0]) for _ in range(40)]
        ours, theirs = (statistics.median(times) for times in zip(*pairs))
        return ours, ours / theirs

    seconds, ratio = against_sacct(sjtop.prepare("report", job))
    figure("report on a finished job", seconds * 1000, "ms")
    figure("report on a finished job, against its sacct call", ratio, "x", target="1.15", met=ratio <= 1.15)
    _, ratio = against_sacct(sjtop.prepare("report", job, config="[findings]\nmin_runtime = 1s"))
    figure("the same with advice, which needs more queries", ratio, "x")
