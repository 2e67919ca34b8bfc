"""Running a job again loses no log, doubles no work, and starts no waiting job early."""

import pytest
from harness import wait_until
from harness.wrappers import wrapped
from test_resubmit import QUICK, submit

# Fails, waits or succeeds, as a file named after its task says.
STEERED = """#!/bin/sh
echo "output of $SLURM_JOB_ID ${SLURM_RESTART_COUNT-0}"
cat missing-$SLURM_JOB_ID
while [ -e "wait$SLURM_ARRAY_TASK_ID" ]; do sleep 0.2; done
test -e "pass$SLURM_ARRAY_TASK_ID"
"""


def resubmit(sjtop, job, *options):
    result = sjtop("resubmit", job, "--yes", "--json", *options)
    assert result.status == 0, result
    return result.json()


def refusal(sjtop, job, *options):
    result = sjtop("resubmit", job, "--yes", *options)
    assert result.status == 1, result
    return " ".join(result.stderr.split())


def test_the_old_logs_are_moved_and_stay_the_old_jobs(cluster, sjtop, workdir):
    job = submit(cluster, STEERED + "cat missing-$SLURM_JOB_ID\n", "-o", "run.log", "-e", "%x.err")
    (workdir / f"job.sh.err.{job}").write_text("taken")
    assert "Slurm says" in refusal(sjtop, job, "--", "--partition=none")
    assert f"output of {job}" in (workdir / "run.log").read_text()
    plan = resubmit(sjtop, job)
    cluster.wait_accounted(plan["id"])
    out, err = plan["moved_logs"]
    assert out == f"{workdir}/run.log.{job}" and f"output of {job}" in open(out).read()
    assert (workdir / f"job.sh.err.{job}").read_text() == "taken"
    for each, log in ((job, err), (plan["id"], f"{workdir}/job.sh.err")):
        line = sjtop.json("why", each)["cause"]["evidence"][-1]
        assert line["file"] == log and f"missing-{each}" in line["text"]
    assert resubmit(sjtop, job)["moved_logs"][0] == f"{workdir}/run.log.{plan['id']}"


def test_only_logs_that_would_be_emptied_are_moved(cluster, sjtop, workdir):
    (workdir / "pass1").touch()
    jobs = [
        submit(cluster, STEERED, *words, name=f"{number}.sh", wait=False)
        for number, words in enumerate([["-oa.log", "--open-mode=append"], ["-ob-%j.log"], ["-oc-%a.log", "-a0-1"]])
    ]
    for job in jobs:
        cluster.wait_accounted(job)
    assert [resubmit(sjtop, job)["moved_logs"] for job in jobs] == [[], [], [f"{workdir}/c-0.log.{jobs[2]}_0"]]


@pytest.mark.parametrize("option", ["--output=run.log", "--requeue", "--open-mode=append"])
def test_requeue_keeps_the_log(cluster, screen, workdir, option):
    job = submit(cluster, STEERED, option)
    s = screen(job, config=QUICK)
    s.wait_for("FAILED")
    s.keys("Q")
    s.wait_for("Requeue job")
    s.keys("y")
    s.wait_for("Requeued job")
    cluster.wait_state(job, "PENDING")
    logs = [path for path in workdir.iterdir() if f"output of {job} 0" in path.read_text()]
    assert len(logs) == 1 and job in logs[0].name
    assert (logs[0].name == f"slurm-{job}.out") == (option == "--open-mode=append")


def test_work_that_runs_or_has_succeeded_is_not_done_again(cluster, sjtop, workdir):
    job = submit(cluster, STEERED, "job.sh", "a", wait=False)
    sweep = [submit(cluster, STEERED, *words, wait=False) for words in (["job.sh", "b"], ["--export=ALL,V=1", "job.sh", "a"])]
    for each in (job, *sweep):
        cluster.wait_accounted(each)
    (workdir / "wait").touch()
    both = [sjtop.popen("resubmit", job, "--yes") for _ in range(2)]
    assert sorted(process.wait(60) for process in both) == [0, 1]
    (copy,) = cluster.queued_jobs()
    assert f"Job {copy}, which does the same work" in refusal(sjtop, job, "--", "--job-name=other", "--time=9")
    assert all(resubmit(sjtop, each)["id"] for each in sweep)
    (workdir / "pass").touch()
    (workdir / "wait").unlink()
    cluster.wait_accounted(copy)
    assert f"Job {copy} has since completed" in refusal(sjtop, job)
    assert f"Job {copy} has completed" in refusal(sjtop, copy)
    assert resubmit(sjtop, job, "--again")["id"] and resubmit(sjtop, copy, "--again")["id"]


