"""Accounting that is slow or limited, and records that are not one to a job."""

import re
import time

import pytest

from harness import wait_until
from harness.wrappers import wrapped

DAY = 86400


def move_back(cluster, job, days, lasted_days=0):
    """Rewrites the test cluster's own database, since a test cannot wait for days."""
    moved = [f"time_{name} = time_{name} - {(days + lasted_days) * DAY}" for name in ("submit", "eligible", "start")]
    statement = f"UPDATE lab_job_table SET {', '.join(moved)}, time_end = time_end - {days * DAY} WHERE id_job = {job}"
    cluster.run(["mariadb", "--no-defaults", f"--socket={cluster.dir}/db/socket", "-uroot", "slurm_acct_db", "-e", statement])


def ids(result):
    return [job["id"] for job in result["jobs"]]


def test_a_window_wider_than_the_site_allows(new_cluster, sjtop, other_user, load):
    cluster = new_cluster("MinJobAge=2")
    with open(cluster.dir / "slurmdbd.conf", "a") as conf:
        conf.write("MaxQueryTimeRange=7-0\n")
    cluster.stop("slurmdbd")
    cluster.start("slurmdbd")
    cluster.add_user(other_user)
    jobs = [cluster.sbatch(f"{load} --mem 20 --seconds 3", "-J", "fit", "--mem=2G", user=other_user) for _ in range(4)]
    for job in jobs:
        cluster.wait_accounted(job)
    wait_until(lambda: not any(map(cluster.state, jobs)), "the controller to forget them", timeout=150)
    old, long, recent, new = jobs
    move_back(cluster, old, 20)
    move_back(cluster, long, 2, lasted_days=15)  # in several slices
    move_back(cluster, recent, 5)
    assert "Too wide" in sjtop("-S", "now-8days", program="sacct", user=other_user).stderr

    assert sorted(ids(sjtop.json("report", "--since", "7d", user=other_user))) == [long, recent, new]
    assert sorted(ids(sjtop.json("report", "--since", "30d", user=other_user))) == jobs
    assert sorted(ids(sjtop.json("list", "--since", "30d", user=other_user))) == jobs
    result = sjtop("report", new, user=other_user, config="[findings]\nmin_runtime = 1s\nmem_low_spare = 1M")
    assert (result.status, result.stderr) == (0, "")
    (check,) = (each for each in sjtop.json("doctor", user=other_user)["checks"] if each["name"] == "accounting")
    assert check["status"] == "info" and "MaxQueryTimeRange" in check["message"]


def test_a_slow_sacct_is_waited_for_and_asked_once(cluster, sjtop, scratch):
    job = cluster.sbatch("true")
    cluster.wait_accounted(job)
    env = wrapped(cluster, scratch, "sacct", f'[[ $* != *--starttime* ]] || {{ echo >>{scratch}/calls; sleep 9; }}')
    assert job in ids(sjtop.json("report", "--since", "1h", env=env, config="[slurm]\ntimeout = 6s"))
    assert (scratch / "calls").read_text() == "\n"


def searches_by_name(calls):
    """The queries for whole records that go back further than the week in which a job's own work is sought."""
    lines = [line for line in calls.read_text().splitlines() if "--name=" in line and "--allocations" not in line]
    return sum(int(re.search(r"--starttime=uts(\d+)", line)[1]) < time.time() - 8 * DAY for line in lines)


def test_earlier_runs_are_asked_for_only_where_they_can_matter(cluster, sjtop, scratch, load):
    # Slurm counts whole seconds, so a job of 1.5 s can seem to have kept 1.5 CPUs busy.
    job = cluster.sbatch(f"{load} --busy 1 --cpu 3", "-c4", "-t10", "-J", "asked-once")
    cluster.wait_accounted(job)
    calls = scratch / "calls"
    note = f'echo "$*" >>{calls}'
    sjtop.json("report", job, env=wrapped(cluster, scratch, "sacct", note))
    assert searches_by_name(calls) == 0, "it ran for less than min_runtime"

    env = wrapped(cluster, scratch, "sacct", note)
    [report] = sjtop.json("report", job, env=env, config="[findings]\nmin_runtime = 1s")["jobs"]
    assert "--cpus-per-task=1" in str(report["advice"])
    assert searches_by_name(calls) == 1, "what is usual and the advice share one"


