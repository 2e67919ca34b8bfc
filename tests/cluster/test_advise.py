"""The whole loop on the real cluster: run, apply `sjtop advise` with patch, run again."""

import re
import subprocess
import uuid

import pytest
from harness import wait_until
from site_limits import add_qos

JUDGE_AT_ONCE = "[findings]\nmin_runtime = 1s\nmem_low_spare = 50M"


class Loop:
    def __init__(self, cluster, sjtop):
        self.cluster, self.sjtop = cluster, sjtop
        self.script = cluster.workdir / f"{uuid.uuid4().hex}.sbatch"

    def write(self, *lines):
        self.script.write_text("\n".join(["#!/bin/sh", *lines, ""]))

    def submit(self, *options):
        return self.cluster.run(["sbatch", "--parsable", *options, self.script.name]).strip()

    def run(self, *options, timeout=120):
        job = self.submit(*options)
        self.cluster.wait_accounted(job, timeout=timeout)
        return job

    def tasks(self, job):
        return self.sjtop.json("report", job, config=JUDGE_AT_ONCE)["jobs"]

    def apply(self, job, *script):
        """Returns the directives after patch, which must have touched nothing else."""
        before = self.script.read_text()
        result = self.sjtop("advise", job, *script, config=JUDGE_AT_ONCE)
        assert result.status == 0 and result.stdout, result
        assert self.script.read_text() == before
        subprocess.run(["patch"], input=result.stdout, text=True, cwd=self.cluster.workdir, check=True)
        after = self.script.read_text()
        assert re.sub("#SBATCH.*\n", "", after) == re.sub("#SBATCH.*\n", "", before)
        return " ".join(re.findall("#SBATCH (.*)", after))


@pytest.fixture
def loop(cluster, sjtop):
    return Loop(cluster, sjtop)


def prove_cpus(loop, lines, threads, wanted):
    """For a fixed amount of CPU work in THREADS threads. `wanted` gives a pattern of the directives, for the number of CPUs that
    the first run kept busy. The test cluster's CPUs are the machine's, so where other work takes them, the directives
    are still checked but the times prove nothing."""
    slower = []
    while len(slower) < 3:
        loop.script = loop.script.with_name(f"{uuid.uuid4().hex}.sbatch")
        loop.write(*lines)
        job = loop.run()
        (first,) = loop.tasks(job)
        directives = loop.apply(job)
        (second,) = loop.tasks(loop.run())
        assert second["state"] == "COMPLETED" and second["cpus"] <= threads and second["mem_pct"] >= 60
        assert re.search(wanted(first["cpu_s"] / first["elapsed_s"]), directives)
        if min(run["cpu_s"] / run["elapsed_s"] for run in (first, second)) < 0.7 * threads:
            pytest.skip("the directives are right and the advised job completed, but the machine is too busy to compare its times")
        assert re.search(wanted(threads), directives) and second["cpus"] == threads and second["cpu_pct"] >= 60
        # Slurm's times are whole seconds.
        if second["elapsed_s"] <= first["elapsed_s"] * 1.1 + 1:
            return
        slower.append((first["elapsed_s"], second["elapsed_s"]))
    pytest.fail(f"the advised job was slower every time: {slower}")


@pytest.mark.alone
def test_a_serial_program_with_many_tasks(loop, load):
    lines = ["#SBATCH --ntasks=6", "#SBATCH --mem-per-cpu=100M  # each", f"{load} --busy 1 --mem 200 --cpu 8"]
    prove_cpus(loop, lines, 1, lambda busy: "--ntasks=1 --mem-per-cpu=2")


@pytest.mark.alone
def test_a_threaded_program(loop, load):
    lines = ["#SBATCH -c 8", "#SBATCH --mem 2G -t 1:00:00", f"{load} --busy 2 --mem 200 --cpu 16"]
    # Around one busy CPU, whole seconds leave it open which side the run was on.
    prove_cpus(loop, lines, 2, lambda busy: f"-c {2 if busy > 1.3 else 1 if busy < 0.9 else '[12]'} --mem 2")


@pytest.mark.alone
def test_tasks_on_two_nodes(loop, load):
    lines = ["#SBATCH -N2 -n2 -c4", "#SBATCH --mem=2G", f"srun {load} --busy 1 --mem 200 --cpu 8"]
    prove_cpus(loop, lines, 2, lambda busy: "-N2 -n2 -c1 --mem=2")


