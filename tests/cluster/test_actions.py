"""Cancel, signal, hold, release, requeue, and a shell on the node, from another directory than the job's."""

import pytest

from harness import wait_until
from harness.wrappers import wrapped

QUICK = "[refresh]\njobs = 1s\n[jobs]\nfinished = 0\n"


@pytest.fixture
def dashboard(screen, cluster):
    return lambda *args, config=QUICK, size=(110, 24), **options: screen(*args, config=config, cwd="/", size=size, **options)


def running(cluster, script="sleep 600", *options):
    job = cluster.sbatch(script, *options)
    cluster.wait_state(job, "RUNNING")
    return job


def agree(s, key):
    s.keys(key)
    s.wait_for("y yes +n no")
    s.keys("y")


def test_cancel_asks_first_and_only_y_does_it(cluster, dashboard):
    job = running(cluster, "sleep 600", "-J", "doomed")
    s = dashboard()
    s.wait_listed("Running", "doomed")
    for answer in ("n", "Enter", "Escape"):
        s.keys("F9")
        s.wait_for(rf"Cancel job {job} \(doomed\)\?")
        s.keys(answer)
        s.wait_for("F10 Quit")
    assert cluster.state(job) == "RUNNING"
    agree(s, "F9")
    s.wait_for(rf"Cancelled job {job}")
    cluster.wait_state(job, "CANCELLED")


def test_the_cursor_starts_at_the_top_though_the_queue_answers_last(cluster, dashboard, workdir):
    ended = cluster.sbatch("true", "-J", "early")
    cluster.wait_accounted(ended)
    job = cluster.sbatch("true", "--hold", "-J", "late")
    env = wrapped(cluster, workdir, "squeue", f"until test -e {workdir}/go; do sleep 0.1; done")
    s = dashboard("--source=cli", config="", env=env)
    s.wait_listed("Ended", ended)
    s.wait_for("controller is slow to answer")
    s.wait_listed("Ended", ended)
    (workdir / "go").touch()
    s.wait_listed("Waiting", job)
    s.keys("F9")
    s.wait_for(rf"Cancel job {job} ")


def test_quitting_right_after_y_does_not_lose_the_change(cluster, dashboard):
    job = running(cluster)
    s = dashboard()
    s.wait_listed("Running")
    agree(s, "x")
    s.wait_gone("y yes")
    s.keys("q")
    assert s.wait_exit() == 0
    cluster.wait_state(job, "CANCELLED")


def test_cancelling_the_task_with_the_arrays_id_spares_its_siblings(cluster, dashboard):
    array = running(cluster, "sleep 600", "--array=1-3", "-J", "sweep")
    raw_ids = dict(line.split() for line in cluster.run(["squeue", "-h", "-j", array, "-o", "%A %i"]).splitlines())
    task = raw_ids[array]
    s = dashboard(task)
    s.wait_for(rf"^ {task} ")
    s.keys("F9")
    s.wait_for(rf"Cancel only task {task} \(sweep\)\?")
    s.keys("y")
    wait_until(lambda: sorted(cluster.squeue(array, "State").split()) == ["CANCELLED", "RUNNING", "RUNNING"], "one task to end")
    assert task not in cluster.run(["squeue", "-h", "-t", "R", "-o", "%i"]).split()


def test_an_arrays_waiting_tasks_and_then_the_whole_of_it(cluster, dashboard):
    array = cluster.sbatch("sleep 600", "--array=1-19:2%2", "-J", "sweep")
    s = dashboard()
    s.wait_for("2 running, 8 waiting")
    s.keys("F9")
    s.wait_for(rf"Cancel all 10 unfinished tasks of array {array} \(sweep\)\?")
    s.keys("n", "F5", "End", "F9")
    s.wait_for(rf"Cancel 8 tasks of array {array} \(sweep\): 5")
    s.keys("y")
    s.wait_for("2 running  0 waiting")
    s.keys("Home", "F9")
    s.wait_for("Cancel all 2 unfinished")
    s.keys("y")
    cluster.wait_state(array, "CANCELLED")


def test_tasks_of_an_array_that_is_not_in_the_list_are_not_taken_for_all(cluster, dashboard, other_user):
    array = cluster.sbatch("test $SLURM_ARRAY_TASK_ID -le 2 || sleep 600", "--array=1-5", "-J", "sweep")
    cluster.wait_accounted(f"{array}_1")
    cluster.wait_accounted(f"{array}_2")
    wait_until(lambda: [row["State"] for row in cluster.sacct(array, "JobID", "State") if "." not in row["JobID"]].count("RUNNING") == 3, "accounting to have the running tasks")
    s = dashboard("--user", other_user.name)
    s.keys("Tab", "u")
    s.wait_for("empty for all")
    s.keys("Enter")
    s.wait_for(rf"{array}_\* +sweep")
    s.click_on(rf"{array}_\*", times=2)
    s.wait_for("3 have not ended")
    s.keys("F5")
    s.wait_for(rf"{array}_5 +sweep +RUNNING")
    s.keys("Home", "Down", "Down", "Space", "Space", "F9")
    question = s.wait_for(r"Cancel .*\?")[0]
    s.keys("y")
    s.wait_for("Cancelled")
    for task in (3, 4):
        cluster.wait_state(f"{array}_{task}", "CANCELLED")
    assert cluster.state(f"{array}_5") == "RUNNING"
    assert question == f"Cancel 2 tasks of array {array} (sweep): 3,4?"


