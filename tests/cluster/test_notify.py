"""Mail, `sjtop watch`, the bell and the sites' MailProg. No real mail is sent."""

import json
import shlex
import time

import pytest

from harness import BUILD, ROOT, wait_until
from storytelling import QUICK, Mailbox, attachments, body, submit, wait_slices

UNTIL_STOP = "until [ -e stop ]; do sleep 0.2; done"


@pytest.fixture
def mailbox(workdir):
    return Mailbox(workdir)


class Watch:
    """`sjtop watch --json`, with its output in a file."""

    def __init__(self, sjtop, *args, config=QUICK):
        self.path = sjtop.workdir / "events"
        self.path.touch()
        before = sjtop.cluster.rpc_counts()
        command = shlex.join([str(sjtop.path), "watch", "--json", *map(str, args)])
        self.process = sjtop.popen("-c", f"exec {command} > events", program="/bin/sh", config=config)
        wait_until(lambda: asked(sjtop.cluster.rpc_counts()) >= asked(before) + 2, "two looks at the queue")

    def events(self):
        return [json.loads(line) for line in self.path.read_text().split("\n")[:-1]]

    def kinds(self, job):
        return [event["event"] for event in self.events() if event["id"] == job and event["event"] != "warning"]

    def wait(self, job, kind, times=1):
        wait_until(lambda: self.kinds(job).count(kind) >= times, lambda: f"{kind} in {self.events()}")

    def finish(self):
        wait_until(lambda: self.process.poll() is not None, lambda: f"an exit after {self.events()}", timeout=120)
        assert (self.process.returncode, self.process.stderr.read()) == (0, "")


def asked(counts):
    return sum(count for name, count in counts.items() if name.startswith(("REQUEST_JOB_INFO", "REQUEST_JOB_USER")))


def test_the_report_is_mailed_and_no_header_can_be_injected(cluster, sjtop, mailbox, workdir):
    name = "é" * 40 + "\nBcc: x@example.org\r\n\n.\n--=_sjtop--\n=?UTF-8?B?eA==?="
    job = submit(sjtop, f"sjtop record; {UNTIL_STOP}", "-c2", "-J", name, config=mailbox.config + "from = hpc@example.org")
    wait_slices(sjtop, job)
    (workdir / "stop").touch()
    cluster.wait_accounted(job)
    result = sjtop("report", job, "--mail", "a@example.org, bob")
    assert (result.status, result.stderr) == (0, "")
    [message] = mailbox.messages()
    assert message.keys() == ["From", "To", "Subject", "Date", "Auto-Submitted", "MIME-Version", "Content-Type"]
    assert "é" * 40 + "?Bcc: x@example.org" in message["Subject"] and "COMPLETED" in body(message)
    assert b"\nTo: a@example.org,\n bob\n" in next(mailbox.dir.glob("*.eml")).read_bytes()
    assert (mailbox.dir / "arguments").read_text() == "-oi -t\n"
    files = attachments(message)
    assert files[f"sjtop-{job}.html"] == sjtop("report", job, "--html").stdout
    assert [line.split()[1] for line in files[f"sjtop-{job}-cores.txt"].splitlines()[1:]] == ["core", "0", "1"]

    for address in ("a@b\nBcc: c@d", "-oQ/tmp", "|cat", "/tmp/file", "a@b\rc", "a@", ","):
        refused = sjtop("report", job, f"--mail={address}")
        assert refused.status == 2 and "not a mail address" in refused.stderr
    for command, words in (("no-such-mailer", "no mail program"), ("sh -c 'echo full >&2; exit 75'", "status 75 (full)")):
        failed = sjtop("report", job, "--mail", "a@example.org", config=f"[mail]\ncommand = {command}")
        assert failed.status == 1 and words in failed.stderr
    assert len(mailbox.messages()) == 1


def test_record_mail_comes_with_nobody_logged_in_even_if_the_job_dies_at_once(cluster, sjtop, mailbox):
    job = submit(sjtop, "sjtop record --mail a@example.org; exit 3", config=mailbox.config)
    [message] = mailbox.wait()
    assert f"Job {job} " in message["Subject"] and "FAILED" in message["Subject"]
    assert f"sjtop-{job}.html" in attachments(message) and cluster.output(job) == ""