def test_a_copy_that_came_while_the_question_waited_stops_it(cluster, sjtop, screen, workdir):
    job = submit(cluster, STEERED)
    (workdir / "wait").touch()
    s = screen(job, config=QUICK)
    s.wait_for("FAILED")
    s.keys("R")
    s.wait_for("Submit this")
    copy = resubmit(sjtop, job)["id"]
    s.keys("y")
    s.wait_for(f"Job {copy}, which does the same work")
    assert cluster.queued_jobs() == {copy}


def ask_to_requeue(s):
    s.wait_for("FAILED")
    s.keys("Q")
    s.wait_for("Requeue job")
    return s


@pytest.mark.parametrize("scope", [[], ["--state=failed"]], ids=["listed", "unlisted"])
@pytest.mark.parametrize("late", [False, True], ids=["before", "during"])
def test_a_job_is_not_requeued_beside_its_copy(cluster, sjtop, screen, workdir, scope, late):
    job = submit(cluster, STEERED)
    (workdir / "wait").touch()
    copy = None if late else resubmit(sjtop, job)["id"]
    s = ask_to_requeue(screen(job, *scope, config=QUICK))
    copy = copy or resubmit(sjtop, job)["id"]
    s.keys("y")
    s.wait_for(f"Job {copy}, which does the same work")
    assert cluster.queued_jobs() == {copy}


def test_a_job_outside_the_list_is_requeued(cluster, screen):
    job = submit(cluster, STEERED)
    s = screen("--partition=debug", job, config=QUICK)
    s.wait_for("FAILED(?s:.*) ago")
    ask_to_requeue(s).keys("y")
    cluster.wait_state(job, "PENDING")


def test_a_copy_is_not_requeued_beside_the_first_job(cluster, sjtop, screen):
    job = submit(cluster, STEERED)
    copy = resubmit(sjtop, job)["id"]
    cluster.wait_accounted(copy)
    cluster.run(["scontrol", "requeuehold", job])
    s = ask_to_requeue(screen(copy, config=QUICK))
    s.keys("y")
    s.wait_for(f"Job {job}, which does the same work")
    assert cluster.queued_jobs() == {job}


def test_requeue_without_accounting_keeps_the_log_and_doubles_nothing(new_cluster, screen, workdir):
    cluster = new_cluster(accounting=False)
    job = submit(cluster, STEERED, "--output=run.log", wait=False)
    cluster.wait_state(job, "FAILED")
    copy = submit(cluster, STEERED, "--output=run.log", "--hold", wait=False)
    s = ask_to_requeue(screen(job, config=QUICK, cluster=cluster))
    s.keys("y")
    s.wait_for(f"Job {copy}, which does the same work")
    cluster.run(["scancel", copy])
    s.keys("Q")
    s.wait_for(f"Requeue job {job}")
    s.keys("y")
    s.wait_for("Requeued job")
    (log,) = workdir.glob(f"run.log.{job}*")
    assert f"output of {job} 0" in log.read_text()


def test_nothing_is_requeued_while_the_queue_cannot_be_read(cluster, screen, workdir):
    job = submit(cluster, STEERED)
    env = wrapped(cluster, workdir, "squeue", f"test -e {workdir}/broken && echo 'squeue: error: no list' >&2 && exit 1")
    s = ask_to_requeue(screen(job, "--source=cli", config=QUICK, env=env))
    (workdir / "broken").touch()
    s.keys("y")
    s.wait_for("Nothing was requeued")
    assert cluster.state(job) == "FAILED" and (workdir / f"slurm-{job}.out").exists()


def array_with_dependant(cluster, condition="afterok:{}"):
    array = submit(cluster, STEERED, "--array=0-1", wait=False)
    last = submit(cluster, "#!/bin/sh\n", "--dependency=" + condition.format(array), name="last.sh", wait=False)
    cluster.wait_state(f"{array}_0", "FAILED")
    (cluster.workdir / "pass0").touch()
    return array, last