def test_tagged_jobs_are_named_and_hit_together(cluster, dashboard):
    one, spared, two = (cluster.sbatch("true", "--begin=now+1day", "-J", name) for name in ("one", "spared", "two"))
    s = dashboard()
    s.wait_for("two")
    s.keys("Home", "Space", "Down", "Space", "h")
    s.wait_for(rf"Hold job {one} \(one\), job {two} \(two\)\?")
    s.keys("y")
    s.wait_for("Held job")
    assert [cluster.squeue(job, "Reason") == "JobHeldUser" for job in (one, spared, two)] == [True, False, True]
    agree(s, "U")
    s.wait_for("Released job")
    assert "Held" not in cluster.squeue(one, "Reason")
    agree(s, "F9")
    cluster.wait_state(one, "CANCELLED")
    cluster.wait_state(two, "CANCELLED")
    assert cluster.state(spared) == "PENDING"


def test_a_signal_reaches_the_script(cluster, dashboard):
    job = running(cluster, "trap 'echo checkpoint' USR1; echo ready; while :; do sleep 0.1; done")
    wait_until(lambda: "ready" in cluster.output(job), "the trap")
    s = dashboard()
    s.wait_listed("Running")
    s.keys("S", "Enter", "Down", "Enter")
    s.wait_for(rf"Send SIGUSR1 to the batch script of job {job}")
    s.keys("y")
    wait_until(lambda: "checkpoint" in cluster.output(job), "the trap to run")
    assert cluster.state(job) == "RUNNING"


def test_requeue_is_offered_only_where_it_works(cluster, dashboard):
    job = running(cluster, "sleep 600", "--requeue")
    s = dashboard(job)
    s.wait_for("RUNNING")
    s.keys("Q")
    s.wait_for(rf"Requeue job {job}")
    s.keys("y")
    s.wait_for(rf"^ {job} .*PENDING")
    assert cluster.squeue(job, "RestartCnt") == "1"

    fixed = running(cluster, "sleep 600", "--no-requeue")
    s = dashboard(fixed)
    s.wait_for("RUNNING")
    s.keys("Q")
    s.wait_for("Slurm requeues only a batch job")
    assert cluster.squeue(fixed, "RestartCnt") == "0"


def test_someone_elses_job_is_refused_by_slurm_and_never_entered(cluster, dashboard, other_user):
    job = running(cluster, "sleep 600", "-J", "guarded")
    s = dashboard("--all", user=other_user)
    s.wait_for("guarded")
    s.keys("s")
    s.wait_for("never starts anything in someone else's job")
    s.keys("F9")
    s.wait_for(r"guarded, of user root")
    s.keys("y")
    s.wait_for("Slurm says: .*Access/permission denied")
    assert cluster.state(job) == "RUNNING"


def test_a_job_that_ends_between_the_question_and_the_key(cluster, dashboard, load, workdir):
    job = running(cluster, f"{load} --until stop", "-J", "hasty")
    bystander = cluster.sbatch("true", "--hold", "-J", "bystander")
    s = dashboard()
    s.wait_for(r"(?s)hasty.*bystander")
    s.keys("Home", "F9")
    s.wait_for(rf"Cancel job {job} ")
    (workdir / "stop").touch()
    s.wait_gone(r" Running.*\n.*hasty")
    cluster.wait_state(job, "COMPLETED")
    s.keys("y")
    s.wait_for("Slurm says: .*already complet")
    assert (cluster.state(job), cluster.state(bystander)) == ("COMPLETED", "PENDING")


def test_readonly_has_no_actions(cluster, dashboard):
    job = running(cluster)
    s = dashboard("--readonly", size=(110, 60))
    s.wait_listed("Running")
    assert "Cancel" not in s.text()
    for key in ("F9", "x", "S", "h", "U", "Q", "s", "t"):
        s.keys("Down")
        s.wait_gone("read-only")
        s.keys(key)
        s.wait_for("read-only")
    s.keys("y", "F1")
    s.wait_for("Everywhere")
    assert "cancel the job" not in s.text() and cluster.state(job) == "RUNNING"


def test_a_shell_on_the_chosen_node_and_back(cluster, dashboard, workdir):
    job = running(cluster, "sleep 600", "-N2", "-J", "host")
    s = dashboard(env={"SHELL": "/bin/sh"})
    s.wait_listed("Running", "host")
    s.keys("s")
    s.wait_for("On which node")
    s.keys("Down", "Enter")
    s.wait_for(r"(?s)A shell on n2.*[#$]")
    s.type("(echo in-$SLURM_JOB_ID-on-$SLURMD_NODENAME; exec sleep 500)\r")
    s.wait_for(f"in-{job}-on-n2")
    s.keys("C-c")
    s.resize(90, 20)
    s.type("exit 0\r")
    s.wait_for(r"(?s) Running.*host .*F10 Quit")
    s.wait_row(19, "F10 Quit")
    s.keys("q")
    assert s.terminal_faults() == [] and cluster.state(job) == "RUNNING"


def test_htop_on_the_node_and_back(cluster, dashboard):
    running(cluster, "sleep 600", "-J", "host")
    s = dashboard()
    s.wait_listed("Running", "host")
    s.keys("t")
    s.wait_for("Load average")
    s.keys("q")
    s.wait_listed("Running", "host")


def test_a_shell_in_a_job_that_has_just_ended_says_why_not(cluster, dashboard):
    job = running(cluster, "sleep 600", "-J", "gone")
    s = dashboard(config="[refresh]\njobs = 10m\n[jobs]\nfinished = 0")
    s.wait_listed("Running", "gone")
    cluster.run(["scancel", job])
    cluster.wait_state(job, "CANCELLED")
    s.keys("s")
    s.wait_for(r"(?is)\[Jobs\].*(expired|already|invalid)")