@pytest.mark.slow(25)
def test_a_pipeline_has_one_beginning_and_one_end(cluster, sjtop, mailbox, workdir):
    def pipeline(*bodies):
        jobs = []
        for name, script in zip(("prep", "align", "merge"), bodies):
            jobs.append(cluster.sbatch(script, f"-J{name}", f"-dafterok:{jobs[-1]}" if jobs else "--hold"))
        return jobs

    good, bad = pipeline("true", "true", "true"), pipeline("true", "cat absent.fa", "true")
    watch = Watch(sjtop, "--mail=a@example.org", config=QUICK + mailbox.config)
    cluster.run(["scontrol", "release", f"{good[0]},{bad[0]}"])
    watch.wait(good[2], "end")
    watch.wait(bad[1], "fail")
    cluster.run(["scancel", bad[2]])
    cluster.wait_accounted(bad[2])
    alone = cluster.sbatch("true")
    watch.wait(alone, "end")

    assert [watch.kinds(job) for job in (*good, *bad)] == [["begin"], [], ["end"], ["begin"], ["fail"], []]
    last = {event["id"]: event for event in watch.events()}
    assert last[good[2]]["message"] == f"Pipeline {good[0]} (prep) has ended: 3 COMPLETED."
    assert last[bad[1]]["message"] == f"Pipeline {bad[0]} (prep) has failed at job {bad[1]} (align)."
    assert (last[bad[1]]["work"], last[bad[1]]["exit_code"]) == ({"kind": "pipeline", "id": bad[0]}, 1)
    assert last[alone]["work"] is None
    wait_until(lambda: len(mailbox.messages()) == len(watch.events()) == 6, "a mail for each event")


def test_a_workflow_begins_once_and_a_rule_that_may_be_retried_is_only_a_warning(new_cluster, sjtop, workdir):
    cluster = new_cluster()
    watch = Watch(sjtop, config="[refresh]\njobs = 5s\n")
    watch.wait(cluster.sbatch("true"), "end")
    (workdir / "rna.sh").write_text(
        "#!/bin/sh\nsnakemake() { sbatch --parsable --mem=50M -J snakejob.map.1.sh --wrap 'echo \"cat: x: Stale file handle\"; exit 1' >new; }\n"
        "snakemake --cluster sbatch\nmv new rule\nuntil [ -e stop ]; do sleep 0.2; done\nexit 1\n"
    )
    driver = cluster.run(["sbatch", "--parsable", "--mem=50M", "rna.sh"]).strip()
    wait_until((workdir / "rule").exists, "the rule to be submitted")
    rule = (workdir / "rule").read_text().strip()
    cluster.wait_accounted(rule)

    def verdict():
        (job,) = sjtop.json("report", rule)["jobs"]
        return job["findings"][0]["severity"], "may try it again" in job["cause"]["remedy"]

    assert verdict() == ("warning", True)
    watch.wait(driver, "begin")
    (workdir / "stop").touch()
    watch.wait(rule, "fail")
    assert verdict() == ("critical", False)
    assert [watch.kinds(driver), watch.kinds(rule)] == [["begin"], ["fail"]]
    assert watch.events()[-1]["message"] == f"Workflow {driver} (rna.sh) has failed at job {rule} (map)."


def test_record_mail_sends_one_digest_for_an_array(cluster, sjtop, mailbox):
    script = "sjtop record --mail a@example.org; exit $((SLURM_ARRAY_TASK_ID > 3))"
    job = submit(sjtop, script, "--array=2-5", config=mailbox.config)
    mailbox.wait()
    wait_until(lambda: not cluster.run(["squeue", "-h"]), "an empty queue")
    [message] = mailbox.messages()
    assert f"Array {job} " in message["Subject"] and "2 COMPLETED, 2 FAILED" in message["Subject"]
    assert "--array=4-5" in body(message)