@pytest.mark.slow
def test_the_memory_of_many_tasks_is_added(loop, load):
    loop.write("#SBATCH -N1 -n8", "#SBATCH --mem=4G --time=2", f"srun {load} --mem 60 --seconds 4")
    assert "-N1 -n8" in loop.apply(loop.run(), loop.script.name)
    (second,) = loop.tasks(loop.run())
    assert second["state"] == "COMPLETED" and second["mem_pct"] >= 60


@pytest.mark.slow
def test_a_large_rank_that_is_alone_on_its_node_still_fits(loop, load):
    rank = f"exec {load} --seconds 4 --mem $((SLURM_PROCID == 3 ? 300 : 10))"
    loop.write("#SBATCH -N2 -n4 --mem-per-cpu=1000M --time=2", f"srun sh -c '{rank}'")
    assert re.search(r"--mem-per-cpu=[34]\d\dM", loop.apply(loop.run()))
    assert loop.tasks(loop.run())[0]["state"] == "COMPLETED"


def test_the_fullest_node_is_shown_and_judged(loop, load, sjtop, screen):
    rank = f"exec {load} --seconds 600 --mem $((SLURM_PROCID == 8 ? 182 : 1))"
    loop.write("#SBATCH -N2 -n9 --mem-per-cpu=200M", f"srun sh -c '{rank}'")
    job = loop.submit()
    wait_until(lambda: re.search(rf"{job} .* 9\d% .*memory nearly full", sjtop("list").stdout), "the list to show n2")
    s = screen(job)
    s.wait_for(r"MEM .*1[89]\dM/200M(.*\n)+.*fullest node n2")
    s.keys("q")
    loop.cluster.run(["scancel", f"{job}.0"])
    loop.cluster.wait_accounted(job)
    (report,) = loop.tasks(job)
    assert report["mem_pct"] < 20 and report["mem_node_pct"] > 90
    assert "mem-near-limit" in [finding["code"] for finding in report["findings"]]
    assert "of 200 MiB on n2" in sjtop("report", job).stdout


@pytest.mark.slow
def test_an_array_is_sized_for_its_largest_task_whichever_is_named(loop, load):
    loop.write("#SBATCH --array=1-3", "#SBATCH --mem=2G --time=2", f"{load} --mem ${{SLURM_ARRAY_TASK_ID}}00 --seconds 4")
    loop.apply(loop.run() + "_1")
    tasks = loop.tasks(loop.run())
    assert [task["state"] for task in tasks] == ["COMPLETED"] * 3
    assert max(task["mem_pct"] for task in tasks) >= 60


@pytest.mark.slow
def test_memory_goes_up_after_a_kill(loop, load):
    loop.write("#SBATCH --mem=200M", f"srun {load} --mem 300 --grow 100 --seconds 6")
    job = loop.run()
    assert loop.tasks(job)[0]["findings"][0]["code"] == "oom"
    loop.apply(job)
    (second,) = loop.tasks(loop.run())
    assert second["state"] == "COMPLETED" and second["mem_pct"] >= 60


@pytest.mark.slow(200)
def test_time_goes_up_after_a_timeout(loop, load, cluster):
    """Slurm's shortest limit is a minute, which it checks every half minute."""
    loop.write("#SBATCH --time=1", f"{load} --busy 1 --duty 10 --seconds 95")
    job = loop.run(timeout=180)
    assert loop.tasks(job)[0]["state"] == "TIMEOUT"
    assert re.search("--time=00:0[23]:00", loop.apply(job))
    assert loop.tasks(loop.run(timeout=180))[0]["state"] == "COMPLETED"


