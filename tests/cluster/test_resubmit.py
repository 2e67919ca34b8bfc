"""From a failure to its cause, and through edit and resubmit to a job that completes."""


import pytest
from harness import wait_until

QUICK = "[refresh]\njobs = 1s\nusage = 1s\n[findings]\nmin_runtime = 1s\n"

SWEEP = """#!/bin/bash
#SBATCH -J sweep --array=1-12%6 --mem=50M -t5
case $SLURM_ARRAY_TASK_ID in
2 | 5 | 8) cat input-$SLURM_ARRAY_TASK_ID.csv || exit ;; # fault
3 | 4) python3 -c 'import no_such_package' || exit ;; # fault
11) perl -e 'kill 11, $$' || exit ;; # fault
esac
echo "$SLURM_ARRAY_TASK_ID" >> finished
"""


def submit(cluster, script, *words, name="job.sh", wait=True):
    """WORDS hold the script's name where it is not the last."""
    (cluster.workdir / name).write_text(script)
    job = cluster.run(["sbatch", "--parsable", *words, *([] if name in words else [name])]).strip()
    if wait:
        cluster.wait_accounted(job)
    return job


def editor(workdir, command):
    path = workdir / "editor"
    path.write_text(f'#!/bin/sh\necho "$@" > {workdir}/edited\n{command} "$2"\n')
    path.chmod(0o755)
    return {"EDITOR": str(path)}


@pytest.mark.slow(40)
def test_a_sweep_is_mended_without_leaving_the_screen(cluster, sjtop, screen, workdir):
    job = submit(cluster, SWEEP)
    (array,) = sjtop.json("report", job)["arrays"]
    causes = [(failure["count"], failure["cause"]["code"]) for failure in array["failures"]]
    assert causes == [(3, "file-missing"), (2, "package-missing"), (1, "crash")]
    screen(job, config=QUICK).wait_for("WHAT STANDS OUT")
    s = screen(config=QUICK, size=(120, 35), env=editor(workdir, "sed -i /fault/d"))
    s.wait_for(rf"!!\+{job}_\* +sweep .*12 jobs .*3 file not found, 3 others")
    s.keys("Enter")
    s.wait_for(r"^ +3 .* 2,5,8 +n.*\n +2 .*_package' +3-4 +n.*\n +1 +segfault +11 ")
    s.wait_for(r"cat: input-2.csv: No such file")
    s.keys("e")
    s.wait_for("R submits it again")
    assert (workdir / "edited").read_text() == f"+4 {workdir}/job.sh\n"
    s.keys("R")
    s.wait_for(r"sbatch --parsable --array=2-5,8,11%6 job.sh\n job.sh has changed")
    s.keys("y")
    again = s.wait_for(r"Submitted job (\d+)")[1]
    s.keys("Escape")
    s.wait_for(rf"{again}_\* +sweep .*12 jobs .*on the second try")
    assert sorted(map(int, (workdir / "finished").read_text().split())) == list(range(1, 13))


def test_an_edit_and_the_script_tab_get_what_check_finds(cluster, sjtop, screen, workdir):
    head = "#!/bin/bash\n#SBATCH -t5 --mem=50M\n"
    job = submit(cluster, head + "if true; then\n    echo hello\n")
    s = screen(job, config=QUICK, size=(160, 35), env=editor(workdir, f"cp {workdir}/next.sh {workdir}/job.sh; :"))
    s.wait_for("Script")
    s.click_on("Script")
    s.wait_for("The shell cannot read the script")
    edits = {
        "if true; then\n": r"Line \d: The shell cannot read",
        "#SBATCH -p nowhere\ntrue\n": "Line 3: This cluster has no partition nowhere",
        "#SBATCH --mem-per-cpu=10M\ntrue\n": r"Line \d: .*--mem-per-cpu",
        "python3 no_such_program.py\n": "Line 3: .*no_such_program.py",
        "true\n": "The check found nothing wrong",
    }
    for text, notice in edits.items():
        (workdir / "next.sh").write_text(head + text)
        assert sjtop("check", "next.sh").status == (0 if text == "true\n" else 3)
        s.keys("e")
        s.wait_for(notice)


def test_the_cause_leads_the_tab_and_the_log_opens_on_it(cluster, sjtop, screen):
    script = "#!/bin/bash\n#SBATCH -e err-%j.txt\necho started\npython3 -c 'import torch_9' || { yes '' | head -50 >&2; exit 1; }\n"
    job = submit(cluster, script)
    cause = sjtop.json("why", job)["cause"]
    assert cause["code"] == "package-missing" and cause["evidence"][-1]["file"].endswith(f"err-{job}.txt")
    assert cause["message"] in " ".join(sjtop("why", job, "-v").stdout.split())
    s = screen(config=QUICK)
    s.wait_for(rf"!! {job} .*no Python package 'torch_9'")
    s.keys("Enter")
    s.wait_row(0, "torch_9")
    s.keys("o")
    s.wait_for(rf"stderr .*err-{job}.txt(.*\n)+ModuleNotFoundError")


