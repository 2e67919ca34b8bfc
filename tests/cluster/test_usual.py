"""A run against its earlier runs: slower-than-usual, and the size that paid."""

import pytest

from harness import wait_until

AT_ONCE = "[findings]\nmin_runtime = 2s"


@pytest.mark.slow
def test_a_run_that_is_slower_than_usual_says_what_differs(cluster, sjtop, workdir):
    def submit(name, node, cpus=1, problem="a"):
        return cluster.run(["sbatch", "--parsable", "--mem=10M", f"-c{cpus}", "-w", node, f"{name}.sh", problem]).strip()

    for name, seconds in ("steady", "5"), ("varies", "$((2 + SLURM_JOB_ID % 3 * 3))"), ("sizes", "$((SLURM_CPUS_PER_TASK == 1 ? 12 : 4))"):
        (workdir / f"{name}.sh").write_text(f"#!/bin/sh\n[ $SLURMD_NODENAME = n1 ] && [ $1 = a ] || exec sleep 600\nsleep {seconds}\n")
    earlier = [submit(name, "n1") for name in ("steady", "varies") for _ in range(3)]
    series = [submit("sizes", "n1", cpus) for cpus in (1, 2, 4)]
    for job in earlier + series:
        cluster.wait_accounted(job)
    silent = [submit("varies", "n2"), submit("steady", "n2", problem="b"), submit("steady", "n2", cpus=2)]
    slow = submit("steady", "n2")

    def said(command, *args):
        jobs = sjtop.json(command, *args, config=AT_ONCE)["jobs"]
        return {job["id"]: each["message"] for job in jobs for each in job["findings"] if each["code"] == "slower-than-usual"}

    wait_until(lambda: slow in said("list"), "the warning")
    wait_until(lambda: int(cluster.sacct(slow, "ElapsedRaw")[0]["ElapsedRaw"]) > 15, "the slowest earlier run to be outlasted")
    for found in said("list"), said("report", slow, *silent):
        assert list(found) == [slow] and "3 earlier runs took about" in found[slow] and "None of them ran on n2" in found[slow]
    assert f"you ran, 2 pays best: sjtop compare {' '.join(series)}" in " ".join(sjtop("report", series[2], config=AT_ONCE).stdout.split())
