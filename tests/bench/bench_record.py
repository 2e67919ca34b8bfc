"""What `sjtop record` costs the job that it is in."""

import os
import time
from pathlib import Path

import pytest

from storytelling import processes_with, submit, wait_slices


def cpu_seconds(pids):
    ticks = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13] for pid in pids)
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


def pss_mib(pids):
    lines = (line for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


@pytest.mark.parametrize("nodes", [1, 2])
def test_cost_to_the_job(cluster, sjtop, figure, nodes):
    """The wall time of the line in the script, by bash's clock. Then, over 20 s of the first minute, when it
    samples fastest, the CPU time and the proportional set size of the recorder, its srun and every probe."""
    script = 'before=$EPOCHREALTIME; sjtop record; echo "$before $EPOCHREALTIME"; exec sleep 600'
    job = submit(sjtop, script, f"-N{nodes}", "-c4")
    wait_slices(sjtop, job, 2, nodes)
    pids = [pid for pid, command in processes_with(sjtop.home()) if not command.startswith("sleep")]
    before, after = map(float, cluster.output(job).split())
    spent = cpu_seconds(pids)
    time.sleep(20)
    name = f"record, {nodes} node{'s' * (nodes > 1)}"
    figure(f"{name}: delay of the script", (after - before) * 1000, "ms")
    figure(f"{name}: CPU", (cpu_seconds(pids) - spent) / 20 * 100, "% of one")
    figure(f"{name}: memory", pss_mib(pids), "MiB")
