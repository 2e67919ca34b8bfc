"""The guest of scripts/test-vm confines jobs as a production cluster does."""

import pytest

pytestmark = pytest.mark.cgroups


def test_a_job_cannot_leave_its_cores(cluster):
    # Affinity alone could be widened again; a cpuset cannot.
    job = cluster.sbatch("nproc --all; taskset -c 0-7 nproc; cat /proc/self/cgroup", "-c2")
    cluster.wait_state(job, "COMPLETED")
    machine, allowed, *groups = cluster.output(job).splitlines()
    assert (machine, allowed) == ("8", "2")
    assert any(f"/job_{job}/step_batch" in group for group in groups)


def test_one_cpu_brings_its_sibling_thread(cluster):
    job = cluster.sbatch("true", "-c1")
    assert cluster.wait_accounted(job, "AllocCPUS")[0]["AllocCPUS"] == "2"