def test_the_list_asks_for_its_newest_days_first(cluster, sjtop, scratch):
    env = wrapped(cluster, scratch, "sacct", f'echo "$*" >>{scratch}/calls')
    sjtop.json("list", "--since", "20d", env=env)
    found = re.findall(r"--state=.*--starttime=uts(\d+) --endtime=uts(\d+)", (scratch / "calls").read_text())
    slices = [tuple(map(int, each)) for each in found]
    assert slices[0][1] - slices[0][0] < 2 * DAY and slices[0][1] - slices[-1][0] >= 20 * DAY
    assert all(newer[0] == older[1] for newer, older in zip(slices, slices[1:]))


@pytest.mark.vm
def test_what_was_cancelled_as_it_waited_counts_once(cluster, sjtop):
    array = cluster.sbatch("exec sleep 600", "--array=1-20%1")
    held = cluster.sbatch("true", "--hold")
    cluster.wait_state(f"{array}_1", "RUNNING")
    cluster.run(["scancel", array, held])
    for job in array, held:
        cluster.wait_accounted(job)
    assert [id.split("%")[0].rstrip("]") for id in ids(sjtop.json("report", array))] == [f"{array}_1", f"{array}_[2-20"]
    text = sjtop("report", array).stdout
    assert "--array=1-20" in text and "39" not in text.replace(array, "")
    assert ids(sjtop.json("report", held)) == [held]
    assert ids(sjtop.json("report", f"{array}_[1-3,7]")) == [f"{array}_1", f"{array}_[2-3,7]"]


@pytest.mark.vm
def test_a_resized_job_is_one_job(cluster, sjtop, workdir):
    wait = "until [ -e {} ]; do sleep 0.2; done".format
    job = cluster.sbatch(f"srun true; {wait('shrink')}; scontrol update job=$SLURM_JOB_ID NumNodes=1; {wait('end')}", "-N2")
    wait_until(lambda: f"{job}.0" in [row["JobID"] for row in cluster.sacct(job)], "its step")
    between = cluster.sbatch("true")
    cluster.wait_accounted(between)
    (workdir / "shrink").touch()
    records = lambda: cluster.run(["sacct", "-nXD", "-j", job, "-o", "State"]).split()
    wait_until(lambda: records() == ["RESIZING", "RUNNING"], "two records")
    (running,) = sjtop.json("report", job)["jobs"]
    assert (running["state"], running["node_count"]) == ("RUNNING", 1) and running["mem_used_bytes"] > 0
    (workdir / "end").touch()
    wait_until(lambda: records() == ["RESIZING", "COMPLETED"], "its end")
    saved = sjtop("-DP", "-S", "now-1hour", "-o", "JobID,State,Submit,Start,End,Elapsed,AllocTRES", program="sacct").stdout
    for args in ["report", job], ["report", "--since", "1h"], ["list", "--since", "1h"], ["report", "--from", "-"]:
        (found,) = (each for each in sjtop("--json", *args, input=saved).json()["jobs"] if each["id"] == job)
        assert (found["state"], found["start"]) == ("COMPLETED", running["start"]), args
        assert abs(found["end"] - found["start"] - found["elapsed_s"]) <= 1, args
    text = sjtop("report", job).stdout
    assert "resized" in text and "requeued" not in text.lower()


def test_a_reused_id_means_the_newest_job(new_cluster, sjtop, other_user):
    cluster = new_cluster()
    cluster.add_user(other_user)
    cluster.stop("slurmctld")
    empty = {state: state.read_bytes() for state in (cluster.dir / "state").glob("job_state*")}
    cluster.start("slurmctld")
    old = cluster.sbatch("true", "--array=1-2", "-J", "theirs", user=other_user)
    cluster.wait_accounted(old)
    cluster.stop("slurmctld")
    for state, content in empty.items():
        state.write_bytes(content)
    cluster.start("slurmctld")
    assert cluster.sbatch("true", "--hold", "-J", "mine") == old
    names = lambda *args: [job["name"] for job in sjtop.json(*args, old)["jobs"]]
    assert names("report") == ["mine"]  # before accounting has it
    cluster.run(["scontrol", "release", old])
    wait_until(lambda: "mine" in [row["JobName"] for row in cluster.sacct(old, "JobName")], "its record")
    assert names("report") == ["mine"]
