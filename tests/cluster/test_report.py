"""`sjtop report` and the Efficiency and History screens, against the real cluster."""

import csv
import io
import re
import uuid

import pytest
from harness import wait_until

JUDGE_AT_ONCE = "[findings]\nmin_runtime = 1s\nmem_low_spare = 50M"


def codes(job):
    return {finding["code"] for finding in job["findings"]}


def unique(stem):
    return f"{stem}-{uuid.uuid4().hex[:8].translate(str.maketrans('0123456789', 'ghijklmnop'))}"


def seconds(clock):
    return sum(float(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))


@pytest.mark.vm
def test_a_finished_job_has_accountings_figures_in_every_format(cluster, sjtop, load, tmp_path):
    job = cluster.sbatch(f"srun {load} --busy 1 --mem 100 --cpu 3", "-c4", "--mem=1G", "-t30", "-J", "=a|b")
    rows = cluster.wait_accounted(job, "TotalCPU", "ElapsedRaw")
    cpu_pct = 100 * seconds(rows[0]["TotalCPU"]) / 4 / int(rows[0]["ElapsedRaw"])

    (report,) = sjtop.json("report", job, config=JUDGE_AT_ONCE)["jobs"]
    assert (report["name"], report["state"], report["basis"]) == ("=a|b", "COMPLETED", "final")
    assert report["cpu_pct"] == pytest.approx(cpu_pct, abs=0.1)
    assert 100 * 2**20 < report["mem_used_bytes"] < 140 * 2**20
    assert report["mem_alloc_bytes"] == 2**30
    assert {"cpu-low", "mem-low", "time-low"} <= codes(report)
    assert "--cpus-per-task=1" in report["advice"]
    assert [step["id"] for step in report["steps"]][-1] == "0"

    text = sjtop("report", f"slurm-{job}.out", config=JUDGE_AT_ONCE)
    assert text.status == 0 and "\n#SBATCH --cpus-per-task=1\n" in text.stdout
    assert sjtop("report", job, "--strict", config=JUDGE_AT_ONCE).status == 3
    assert sjtop("report", job, "--strict", config="[findings]").status == 0

    (row,) = csv.DictReader(io.StringIO(sjtop("report", job, "--csv").stdout))
    assert (row["name"], float(row["cpu_pct"])) == ("'=a|b", report["cpu_pct"])
    seff = sjtop("report", job, "--seff").stdout
    assert f"Job ID: {job}\n" in seff and "Nodes: 1\nCores per node: 4\n" in seff

    fields = "JobID,JobName,State,AllocCPUS,NTasks,Start,End,Elapsed,Timelimit,TotalCPU,ReqMem,MaxRSS"
    layouts = [[flag, "-o", fields] for flag in ("-P", "-p", "--units=M")]
    layouts += [["-P", "--delimiter=,", "-o", f"AllocTRES,ReqTRES,{fields}"], ["-P", "-o", "ALL"]]
    for layout in layouts:
        saved = cluster.run(["sacct", "-j", job, *layout])
        (again,) = sjtop.json("report", "--from", "-", input=saved)["jobs"]
        assert again["name"] == "=a|b"
        for key in ("cpu_pct", "mem_pct", "time_pct"):
            assert again[key] == pytest.approx(report[key], rel=0.05), (layout, key)


def test_how_jobs_end(cluster, sjtop, load):
    failed = cluster.sbatch("srun sh -c 'exit 127'")
    hidden = cluster.sbatch("srun sh -c 'kill -SEGV $$'; true")
    oom = cluster.sbatch(f"srun {load} --mem 200 --seconds 60", "--mem=100M")
    never = cluster.sbatch("true", "--hold")
    cluster.run(["scancel", never])
    for job in (failed, hidden, oom):
        cluster.wait_accounted(job)
    jobs = {job["id"]: job for job in sjtop.json("report", failed, hidden, f"{oom},{never}")["jobs"]}
    assert "not found" in jobs[failed]["findings"][0]["message"]
    assert jobs[hidden]["state"] == "COMPLETED" and jobs[hidden]["cause"]["code"] == "crash"
    assert codes(jobs[oom]) == {"oom"} and jobs[oom]["advice"][0].startswith("--mem=")
    assert (jobs[never]["basis"], jobs[never]["cpu_pct"], jobs[never]["time_pct"]) == ("not-started", None, None)


def test_a_report_just_after_the_end_waits_for_accounting(cluster, sjtop):
    job = cluster.sbatch("true", "-J", "brief", "-t5")
    cluster.wait_state(job, "COMPLETED")
    (report,) = sjtop.json("report", job, timeout=60)["jobs"]
    assert (report["name"], report["basis"], report["limit_s"]) == ("brief", "final", 300)


