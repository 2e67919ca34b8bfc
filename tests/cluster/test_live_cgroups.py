"""The live view of confined jobs, in the virtual machine: two nodes that share four cores of two threads."""

import re
from pathlib import Path

import pytest

from harness import wait_until
from harness.live import codes, follow, probe_consent, probe_steps, probes, start, wait_clean

pytestmark = pytest.mark.cgroups
MIB = 1 << 20
IDLE = "touch ready; while [ ! -e stop ]; do sleep 1; done"
CALM = "[findings]\nmin_runtime = 6s\n[refresh]\njobs = 5s\n"


def node_of(report):
    return report["nodes"][0]


def cores(report, key="mean_pct"):
    return {core["id"]: core[key] for core in node_of(report)["cores"]}


def watch(sjtop, job, span="0s"):
    return sjtop.json("live", job, "--for", span, *probe_consent(sjtop.cluster), config=CALM)


def test_pinned_cores_show_known_loads(cluster, sjtop, load):
    script = f"""taskset -c 1 {load} --busy 1 --until stop &
                 taskset -c 2 {load} --busy 1 --duty 40 --until stop --ready ready"""
    job = start(cluster, script, "-w", "n1", "-c8")
    report = watch(sjtop, job, "16s")
    means = cores(report)
    assert node_of(report)["pinned"] and sorted(means) == list(range(8))
    assert means[1] > 70 and 20 < means[2] < 65, means
    assert all(means[core] < 15 for core in (0, 3, 4, 5, 6, 7)), means
    assert sorted(process["core"] for process in node_of(report)["processes"] if "load" in process["command"]) == [1, 2]


def test_hyperthreads_are_together_and_one_thread_a_core_is_not_idle(cluster, sjtop, load):
    job = start(cluster, f"taskset -c 0 {load} --busy 1 --until stop --ready ready", "-w", "n1", "-c4")
    report = follow(sjtop, job, lambda report: "cores-idle" in codes(report), "cores-idle", config=CALM)
    for core, physical in cores(report, "physical_id").items():
        siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list").read_text()
        assert physical == int(re.match(r"\d+", siblings)[0])
    assert list(cores(report, "physical_id").values()) == [0, 0, 2, 2]
    assert any("2 of 4 cores are idle (n1: 2-3)" in finding["message"] for finding in report["findings"])


def test_a_neighbour_on_the_same_cores_is_not_counted(cluster, sjtop, load):
    busy = start(cluster, f"{load} --busy 2 --until stop --ready ready", "-w", "n1", "-c2")
    quiet = start(cluster, "touch ready; exec sleep 600", "-w", "n2", "-c2")
    theirs, mine = cores(watch(sjtop, busy, "4s")), cores(watch(sjtop, quiet, "4s"))
    assert theirs.keys() == mine.keys() and sum(theirs.values()) > 50
    assert max(mine.values()) == 0


def test_page_cache_is_apart_from_real_use(cluster, sjtop, load):
    script = f"dd if=/dev/zero of=file bs=1M count=200 conv=fsync; {load} --mem 100 --ready ready --until stop"
    job = start(cluster, script, "--mem=330")
    report = watch(sjtop, job, "4s")
    node = node_of(report)
    assert 100 * MIB < node["mem_used_bytes"] < 135 * MIB
    assert 170 * MIB < node["mem_cache_bytes"] < 230 * MIB
    assert (node["mem_limit_bytes"], node["oom_kills"]) == (330 * MIB, 0)
    assert node["mem_peak_with_cache_bytes"] > 290 * MIB and "mem-near-limit" not in codes(report)


def test_disk_writes(cluster, sjtop):
    script = "touch ready; while [ ! -e stop ]; do dd if=/dev/zero of=file bs=1M count=4 conv=fsync; sleep 1; done"
    job = start(cluster, script)
    follow(sjtop, job, lambda report: (node_of(report)["disk_write_bytes_per_s"] or 0) > MIB / 2, "writes", config=CALM)


def test_a_real_oom_kill(cluster, sjtop, load, workdir):
    """The step starts first, since before Slurm 22.05 it would wait for the probe's."""
    job = start(cluster, f"srun sh -c '{IDLE}; exec {load} --mem 400 --seconds 1'; exec sleep 600", "--mem=150")

    def killed(report):
        if not node_of(report)["stale"]:
            (workdir / "stop").touch()
        return "oom" in codes(report)

    report = follow(sjtop, job, killed, "the kill", config=CALM)
    assert node_of(report)["oom_kills"] >= 1
    wait_until(lambda: "Out Of Memory" in cluster.output(job), lambda: f"Slurm to agree: {cluster.output(job)!r}")


def test_steps_and_ranks_on_two_nodes_with_no_harm_done(cluster, sjtop, load, workdir):
    job = start(cluster, f"srun {load} --until stop --ready ready; echo done", "-N2", "--ntasks-per-node=2")

    def ranks(report):
        found = [(node["name"], each["step"], each["rank"]) for node in report["nodes"] for each in node["processes"]]
        return sorted(each for each in found if each[2] is not None)

    expected = [("n1", "0", 0), ("n1", "0", 1), ("n2", "0", 2), ("n2", "0", 3)]
    report = follow(sjtop, job, lambda report: ranks(report) == expected, "every rank", config=CALM)
    assert [len(node["cores"]) for node in report["nodes"]] == [2, 2]
    wait_clean(cluster, job)
    watcher = sjtop.popen("live", job, "--follow", *probe_consent(cluster))
    assert watcher.stdout.readline() and len(probes(cluster)) == 2
    (workdir / "stop").touch()
    cluster.wait_state(job, "COMPLETED")
    assert "DerivedExitCode=0:0" in cluster.run(["scontrol", "-d", "show", "job", job])
    assert cluster.output(job) == "done\n"


def test_the_next_srun_never_waits(cluster, screen, workdir):
    job = start(cluster, f"{IDLE}; srun --immediate=10 -n2 echo ran; exec sleep 600", "-N1", "-n2")
    s = screen(job, size=(160, 24), config=CALM)
    old = cluster.version < (22, 5)
    s.wait_for(r"Before Slurm 22.05.*sstat" if old else r"n\d +CPU")
    assert len(probe_steps(cluster, job)) == (not old)
    (workdir / "stop").touch()
    wait_until(lambda: cluster.output(job) == "ran\nran\n", lambda: f"the step: {cluster.output(job)!r}")
    if old:
        s.keys("P")
        s.wait_for("next srun will wait")
        s.keys("y")
        s.wait_for(r"n\d +CPU")
        s.keys("Escape")
        wait_clean(cluster, job)
    else:
        s.wait_for(r"0\[.*\+1\[")