def test_watch_tells_a_life_by_every_channel_and_exits(cluster, sjtop, mailbox, workdir):
    name = "a b; touch hacked $(touch hacked)"
    job = cluster.sbatch(f"{UNTIL_STOP}; exit 3", "--hold", "-c4", "-J", name)
    hook = """sh -c 'echo "$SJTOP_EVENT|$SJTOP_JOB_ID|$SJTOP_EXIT_CODE|$SJTOP_FINDING|$0" >> hook' "$SJTOP_JOB_NAME" """
    watch = Watch(sjtop, job, "--mail", "a@example.org", "--exec", hook, config=QUICK + mailbox.config)
    cluster.run(["scontrol", "release", job])
    wait_until(lambda: "cpu-low" in [event["code"] for event in watch.events()], "the warning")
    (workdir / "stop").touch()
    watch.finish()
    events = watch.events()
    assert watch.kinds(job) == ["begin", "fail"] and events[-1]["exit_code"] == 3
    assert [event["code"] for event in events].count("cpu-low") == 1
    lines = (workdir / "hook").read_text().splitlines()
    assert (lines[0], lines[-1]) == (f"begin|{job}|||{name}", f"fail|{job}|3||{name}")
    assert f"warning|{job}||cpu-low|{name}" in lines and not (workdir / "hacked").exists()
    messages = mailbox.messages()
    assert len(messages) == len(events) == len(lines)
    assert "has begun on n" in messages[0]["Subject"] and f"sjtop-{job}.html" in attachments(messages[-1])
    assert f"  fail     Job {job} ({name}) has ended as FAILED" in sjtop("watch", job).stdout


@pytest.mark.slow(60)
def test_watch_tells_a_requeue_and_the_marks_of_the_time_limit(cluster, sjtop, workdir):
    watch = Watch(sjtop)
    job = cluster.sbatch(UNTIL_STOP, "--time=1")
    other = cluster.sbatch(UNTIL_STOP, "--requeue")
    watch.wait(other, "begin")
    cluster.run(["scontrol", "requeue", other])
    watch.wait(other, "requeue")
    cluster.wait_state(other, "PENDING")
    cluster.run(["scancel", other])
    watch.wait(job, "time-50")
    watch.wait(job, "time-90")
    (workdir / "stop").touch()
    wait_until(lambda: watch.kinds(job)[-1] in ("end", "fail"), "the end")
    assert watch.kinds(job)[:-1] == ["begin", "time-50", "time-80", "time-90"]
    assert watch.kinds(other) == ["begin", "requeue", "end"]
    watch.process.terminate()
    watch.finish()


@pytest.mark.parametrize("named", [True, False])
def test_an_array_gets_one_digest(cluster, sjtop, named):
    job = cluster.sbatch("exit $((SLURM_ARRAY_TASK_ID % 6 == 0))", "--array=1-12%4", "--hold")
    watch = Watch(sjtop, *([job] if named else []))
    cluster.run(["scontrol", "release", job])
    watch.wait(job, "digest")
    if not named:
        watch.process.terminate()
    watch.finish()
    [event] = [event for event in watch.events() if event["id"].startswith(job)]
    assert (event["tasks"], event["failed_tasks"]) == (12, 2) and "--array=6,12" in event["details"]


def test_one_task_of_an_array_is_watched_by_itself(cluster, sjtop):
    job = cluster.sbatch('[ "$SLURM_ARRAY_TASK_ID" != 3 ] || sleep 600', "--array=1-3%1", "--hold")
    watch = Watch(sjtop, f"{job}_2")
    cluster.run(["scontrol", "release", job])
    watch.finish()
    assert [(event["id"], event["event"]) for event in watch.events()] == [(f"{job}_2", "begin"), (f"{job}_2", "end")]


def test_watch_needs_no_accounting(new_cluster, sjtop, mailbox, workdir):
    cluster = new_cluster(accounting=False)
    job = cluster.sbatch("true", "--hold")
    watch = Watch(sjtop, job, "--events=end", "--mail=a@example.org", config=QUICK + mailbox.config)
    cluster.run(["scontrol", "release", job])
    watch.finish()
    assert watch.kinds(job) == ["end"]
    [message] = mailbox.messages()
    assert "COMPLETED" in message["Subject"]