@pytest.mark.parametrize("known", [False, True], ids=["before accounting knows it", "when it knows one task"])
def test_a_report_just_after_an_arrays_end_has_every_task(cluster, sjtop, known):
    """Slurm sends new records every 5 s. The last task inherits the waiting array's, and the others need new ones."""
    array = cluster.sbatch("true", "--array=1-3", "--hold")
    if known:
        wait_until(lambda: cluster.sacct(array), "the waiting array's record")
    cluster.run(["scontrol", "release", array])
    cluster.wait_state(array, "COMPLETED")
    wait_until(lambda: {row["State"] for row in cluster.sacct(array)} == {"COMPLETED"}, "what accounting has to end")
    tasks = sjtop.json("report", array)["jobs"]
    assert sorted((task["id"], task["basis"]) for task in tasks) == [(f"{array}_{n}", "final") for n in (1, 2, 3)]


def test_a_report_just_after_an_arrays_start_has_no_job_twice(cluster, sjtop):
    """Its step's start leaves a nameless record under the last task's raw id, which is the array's."""
    array = cluster.sbatch("sleep 600", "--array=1-3")
    cluster.wait_state(array, "RUNNING")
    wait_until(lambda: cluster.sacct(array), "any record")
    assert sorted(task["id"] for task in sjtop.json("report", array)["jobs"]) == [f"{array}_{n}" for n in (1, 2, 3)]


def test_a_running_job_is_reported_so_far_within_the_opening_burst(cluster, sjtop, load):
    job = cluster.sbatch(f"{load} --busy 1 --mem 60 --until stop", "-c2")
    cluster.wait_state(job, "RUNNING")
    wait_until(lambda: sjtop.json("report", job)["jobs"][0]["cpu_pct"], "sstat to show CPU time")
    (report,) = sjtop.json("report", job, config=JUDGE_AT_ONCE)["jobs"]
    assert report["basis"] == "so-far" and report["mem_used_bytes"] > 60 * 2**20 and not report["advice"]
    assert "so far" in sjtop("report", job, "-v").stdout

    array = cluster.sbatch("sleep 600", "--array=1-30", "--mem=10M")
    cluster.wait_state(f"{array}_7", "RUNNING")
    before = cluster.rpc_counts().get("REQUEST_JOB_STEP_INFO", 0)
    (whole,) = sjtop.json("report", array)["arrays"]
    assert cluster.rpc_counts().get("REQUEST_JOB_STEP_INFO", 0) - before <= 5
    assert whole["job_count"] == whole["unfinished"] == 30


def test_an_unknown_job_is_one_sentence(cluster, sjtop):
    result = sjtop("report", "99999999")
    assert (result.status, result.stdout) == (1, "")
    assert result.stderr.count("\n") == 1 and "no job 99999999" in result.stderr


def test_no_slurm_is_one_sentence(sjtop):
    result = sjtop("report", "1", env={"PATH": "/nonexistent"})
    assert result.status == 1 and result.stderr.count("\n") == 1 and "login node" in result.stderr


def test_without_accounting_the_last_live_figures_stay(new_cluster, sjtop, screen, load):
    cluster = new_cluster(accounting=False)
    job = cluster.sbatch(f"{load} --busy 1 --mem 50 --until stop")
    cluster.wait_state(job, "RUNNING")
    wait_until(lambda: sjtop.json("report", job, cluster=cluster)["jobs"][0]["cpu_pct"], "some CPU time")
    view = screen(job, cluster=cluster, config="[refresh]\njobs = 1s")
    view.wait_for("Efficiency")
    view.click_on("Efficiency")
    view.wait_for(r"Memory .*\d MiB of")
    (cluster.workdir / "stop").touch()
    view.wait_for(r"Partial: these are the last live figures")
    view.wait_for(r"Accounting is switched off")
    assert re.search(r"Memory .*\d MiB of", view.text()) and "Waiting for" not in view.text()
    for args in ([job], ["--since", "1d"], ["99999"]):
        result = sjtop("report", *args, cluster=cluster)
        assert "Accounting is switched off" in result.stderr and result.stderr.count("\n") == 1
        assert result.status == 1


def test_the_tab_waits_while_slurmdbd_is_frozen(cluster, sjtop, screen, load, workdir):
    job = cluster.sbatch(f"{load} --busy 1 --until stop", "-c4", "-t10", "--mem=200M")
    cluster.wait_state(job, "RUNNING")
    wait_until(lambda: sjtop.json("report", job)["jobs"][0]["cpu_pct"], "sstat to show CPU time")
    view = screen(job, config=JUDGE_AT_ONCE + "\n[refresh]\njobs = 1s")
    view.wait_for(r"\[Live\]")
    view.wait_for(r"n\d +CPU\[[▇ ]*[1-9]\d*%\]")
    wait_until(lambda: cluster.squeue(job, "TimeUsed") > "0:02", "the job to have run a little")
    cluster.freeze("slurmdbd")
    (workdir / "stop").touch()
    view.wait_for("Waiting for accounting")
    assert "[Efficiency]" in view.text() and not re.search(r"(CPU|Memory) +\[ *0\.0%", view.text())
    cluster.thaw("slurmdbd")
    view.wait_gone("Waiting for accounting", timeout=90)
    view.wait_for("#SBATCH --cpus-per-task=1")