@pytest.mark.parametrize(
    "body, finding, note",
    [
        ("python3 -c 'sum(range(10**7)); import time; time.sleep(2); 1/0'\necho done", "hidden-failure", "cut-short"),
        ("python3 -c 'sum(range(10**7))'; sleep 2\npython3 work.py &", None, "no-wait"),
        ("sleep 3", None, "no-work"),
    ],
)
def test_a_run_that_did_not_do_its_work_cuts_nothing(cluster, sjtop, body, finding, note):
    (cluster.workdir / "work.py").write_text("import time; time.sleep(60)")
    job = submit(cluster, f"#!/bin/bash\n#SBATCH -c4 --mem=4G -t120\n{body}\n")
    (task,) = sjtop.json("report", job, config=QUICK)["jobs"]
    assert (task["state"], task["advice"], task["advice_notes"]) == ("COMPLETED", [], [note])
    assert ("hidden-failure" in [item["code"] for item in task["findings"]]) == bool(finding)
    assert sjtop.json("watch", job, config=QUICK)["event"] == ("fail" if finding else "end")


def test_options_arguments_and_directory_are_kept(cluster, sjtop, workdir):
    (workdir / "sub").mkdir()
    script = '#!/bin/sh\necho "$1 $2 $PWD $SLURM_JOB_NAME $SLURM_CPUS_PER_TASK" >> ../seen\nexit 1\n'
    job = submit(cluster, script, "-J", "a;b$(x)", "-c2", "--chdir=sub", "job.sh", "one", "two")
    plan = sjtop.json("resubmit", job, "--dry-run", cwd="/")
    assert (plan["id"], plan["directory"]) == (None, str(workdir))
    assert sjtop("resubmit", job).status == 2 and sjtop("resubmit", job, "--yes", "--readonly").status == 1
    assert not cluster.queued_jobs()
    again = sjtop("resubmit", job, "--yes", "--json", "--", "-c3", cwd="/").json()["id"]
    cluster.wait_state(again, "FAILED")
    assert (workdir / "seen").read_text().splitlines() == [f"one two {workdir}/sub a;b$(x) {cpus}" for cpus in (2, 3)]


def test_a_command_that_lost_its_quotes_is_not_guessed(cluster, sjtop, workdir):
    script = '#!/bin/sh\necho "$1"\nexit 1\n'
    jobs = [
        submit(cluster, script, "job.sh", "two words", wait=False),
        submit(cluster, script, "--export=ALL,V=two --nice", wait=False),
        submit(cluster, script, name="gone.sh", wait=False),
        cluster.sbatch("exit 1"),
    ]
    for job in jobs:
        cluster.wait_accounted(job)
    (workdir / "gone.sh").unlink()
    for job, words in zip(jobs, ["without its quotes", "without its quotes", "is gone", "standard input"]):
        result = sjtop("resubmit", job, "--yes")
        assert result.status == 1 and words in " ".join((result.stdout + result.stderr).split()), result
    assert not cluster.queued_jobs()


def test_another_users_job_is_refused(cluster, sjtop, other_user):
    result = sjtop("resubmit", submit(cluster, "#!/bin/sh\nexit 1\n"), "--yes", user=other_user)
    assert result.status == 1 and "Only its owner" in result.stderr


def test_advice_goes_on_the_command_line(cluster, sjtop, load):
    script = f"#!/bin/sh\n#SBATCH --mem=40M\n{load} --mem 50 --seconds 100\n"
    job = submit(cluster, script)
    command = sjtop.json("resubmit", job, "--advice", "--dry-run")["command"]
    assert command[2:] == [*sjtop.json("report", job)["jobs"][0]["advice"], "job.sh"] and command[2].startswith("--mem=")
    assert (cluster.workdir / "job.sh").read_text() == script


def test_waiting_jobs_follow_and_forgotten_ones_are_dropped(new_cluster, sjtop, workdir):
    cluster = new_cluster("MinJobAge=2")
    first = submit(cluster, "#!/bin/sh\nuntil [ -e go ]; do sleep 0.2; done\n", name="first.sh", wait=False)
    job = submit(cluster, "#!/bin/sh\ntest -e mended\n", f"--dependency=afterok:{first}", wait=False)
    last = submit(cluster, "#!/bin/sh\ntouch last-ran\n", f"--dependency=afterok:{job}", name="last.sh", wait=False)
    (workdir / "go").touch()
    cluster.wait_accounted(job)

    def forgotten():
        if cluster.version < (23, 11):  # later, this restarts the controller and puts the purge off
            cluster.run(["scontrol", "reconfigure"])
        return not cluster.state(first)

    wait_until(forgotten, "the first job to be forgotten", 120, 2)
    (workdir / "mended").touch()
    plan = sjtop.json("resubmit", job, "--yes")
    assert plan["waiting"] == [last] and not any("dependency" in word for word in plan["command"])
    assert any(first in note for note in plan["notes"])
    wait_until((workdir / "last-ran").exists, "the waiting job to run")


def test_requeue_says_what_it_does_and_leaves_out_completed_tasks(cluster, screen):
    job = submit(cluster, "#!/bin/sh\ntest $SLURM_ARRAY_TASK_ID != 2\n", "--array=1-3", "-Jsome")
    s = screen(config=QUICK)
    s.keys("F4")
    s.type("some\r")
    s.wait_for(rf"{job}_\* .*2 done, 1 failed")
    s.keys("Q")
    s.wait_for(rf"Requeue only task {job}_2 .*without\s+any\s+later\s+edits")
