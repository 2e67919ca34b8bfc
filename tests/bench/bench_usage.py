"""sjtop usage on a year of a million jobs, in a real slurmdbd."""

import os
import pty
import shutil
import subprocess
import time

from past_jobs import BATCH_STEP, JOB_COLUMNS, STEP_COLUMNS, add_members, association_of, sql

JOBS = int(os.environ.get("SJTOP_BENCH_JOBS", 10**6))
YEAR = 365 * 86400
USERS = {"daemon": 1, "bin": 2, "sys": 3, "sync": 4}


def add_a_year(cluster):
    """Four users and 2,000 names, evenly over the year. Each job has a batch step, and 3% fail."""
    sql(cluster, "SET GLOBAL innodb_buffer_pool_size = 2 << 30;")
    start = f"{int(time.time()) - YEAR + 3600} + seq * {YEAR - 86400} DIV {JOBS}"
    times = f"{start}, {start} + 600 + seq % 47 * 300"
    ending = "IF(seq % 33, 3, 5), IF(seq % 33, 0, 256)"
    cpus = "(1 << seq % 4)"
    tres = f"CONCAT('1=', {cpus}, ',2=4096,4=1,5=', {cpus})"
    use = "CONCAT('1=', 500000 + seq % 1000, ',2=', 1000000000 + seq)"
    name = "CONCAT('model-', CHAR(97 + seq DIV 7 % 25), CHAR(97 + seq DIV 175 % 20))"
    user = f"1 + seq DIV 11 % {len(USERS)}"
    associations = ", ".join(sql(cluster, f"SELECT {association_of(each, 'physics')};").strip() for each in USERS)
    sql(
        cluster,
        f"INSERT INTO lab_job_table ({JOB_COLUMNS}) SELECT seq, seq, {user}, ELT({user}, {associations}), 1, 'physics', {name},"
        f" 'main', 'n1', 1, {cpus}, 4096, 360, {ending}, {start}, {start}, {times}, {tres}, {tres} FROM seq_1_to_{JOBS};"
        f"INSERT INTO lab_step_table ({STEP_COLUMNS}) SELECT seq, {BATCH_STEP}, 'batch', 'n1', 1, 1, {ending}, {times},"
        f" 500, {tres}, {use}, {use} FROM seq_1_to_{JOBS};",
        timeout=1800,
    )


def run_on_terminal(launch, out):
    """Wall seconds, the peak resident bytes of the largest process, and what stderr showed."""
    ours, theirs = pty.openpty()
    started = time.perf_counter()
    process = subprocess.Popen(launch.argv, env=launch.env, stdout=out, stderr=theirs)
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:  # the terminal has no writer left
        pass
    _, process.returncode, usage = os.wait4(process.pid, 0)
    os.close(ours)
    assert process.returncode == 0, shown[-500:]
    return time.perf_counter() - started, usage.ru_maxrss * 1024, shown.decode()


def test_a_year_of_a_million_jobs(new_cluster, sjtop, tmp_path, figure):
    """A wrapper on PATH notes sjtop's own sacct commands. Run again by themselves, they are the baseline."""
    cluster = new_cluster()
    add_members(cluster, "physics", *USERS)
    add_a_year(cluster)
    (tmp_path / "sacct").write_text(f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\nexec {shutil.which("sacct")} "$@"\n')
    (tmp_path / "sacct").chmod(0o755)
    launch = sjtop.prepare("usage", "-A", "physics", "--since", "365d", "--json", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    with open(tmp_path / "report", "w") as out:
        seconds, memory, shown = run_on_terminal(launch, out)
    assert f'"total":{{"jobs":{JOBS},' in (tmp_path / "report").read_text()
    assert shown.count(" jobs") > 1, "no progress was shown"

    calls = (tmp_path / "calls").read_text().splitlines()
    started = time.perf_counter()
    for call in calls:
        env = {**cluster.env, "SLURM_TIME_FORMAT": "%s"}
        subprocess.run(["sacct", *call.split()], env=env, stdout=subprocess.DEVNULL, check=True)
    ratio = seconds / (time.perf_counter() - started)
    figure(f"usage of {JOBS} jobs in a year", seconds, "s")
    figure(f"the same against its {len(calls)} sacct calls", ratio, "x", target="1.2", met=ratio <= 1.2)
    figure("memory of its largest process, sacct included", memory / 1e6, "MB", target="200", met=memory < 200e6)