@pytest.mark.slow
def test_watch_keeps_to_the_request_budget(cluster, sjtop, other_user):
    for _ in range(8):
        job = cluster.sbatch("sleep 600", "--mem=100M", user=other_user)
    cluster.wait_state(job, "RUNNING")

    def looks():
        return cluster.rpc_counts().get("REQUEST_JOB_USER_INFO", 0)

    def has_looked_four_times_within_the_budget():
        done = looks() - earlier_looks >= 4
        requests = cluster.rpc_count(other_user) - before
        assert requests <= 25 + 30 * (time.monotonic() - began) / 60
        return done and requests

    before, earlier_looks, began = cluster.rpc_count(other_user), looks(), time.monotonic()
    sjtop.popen("watch", user=other_user)
    assert wait_until(has_looked_four_times_within_the_budget, "four looks at the queue", 120) >= 4


def test_watch_says_what_is_wrong_before_it_waits(cluster, sjtop):
    for args, status, words in (
        (["99999999"], 1, "no job 99999999"),
        (["--events=ende"], 2, "no event"),
        (["--exec", "env > x"], 2, "sh -c"),
        (["--exec", "no-such-program"], 1, "no program"),
        (["--mail", "a b@"], 2, "not a mail address"),
        (["--mail", "a@example.org"], 1, "no mail program"),
    ):
        result = sjtop("watch", *args, config="[mail]\ncommand = no-such-mailer")
        assert result.status == status and words in result.stderr, result


@pytest.mark.parametrize("wanted", ["yes", "no"])
def test_the_dashboard_rings_if_asked(cluster, sjtop, screen, wanted):
    def rang():
        return dashboard.tmux("display-message", "-p", "#{window_bell_flag}").strip() == "1"

    job = cluster.sbatch("sleep 600", "--hold")
    dashboard = screen(config=f"[refresh]\njobs = 1s\n[ui]\nbell = {wanted}")
    dashboard.wait_for(r"\b1 waiting")
    assert not rang()
    cluster.run(["scontrol", "release", job])
    dashboard.wait_for(r"\b0 waiting")
    if wanted == "yes":
        wait_until(rang, "the bell")
    assert rang() == (wanted == "yes")


def test_the_mailprog_recipe_serves_mail_type_end(request, new_cluster, sjtop, mailbox, workdir):
    def script(name, text):
        (workdir / name).write_text(text)
        (workdir / name).chmod(0o755)
        return workdir / name

    (workdir / "site.conf").write_text(mailbox.config)
    program = script("sjtop", f'#!/bin/sh\n. {workdir}/cluster.env\nexec {BUILD}/sjtop --config {workdir}/site.conf "$@"\n')
    plain = script("mail", f'#!/bin/sh\necho "$2" >> {workdir}/plain\n')
    recipe = (ROOT / "data" / "sjtop-mailprog").read_text()
    recipe = recipe.replace("\nsjtop=sjtop\n", f"\nsjtop={program}\n").replace("\nplain_mail=mail\n", f"\nplain_mail={plain}\n")
    assert str(program) in recipe and str(plain) in recipe
    cluster = new_cluster(f"MailProg={script('mailprog', recipe)}")
    script("cluster.env", "".join(f"export {name}={shlex.quote(value)}\n" for name, value in sjtop.prepare().env.items()))

    def mailed(script, *options, **who):
        count = len(mailbox.messages())
        job = cluster.sbatch(script, "--mail-user=a@example.org", *options, **who)
        return job, mailbox.wait(count + 1)[count]

    job, message = mailed("true", "--mail-type=BEGIN,END")
    assert message["To"] == "a@example.org" and f"sjtop-{job}.html" in attachments(message)
    assert "COMPLETED" in message["Subject"]
    [began] = (workdir / "plain").read_text().splitlines()
    assert f"Job_id={job} " in began and "Began" in began
    array, message = mailed("true", "--array=1-3", "--mail-type=END")
    assert f"Array {array} " in message["Subject"] and "3 COMPLETED" in message["Subject"]

    # A job's owner chooses what its log is, and the recipe runs as SlurmUser.
    (workdir / "secret").write_text("error: for SlurmUser's eyes only\n")
    owner = request.getfixturevalue("other_user")
    cluster.add_user(owner)
    _, message = mailed("ln -sf secret log; exit 1", "-olog", "--mail-type=FAIL", user=owner)
    assert "FAILED" in message["Subject"]
    assert "eyes only" not in body(message) + "".join(attachments(message).values())
