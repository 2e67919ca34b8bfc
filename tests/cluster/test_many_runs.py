"""Thousands of jobs in accounting, and a reader of logs that dies: no verdict is lost without a word."""

import getpass
import time

import pytest

from harness import wait_until
from harness.system import execute
from harness.wrappers import wrapped
from past_jobs import add_many_runs

# Kills the process that opens a log whose name holds $KILL_AT, unless the file $KILL_ONCE shows that one was killed.
KILLER = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
int open(const char *path, int flags, int mode)
{
    const char *once = getenv("KILL_ONCE");
    if (strstr(path, getenv("KILL_AT")) && (!once || mkdir(once, 0700) == 0))
        raise(SIGKILL);
    return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open"))(path, flags, mode);
}
int open64(const char *, int, int) __attribute__((alias("open")));
"""


def add_runs(cluster, count, name, hours=20, **options):
    now = int(time.time())
    return add_many_runs(cluster, getpass.getuser(), count, name, now - hours * 3600, now - 60, **options)


@pytest.mark.parametrize("slow", [False, True], ids=["answered", "counted"])
def test_nothing_is_cut_where_the_runs_are_too_many_to_read(new_cluster, sjtop, scratch, slow):
    cluster = new_cluster()
    few, many = add_runs(cluster, 30, "rare"), add_runs(cluster, 2100, "common", hours=100)
    assert "--mem=" in sjtop("report", few).stdout
    never = "[[ $* = *--name=common* && $* != *--allocations* ]] && exec sleep 600"
    result = sjtop("report", many, env=wrapped(cluster, scratch, "sacct", never) if slow else {})
    assert result.status == 0 and "--mem=" not in result.stdout
    assert "its other runs were not all looked at" in " ".join(result.stdout.split())
    assert "over 2000 of that name; sjtop advise JOB reads them all" in result.stderr
    (scratch / "job.sh").write_text("#!/bin/sh\n#SBATCH --mem=4G\ntrue\n")
    assert "+#SBATCH --mem=" in sjtop("advise", many, scratch / "job.sh").stdout


def test_a_slow_answer_with_few_runs_is_waited_for(new_cluster, sjtop, scratch):
    cluster = new_cluster()
    job = add_runs(cluster, 300, "rare")
    counted = scratch / "counted"
    after_counting = f"""case $* in *--allocations*--name=rare*) echo >>{counted};;
*--name=rare*) until [ "$(cat {counted} 2>&1 | wc -l)" -ge 3 ]; do sleep 0.1; done; esac"""
    assert "--mem=" in sjtop("report", job, env=wrapped(cluster, scratch, "sacct", after_counting)).stdout


@pytest.mark.parametrize("command", ["list", "report"])
def test_a_killed_reader_is_started_again_and_then_reported(cluster, sjtop, workdir, scratch, command):
    last = add_runs(cluster, 30, command, failed=True, work_dir=workdir)
    ids = [str(number) for number in range(last - 29, last + 1)]
    for job in ids:
        (workdir / f"slurm-{job}.out").write_text("ModuleNotFoundError: No module named 'torch'\n")
    execute(["cc", "-shared", "-fPIC", "-o", scratch / "killer.so", "-xc", "-", "-ldl"], input=KILLER)
    env = {"LD_PRELOAD": scratch / "killer.so", "KILL_AT": f"slurm-{ids[15]}.out"}
    env["ASAN_OPTIONS"] = sjtop.prepare().env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
    words = [command, "--json", *(["-j", ",".join(ids)] if command == "list" else ids)]

    def without_cause(result):
        jobs = result.json()["jobs"]
        assert len(jobs) == len(ids)
        return [job["id"] for job in jobs if "torch" not in str(job)]

    result = sjtop(*words, env={**env, "KILL_ONCE": scratch / "killed"})
    assert (scratch / "killed").exists() and (result.status, without_cause(result)) == (0, [])
    result = sjtop(*words, env=env)
    assert (result.status, without_cause(result)) == (1, [ids[15]])
    assert "The log of 1 job could not be read" in result.stderr


@pytest.mark.slow
def test_every_one_of_more_failed_jobs_than_are_read_gets_its_findings(new_cluster, sjtop, screen, workdir):
    cluster = new_cluster()
    add_runs(cluster, 20600, "doomed", failed=True, work_dir=workdir)
    s = screen(size=(140, 24), config="[refresh]\njobs = 1s")
    jobs = sjtop.json("list", "--since", "24h", timeout=240)["jobs"]
    assert len(jobs) == 20600
    assert [job["id"] for job in jobs if "failed" not in [finding["code"] for finding in job["findings"]]] == []
    s.wait_for("doomed", timeout=120)
    # The cursor stays on its job while late verdicts reorder the list.
    wait_until(lambda: s.keys("End") or "500000 " in s.text(), lambda: f"the oldest job:\n{s}", 120)
    s.wait_gone("checking", timeout=120)
    cluster.sbatch("echo \"ModuleNotFoundError: No module named 'torch'\"; exit 1", "-J", "later")
    s.keys("Home")
    s.wait_for("later .*torch", timeout=45)
