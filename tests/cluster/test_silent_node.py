"""One slurmd is frozen: every command ends well before Slurm would give up, names the node, and harms no job."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until

SCRIPT = "touch began-$SLURM_JOB_ID; until [ -e stop ]; do sleep 0.2; done"


def start(cluster, launcher, *options):
    job = cluster.sbatch(f"{launcher} sh -c '{SCRIPT}'", "--mem=300M", *options)
    wait_until(lambda: (cluster.workdir / f"began-{job}").exists(), "the job to begin")
    wait_until(lambda: len(cluster.sacct(job)) >= 1 + len(cluster.steps(job)), "accounting to have its steps")
    return job


@pytest.mark.slow
def test_each_command_names_the_node(new_cluster, sjtop, workdir):
    cluster = new_cluster("MessageTimeout=100")
    alone, wide, well = start(cluster, "", "-w", "n2"), start(cluster, "srun", "-N2"), start(cluster, "", "-w", "n1")
    wait_until(lambda: cluster.squeue(well, "TimeUsed") >= "0:05", "the jobs to be old enough to be sampled")
    cluster.freeze("slurmd-n2")
    commands = [("list",), ("list", "--source", "cli"), ("why", alone, "--source", "cli"), ("report", alone)]
    commands += [(name, job) for name in ("why", "live", "stacks") for job in (alone, wide)]
    with ThreadPoolExecutor(4) as pool:
        results = dict(zip(commands, pool.map(lambda words: sjtop(*words), commands)))
    for words, result in results.items():
        said = " ".join((result.stdout + result.stderr).split())
        assert "Node n2 gave no answer" in said or "no answer from n2," in said, (words, said)
        assert result.status == (1 if words == ("stacks", alone) else 0), (words, said)
    assert "n1 " in results["live", wide].stdout
    for words in commands[:2]:
        assert "%" in next(line for line in results[words].stdout.splitlines() if well in line)

    cluster.run(["scancel", well])
    cluster.wait_state(well, "CANCELLED")
    checks = {check["name"]: check["message"] for check in sjtop.json("doctor")["checks"]}
    assert "Node n2 gave no answer" in checks["probe"]

    cluster.thaw("slurmd-n2")
    assert "no answer" not in sjtop("list").stderr
    (workdir / "stop").touch()
    for job in alone, wide:
        record = cluster.wait_accounted(job, "ExitCode")[0]
        assert (record["State"], record["ExitCode"]) == ("COMPLETED", "0:0")