@pytest.mark.slow
def test_recent_runs_of_the_script_count_and_those_of_wrap_do_not(loop, load, cluster, sjtop):
    loop.write("#SBATCH --mem=2G --time=2", f"{load} --mem $SIZE --seconds 3")
    jobs = [loop.submit(f"--export=SIZE={size}") for size in (400, 100)]
    jobs += [
        cluster.run(["sbatch", "--parsable", "--mem=2G", "--time=2", f"--wrap={load} --mem {size} --seconds 3"]).strip()
        for size in (400, 100)
    ]
    for job in jobs:
        cluster.wait_accounted(job)

    def advised_mib(job):
        return int(re.search(r"--mem=(\d+)M", " ".join(loop.tasks(job)[0]["advice"]))[1])

    assert advised_mib(jobs[1]) >= 480
    assert advised_mib(jobs[3]) < 200
    assert "#SBATCH --mem=" in sjtop("advise", jobs[3], config=JUDGE_AT_ONCE).stdout


@pytest.mark.slow
def test_advice_keeps_to_the_partitions_limits_and_uses_its_weights(new_cluster, sjtop, load):
    cluster = new_cluster('PartitionName=small Nodes=n1 MaxMemPerNode=300 TRESBillingWeights="CPU=1,Mem=4G"')
    killed = cluster.sbatch(f"srun {load} --mem 280 --seconds 60", "-p", "small", "--mem=200M")
    wide = cluster.sbatch(f"{load} --busy 1 --mem 200 --cpu 2", "-p", "small", "-c7", "--mem=256M")

    def report(job):
        cluster.wait_accounted(job)
        return sjtop.json("report", job, cluster=cluster, config=JUDGE_AT_ONCE)["jobs"][0]

    assert report(killed)["advice"] == ["--mem=300M"] and "mem-capped" in report(killed)["advice_notes"]
    assert report(wide)["saving"]["billing_pct"] == pytest.approx(75, abs=1)


@pytest.mark.slow
@pytest.mark.vm
def test_advice_is_the_same_everywhere_and_runs_under_the_limits_of_a_qos(new_cluster, sjtop, screen, load):
    cluster = new_cluster()
    add_qos(cluster, "lean", "MaxTRESPerJob=mem=300")
    add_qos(cluster, "wide", "MinTRESPerJob=cpu=3")
    hungry = f"srun {load} --mem 280 --seconds 60"
    killed = cluster.sbatch(hungry, "-q", "lean", "--mem=200M")
    array = cluster.sbatch(hungry, "-q", "lean", "--mem=200M", "--array=1-2", "-J", "sweep")
    serial = cluster.sbatch(f"{load} --busy 1 --cpu 2", "-q", "wide", "-c7", "--mem=50M")
    for job in killed, array, serial:
        cluster.wait_accounted(job)

    window = {job["id"]: job for job in sjtop.json("report", "--since", "1h", config=JUDGE_AT_ONCE)["jobs"]}
    for job, qos, option, note in (
        (killed, "lean", "--mem=300M", "mem-capped"),
        (serial, "wide", "--cpus-per-task=3", "site-minimum"),
    ):
        (alone,) = sjtop.json("report", job, config=JUDGE_AT_ONCE)["jobs"]
        for report in alone, window[job]:
            assert option in report["advice"] and note in report["advice_notes"]
        assert screen(job, size=(100, 50), config=JUDGE_AT_ONCE).wait_for(option.split("=")[0] + r"=\w+")[0] == option
        cluster.wait_state(cluster.sbatch("sleep 600", "-q", qos, *alone["advice"]), "RUNNING")

    view = screen(size=(100, 50))
    view.wait_for(r"\[Jobs\]")
    view.keys("Tab")
    view.wait_for("jobs: ")
    view.keys("C", "End", "Up", "Enter")
    view.type("sweep")
    view.keys("Enter")
    view.wait_for("2 jobs failed or were stopped")
    view.keys("Enter")
    view.wait_for("#SBATCH --mem=300M")


def test_an_unfinished_job_or_a_bad_script_gets_no_diff(loop, cluster, sjtop):
    loop.write("#SBATCH -c4", "sleep 600")
    job = loop.submit()
    cluster.wait_state(job, "RUNNING")
    wait_until(lambda: cluster.squeue(job, "TimeUsed") > "0:01", "the job to have run a little")
    result = sjtop("advise", job, config=JUDGE_AT_ONCE)
    assert (result.status, result.stdout) == (0, "") and "until all of the work has ended" in result.stderr
    for path, words in (("missing.sh", "Cannot read"), ("/dev/null", "not a batch script")):
        result = sjtop("advise", job, path)
        assert result.status == 1 and words in result.stderr