@pytest.mark.slow
def test_an_array_has_one_report_and_its_failures_are_a_key_from_their_logs(cluster, sjtop, screen):
    name = unique("sweep")
    script = 'case $SLURM_ARRAY_TASK_ID in 2|3|5) echo "broke at $SLURM_ARRAY_TASK_ID"; exit 3;; esac; sleep 1'
    array = cluster.sbatch(script, "--array=1-6", "-J", name, "--mem=50M")
    cluster.wait_accounted(array)

    (whole,) = sjtop.json("report", array)["arrays"]
    assert (whole["redo"], whole["completed"], whole["failures"][0]["exit_code"]) == ("2-3,5", 3, 3)
    assert sum(node["count"] for node in whole["failures"][0]["nodes"]) == 3
    assert sum(whole["elapsed_s"]["bins"]) == 6
    assert sjtop("report", array).stdout.count("\n--array=2-3,5\n") == 1

    def ids(*options):
        return sorted(job["id"] for job in sjtop.json("report", "--since", "1h", *options)["jobs"])

    assert len(ids("--name", name[:-2] + "*")) == 6
    assert ids("--name", name, "--state", "FAILED") == [f"{array}_{task}" for task in (2, 3, 5)]
    assert ids("--name", name, "-p", "debug") == ids("--name", name, "--account", "nobody") == []
    assert ids("--name", name, "--until", "30m") == []
    assert re.search(rf"{array}_\* +sweep.* 6 jobs .*3 failed", sjtop("report", "--since", "1h").stdout)

    view = screen()
    view.wait_for(r"\[Jobs\]")
    view.keys("Tab")
    view.wait_for(r"jobs?: ")
    view.keys("C", "End", "Up", "Enter")
    view.type(name)
    view.keys("Enter")
    view.wait_for(r"6 jobs: 3 completed")
    view.keys("a")
    view.wait_for("IDLE CORE-H")
    view.keys("a", "Enter")
    view.wait_for(r"3 +exit code 3 +2-3,5")
    view.keys("o")
    view.wait_for(r"broke at [235]")


def test_a_requeued_job_shows_both_runs(cluster, sjtop):
    job = cluster.sbatch("sleep 600", "--requeue")
    cluster.wait_state(job, "RUNNING")
    wait_until(lambda: "RUNNING" in [row["State"] for row in cluster.sacct(job) if row["JobID"] == job], "its start")
    cluster.run(["scontrol", "requeuehold", job])
    cluster.wait_state(job, "PENDING", "REQUEUE_HOLD")

    def states():
        return [run["state"] for run in sjtop.json("report", job)["jobs"]]

    wait_until(lambda: states()[0] == "REQUEUED" and len(states()) == 2, states)
    assert sjtop.json("report", job)["totals"]["job_count"] == 1


def test_each_part_of_a_heterogeneous_job_is_reported(cluster, sjtop):
    job = cluster.sbatch("#!/bin/sh\n#SBATCH -c4 --mem=100M\n#SBATCH hetjob\n#SBATCH -c2 --mem=50M\nsleep 1\n")
    cluster.wait_accounted(job, timeout=120)
    parts = sjtop.json("report", job)["jobs"]
    assert [(part["id"], part["cpus"]) for part in parts] == [(f"{job}+0", 4), (f"{job}+1", 2)]


def test_saved_output_is_browsed_without_slurm(screen, tmp_path):
    saved = tmp_path / "ticket.txt"
    saved.write_text(
        "JobID|JobName|State|AllocCPUS|Elapsed|Timelimit|TotalCPU|ReqMem|MaxRSS\n"
        "41|fine|COMPLETED|1|01:00:00|02:00:00|59:00.000|2G|\n41.batch|batch|COMPLETED|1|01:00:00||59:00.000||1.5G\n"
        "42|wide|COMPLETED|64|01:00:00|02:00:00|59:00.000|2G|\n42.batch|batch|COMPLETED|64|01:00:00||59:00.000||1.5G\n"
    )
    view = screen("--from", saved)
    view.wait_for(r"42 +wide .*63 cores idle")
    view.keys("Enter")
    view.wait_for("#SBATCH --cpus-per-task=1")
    view.keys("Escape")
    view.wait_for(r"2 jobs completed\.")
    view.keys("q")
    view.wait_exit()
    assert view.terminal_faults() == []


def test_a_slow_fetch_shows_progress_on_a_terminal(cluster, screen):
    cluster.freeze("slurmdbd")
    view = screen("report", "--since", "1d")
    view.wait_for(r"Waiting for accounting: \d+s")
