"""The guest of scripts/test-vm confines jobs as a production cluster does."""

import re

import pytest

from harness import ROOT
from harness.live import start

pytestmark = pytest.mark.cgroups


def group_of(job):
    """A pattern. Slurm 26.05 names a job's cgroup by its SLUID."""
    return rf"/(job_{job}|s[0-9A-Z]{{13}})/"


def test_a_job_cannot_leave_its_cores(cluster):
    # Affinity alone could be widened again; a cpuset cannot.
    job = cluster.sbatch("nproc --all; taskset -c 0-7 nproc; cat /proc/self/cgroup", "-c2")
    cluster.wait_state(job, "COMPLETED")
    machine, allowed, *groups = cluster.output(job).splitlines()
    assert (machine, allowed) == ("8", "2")
    assert any(re.search(group_of(job) + "step_batch", group) for group in groups)


def test_one_cpu_brings_its_sibling_thread(cluster):
    job = cluster.sbatch("true", "-c1")
    assert cluster.wait_accounted(job, "AllocCPUS")[0]["AllocCPUS"] == "2"


def test_a_tree_can_be_captured(cluster, load):
    """With -s it prints the tree that tests/unit/test_probe.c expects."""
    start(cluster, f"taskset -c 3 {load} --busy 1 --ready ready --until stop", "-w", "n2", "-c4")
    script = f"""dd if=/dev/zero of=file bs=1M count=60 conv=fsync status=none
                 srun --overlap taskset -c 1 {load} --busy 1 --mem 100 --sleepers 1 --ready held --until stop &
                 while [ ! -e held ]; do sleep 1; done
                 srun --overlap --mem=0 {ROOT}/tests/vm/capture; touch stop; wait"""
    job = cluster.sbatch(script, "-w", "n1", "-n1", "-c4", "--mem=400")
    cluster.wait_state(job, "COMPLETED")
    print(cluster.output(job))
    assert re.search(group_of(job) + "memory.stat\n", cluster.output(job)) and "\n-- later\n" in cluster.output(job)