def wait_only_for(cluster, job, condition):
    wait_until(lambda: cluster.squeue(job, "Dependency") == condition, lambda: cluster.squeue(job, "Dependency"))
    assert cluster.state(job) == "PENDING"


def test_a_dependant_still_waits_for_a_task_that_runs(cluster, sjtop, workdir):
    (workdir / "wait1").touch()
    array, last = array_with_dependant(cluster)
    assert resubmit(sjtop, f"{array}_0")["waiting"] == [last]
    wait_only_for(cluster, last, f"afterok:{array}_1(unfulfilled)")
    (workdir / "pass1").touch()
    (workdir / "wait1").unlink()
    cluster.wait_state(last, "COMPLETED")


def test_a_dependant_still_waits_for_a_task_that_failed(cluster, sjtop, workdir):
    array, last = array_with_dependant(cluster)
    cluster.wait_accounted(array)
    cluster.wait_state(resubmit(sjtop, array, "--", "--array=0")["id"], "COMPLETED")
    wait_until(lambda: f"afterok:{array}_1(failed)" in cluster.squeue(last, "Dependency"), "the failed task")
    assert cluster.state(last) == "PENDING"
    (workdir / "pass1").touch()
    assert resubmit(sjtop, f"{array}_1")["waiting"] == [last]
    cluster.wait_state(last, "COMPLETED")


@pytest.mark.parametrize("condition", ["afterok:{}_1", "afterok:{0}?afterok:{0}_1"])
def test_a_dependant_that_the_new_job_cannot_satisfy_is_left_alone(cluster, sjtop, condition):
    array, last = array_with_dependant(cluster, condition)
    cluster.wait_accounted(array)
    assert resubmit(sjtop, array, "--", "--array=0")["waiting"] == []
    assert f"{array}_1" in cluster.squeue(last, "Dependency")


@pytest.mark.parametrize("words, header", [(["-Q"], ""), ([], "#SBATCH --quiet\n")])
def test_a_quiet_submission_gives_its_id_to_waiting_jobs(cluster, sjtop, workdir, words, header):
    (workdir / "job.sh").write_text(f"#!/bin/sh\n{header}test -e pass\n")
    cluster.run(["sbatch", "-H", *words, "job.sh"])
    (job,) = cluster.queued_jobs()
    last = cluster.sbatch("true", f"--dependency=afterok:{job}")
    cluster.run(["scontrol", "release", job])
    cluster.wait_accounted(job)
    wait_only_for(cluster, last, f"afterok:{job}(failed)")
    wait_only_for(cluster, last, f"afterok:{resubmit(sjtop, job)['id']}(unfulfilled)")


def test_dropping_a_failed_dependency_keeps_waiting_for_what_runs(cluster, sjtop, workdir):
    (workdir / "wait").touch()
    other = submit(cluster, STEERED, name="other.sh", wait=False)
    array, last = array_with_dependant(cluster, f"afterok:{other},afterok:{{}}_0")
    wait_until(lambda: cluster.squeue(last, "Reason") == "DependencyNeverSatisfied", "the reason")
    (command,) = [each["command"] for each in sjtop.json("why", last)["suggestions"] if each["code"] == "drop-dependency"]
    assert command == f"scontrol update JobId={last} Dependency=afterok:{other}"


def test_a_time_limit_is_cut_only_as_meant_and_only_while_the_job_waits(cluster, screen):
    blocker = cluster.sbatch("sleep 300", "-N2", "--exclusive")
    first = cluster.sbatch("sleep 300", "-N2", "--exclusive")
    job = cluster.sbatch("sleep 300", "--nice=1000")
    cluster.wait_state(blocker, "RUNNING")
    s = screen(job, config=QUICK, size=(100, 40))
    s.wait_for("TimeLimit=HH:MM:SS")
    s.keys("!")
    s.wait_for("Time limit")
    s.type("8:00\r")
    s.wait_for("Give hours, minutes and seconds")
    s.type(":00\r")
    s.wait_for("TimeLimit=8:00:00")
    cluster.run(["scancel", first, blocker])
    cluster.wait_state(job, "RUNNING")
    s.keys("y")
    s.wait_for("has started meanwhile")
    assert cluster.squeue(job, "TimeLimit") == "2-00:00:00"
