"""sjtop usage, the Usage screen and what a script would cost, against scontrol, sreport and sbatch."""

import csv
import email
import email.policy
import io
import re
import shutil
import time

import pytest

from harness import BUILD, wait_until
from past_jobs import PastJob, add_members, add_past_jobs, roll_up, sql
from site_limits import ME, add_accounts, add_qos, controller_limits

HOUR, DAY = 3600, 86400
PRICE = "[usage]\nprice = 0.5\ncurrency = EUR\n"
#: Users that every Debian has.
ADA, BOB = "daemon", "bin"


def set_limits(cluster, kind, name, *settings, shown):
    cluster.sacctmgr("modify", kind, *name.split(), "set", *settings)
    wait_until(lambda: shown in controller_limits(cluster), "the limit")


def controller_budgets(cluster):
    """(limit, used) by (owner, user, resource), as scontrol shows them."""
    found = {}
    for record in re.split(r"^(?=ClusterName=|QOS=)", controller_limits(cluster), flags=re.M)[1:]:
        owner = re.search(r"(?:QOS|Account)=(\w+)", record)[1]
        user = (re.search(r"UserName=(\w+)", record) or [None, None])[1]
        amounts = re.findall(r"([\w/]+)=(\d+)\((\d+)\)", re.search(r"GrpTRESMins=(.*)", record)[1])
        amounts += [(None, *wall) for wall in re.findall(r"GrpWall=(\d+)\((\d+)", record)]
        found.update({(owner, user, resource): (int(limit), int(used)) for resource, limit, used in amounts})
    return found


def budgets(report):
    return {(each["owner"], each["user"], each["resource"]): each for each in report["budgets"]}


def notes(report):
    return {note["code"] for note in report["notes"]}


def test_budgets_are_the_controllers_and_bound_a_script(new_cluster, sjtop, workdir):
    """A CPU is billed as 600 units, so that seconds of a job show in Slurm's whole minutes."""
    cluster = new_cluster(
        "AccountingStorageEnforce=associations,limits,qos,safe\nPriorityCalcPeriod=60\n"
        "PartitionName=main Nodes=n[1-2] MaxTime=2-00:00:00 Default=YES TRESBillingWeights=CPU=600"
    )
    add_accounts(cluster, "faculty", "team")
    add_qos(cluster, "half", "UsageFactor=0.5", "Flags=NoDecay", "GrpTRESMins=cpu=9000")
    cluster.sacctmgr("add", "qos", "foreign", "GrpWall=5")
    set_limits(cluster, "account", "faculty", "GrpWall=7000", shown="GrpWall=7000")
    set_limits(cluster, "account", "team", "GrpTRESMins=billing=200000", shown="billing=200000")
    set_limits(cluster, "user", f"{ME} account=team", "GrpTRESMins=cpu=8000", shown="cpu=8000")
    (workdir / "job.sh").write_text("#!/bin/sh\n#SBATCH -A team -c2 -t10\nsleep 2\nexit 1\n")
    spent = cluster.run(["sbatch", "--parsable", "job.sh"]).strip()
    running = cluster.sbatch("sleep 600", "-Ateam", "-c2", "-t60", "--qos=half")
    cluster.sbatch("true", "-Ateam", "-c1", "-t10", "--array=1-5", "--hold")
    cluster.sbatch("true", "-Aphysics", "-c1", "-t10", "--hold")
    cluster.wait_state(running, "RUNNING")
    cluster.wait_accounted(spent)

    for source in ("cli", "libslurm"):
        found = budgets(sjtop.json("usage", "--source", source))
        expected = controller_budgets(cluster)
        del expected["foreign", None, None]
        assert {key: (each["limit"], each["used"]) for key, each in found.items()} == expected
        assert [each["owner_kind"] for each in found.values()] == ["user", "account", "parent-account", "qos"]
        team = found["team", None, "billing"]
        assert team["used"] > 0
        assert (team["running"], team["waiting"]) == (1200 * 30, 5 * 600 * 10)
        assert team["left"] == 200000 - team["used"] - team["committed"] == 134000 - team["used"]
        assert found["team", ME, "cpu"]["committed"] == 2 * 30 + 50
        assert found["faculty", None, None]["waiting"] == 50 and 20 < found["faculty", None, None]["running"] <= 30
        assert found["half", None, "cpu"]["committed"] == 60 and found["half", None, "cpu"]["half_life_s"] == 0
    assert set(budgets(sjtop.json("usage", "--account", "PHYSICS"))) == {("half", None, "cpu")}

    def check(options, status):
        (workdir / "new.sh").write_text(f"#!/bin/sh\n#SBATCH -A team {options}\ntrue\n")
        result = sjtop.json("check", "new.sh", status=status, config=PRICE)
        return result["cost"], [(each["code"], each["severity"]) for each in result["findings"]]

    cost, found = check("-c2 -t10 --array=1-11", 0)
    assert (cost["billing_hours"], cost["money"], found) == (2200, 1100, [])
    assert "billed as 2200.0 hours (1100.00 EUR)" in sjtop("check", "new.sh").stdout
    assert check("-c2 -t10 --array=1-12", 3)[1] == [("over-budget", "warning")]
    assert check("-c2 -t10 --array=1-12 --qos=half", 0)[1] == []
    assert check("-c2 -t150", 3)[1] == [("over-budget", "critical")]
    held = cluster.run(["sbatch", "--parsable", "new.sh"]).strip()
    wait_until(lambda: cluster.squeue(held, "Reason") == "AssocGrpBillingMinutes", "Slurm to agree")

    if cluster.version >= (21, 8):
        assert sjtop.json("resubmit", spent, "--dry-run")["cost"]["billing_hours"] == 200
        again = sjtop("resubmit", spent, "--dry-run", "--", "--array=1-3", "-t", "20")
        assert "at most 2.0 CPU-hours, billed as 1200.0 hours (600.00 EUR)" in again.stdout


@pytest.fixture
def history(new_cluster):
    """Three weeks of account team and of sub below it, and a window of whole hours that cuts two jobs."""
    cluster = new_cluster()
    add_accounts(cluster, "team")
    cluster.sacctmgr("add", "account", "sub", "parent=team")
    add_members(cluster, "team", ADA)
    add_members(cluster, "sub", BOB)
    until = int(time.time()) // HOUR * HOUR - DAY
    since = until - 20 * DAY
    ids = add_past_jobs(cluster, [
        PastJob(ADA, "team", since + DAY, 10 * HOUR, "wide", cpus=8, billing=8, busy_cpus=1),
        PastJob(ADA, "team", since + 9 * DAY, 10 * HOUR, "wide", cpus=8, billing=8, busy_cpus=1),
        PastJob(ADA, "team", since + 2 * DAY, 5 * HOUR, "<b>broken", state="FAILED"),
        PastJob(ADA, "team", since - 2 * HOUR, 5 * HOUR),
        PastJob(ADA, "team", since - DAY, HOUR),
        PastJob(BOB, "sub", until - 3 * HOUR, 8 * HOUR, gpus=2, billing=24, energy_j=8 * 3600000),
        PastJob(BOB, "sub", since + 3 * DAY + 1234, 15 * DAY, "long", cpus=1, billing=1, busy_cpus=1),
        PastJob(ME, "physics", since + DAY, HOUR),
    ])
    stamps = [time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(when)) for when in (since, until)]
    return cluster, ids, stamps, ["--account", "team", "--since", stamps[0], "--until", stamps[1]]


def test_totals_agree_with_sreport_in_every_format(history, sjtop, scratch):
    cluster, ids, (since, until), window = history
    roll_up(cluster, since, until)
    rows = cluster.run(
        ["sreport", "-nP", "-t", "seconds", "--tres=cpu,gres/gpu,billing", "cluster", "AccountUtilizationByUser",
         "accounts=team", f"start={since}", f"end={until}", "format=Login,Account,TresName,Used"]
    )
    expected = {tuple(row[:3]): int(row[3]) / HOUR for row in csv.reader(io.StringIO(rows), delimiter="|")}
    report = sjtop.json("usage", *window, config=PRICE)
    members = {each["user"]: each for each in report["users"]}
    assert set(members) == {ADA, BOB}
    for key, resource in (("core_hours", "cpu"), ("gpu_hours", "gres/gpu"), ("billing_hours", "billing")):
        assert report["total"][key] == expected["", "team", resource] > 0
        assert sum(week[key] for week in report["weeks"]) == pytest.approx(report["total"][key], abs=0.03)
        for user, member in members.items():
            assert member[key] == expected[user, member["account"], resource]
    ada, bob = members[ADA], members[BOB]
    assert (ada["jobs"], ada["core_hours"], ada["used_core_hours"], ada["failed_billing_hours"]) == (4, 192, 52, 20)
    assert (ada["energy_j"], ada["cost"], bob["energy_j"], bob["used_gpu_hours"]) == (None, 96, 3 * 3600000, None)
    assert len(bob["weeks"]) >= 3 and {time.localtime(week["start"])[3:7] for week in report["weeks"]} == {(0, 0, 0, 0)}
    assert [(each["code"], each["job"], each["billing_hours"]) for each in report["savings"]] == [
        ("smaller-request", ids[1], 140), ("failures", ids[2], 20),
    ]
    assert sjtop.json("report", ids[1])["jobs"][0]["advice"].count("--cpus-per-task=1") == 1

    table = list(csv.DictReader(io.StringIO(sjtop("usage", *window, "--csv").stdout)))
    assert {row["user"]: float(row["billing_hours"]) for row in table} == {ADA: 192, BOB: 432}
    table = list(csv.DictReader(io.StringIO(sjtop("usage", *window, "--csv", "--by-week").stdout)))
    assert sum(float(row["cost"]) for row in table) == pytest.approx(312, abs=0.05) and len(table) > 4
    text = sjtop("usage", *window).stdout
    assert "There is no budget" in text and "In account team the factor is" in text
    assert re.search(rf"{ADA} +team +4 +192 +27% .* 96.00 EUR", text)
    html = sjtop("usage", *window, "--html").stdout
    assert "<td>96.00 EUR</td>" in html and "&#60;b&#62;broken" in html and "<b>broken" not in html

    (scratch / "sendmail").write_text(f"#!/bin/sh\ncat >{scratch}/mail\n")
    (scratch / "sendmail").chmod(0o755)
    sent = sjtop("usage", *window, "--mail", "pi@example.org", config=f"{PRICE}[mail]\ncommand = {scratch}/sendmail")
    assert (sent.status, sent.stdout) == (0, "")
    mail = email.message_from_string((scratch / "mail").read_text(), policy=email.policy.default)
    assert mail["Subject"].startswith("Use of account team") and "96.00 EUR" in mail.get_body(["plain"]).get_content()
    assert "<td>96.00 EUR</td>" in next(mail.iter_attachments()).get_content()


def test_the_pace_the_screen_the_lock_and_a_dead_database(history, sjtop, screen, scratch):
    cluster, ids, _, window = history
    add_qos(cluster, "grant", "UsageFactor=2", "Flags=NoDecay", "GrpTRESMins=cpu=48000")
    set_limits(cluster, "account", "team", "GrpTRESMins=cpu=600000", shown="cpu=600000")
    add_past_jobs(cluster, [PastJob(ME, "physics", int(time.time()) - 10 * DAY, 100 * HOUR, cpus=2, qos="grant")])
    found = budgets(sjtop.json("usage"))
    grant, team = found["grant", None, "cpu"], found["team", None, "cpu"]
    assert grant["pace_per_day"] == pytest.approx(2400, rel=0.01)
    assert grant["runs_out"] == pytest.approx(time.time() + 20 * DAY, abs=HOUR)
    assert (team["outlook"], team["runs_out"]) == ("decays", None) and team["pace_per_day"] > 1000
    assert "no account tema" in sjtop("usage", "-A", "tema").stderr

    s = screen(size=(80, 40))
    s.wait_for(r"\[Jobs\]")
    s.keys("BTab")
    s.wait_for(r"\[Usage\][\s\S]*old use decays[\s\S]*runs out on[\s\S]*daemon +team")
    s.type("Csub\r")
    s.wait_for(r"Parent account team[\s\S]*Use of account sub[\s\S]*bin +2 ")
    s.type("w1h\r")
    s.wait_for("No job ran then")
    s.keys("q")

    prefix = re.search(r"^prefix = (.*)", (BUILD / "Makefile").read_text(), re.M)[1]
    assert prefix != "/usr", "the site's file would be the machine's own"
    (scratch / "site/bin").mkdir(parents=True)
    (scratch / "site/etc").mkdir()
    (scratch / "site/etc/sjtop.conf").write_text("[site]\nall_users = no\n")
    locked = sjtop.json("usage", program=shutil.copy(BUILD / "sjtop", scratch / "site/bin"))
    assert {each["user"] for each in locked["users"]} == {ME} and notes(locked) == {"locked"}
    assert budgets(locked)["team", None, "cpu"]["outlook"] == "unknown"
    locked = sjtop.json("usage", *window, program=scratch / "site/bin/sjtop")
    assert (locked["users"], locked["savings"]) == ([], [])

    cluster.stop("slurmdbd")
    report = sjtop.json("usage", status=1)
    assert budgets(report)["team", None, "cpu"]["limit"] == 600000
    assert "no-history" in notes(report) and report["total"] is None


@pytest.mark.vm
def test_a_private_site_with_short_queries(new_cluster, sjtop, other_user):
    cluster = new_cluster("PrivateData=jobs,usage")
    cluster.stop("slurmdbd")
    with open(cluster.dir / "slurmdbd.conf", "a") as conf:
        conf.write("MaxQueryTimeRange=3-00:00:00\n")
    cluster.start("slurmdbd")
    wait_until(lambda: cluster.sacctmgr("list", "cluster", "format=ControlPort").strip() != "0", "the controller")
    cluster.add_user(other_user)
    set_limits(cluster, "account", "physics", "GrpTRESMins=cpu=7777", shown="cpu=7777")
    set_limits(cluster, "user", other_user.name, "GrpTRESMins=cpu=600000", shown="cpu=600000")
    start = int(time.time()) - 20 * DAY
    add_past_jobs(cluster, [PastJob(other_user.name, "physics", start, 10 * DAY), PastJob(ME, "physics", start, HOUR)])
    report = sjtop.json("usage", user=other_user)
    assert notes(report) == {"private-usage", "private-jobs"}
    assert [(each["user"], each["jobs"], each["core_hours"]) for each in report["users"]] == [(other_user.name, 1, 960)]
    assert [(each["limit"], each["outlook"]) for each in report["budgets"]] == [(600000, "decays")]
    assert notes(sjtop.json("usage")) == set()


def test_a_resized_job_counts_each_size_for_its_own_time(cluster, sjtop):
    """Accounting gives the second size the job's first start too."""
    add_accounts(cluster, "resized")
    start = int(time.time()) - DAY
    _, second = add_past_jobs(cluster, [
        PastJob(ME, "resized", start, 2 * HOUR, cpus=8, state="RESIZING"), PastJob(ME, "resized", start, 5 * HOUR, cpus=2),
    ])
    resize = start + 2 * HOUR
    sql(cluster, f"UPDATE lab_job_table SET id_job = id_job - 1, time_submit = {resize}, time_eligible = {resize} WHERE id_job = {second};")
    total = sjtop.json("usage", "-A", "resized")["total"]
    assert (total["core_hours"], total["cpu_pct"]) == (2 * 8 + 3 * 2, None)


def test_no_accounting_and_wrong_options(new_cluster, sjtop):
    new_cluster(accounting=False)
    report = sjtop.json("usage")
    assert (report["budgets"], report["users"], report["total"], notes(report)) == ([], [], None, {"no-accounting"})
    assert "Accounting is switched off" in sjtop("usage").stdout
    for options in ("--csv --html", "--by-week", "-A a,b", "--since 2999-01-01", "--since 1d --until 2d", "--mail a;b"):
        assert sjtop("usage", *options.split()).status == 2, options


@pytest.mark.slow(30)
def test_large_slices_that_overlap_count_each_job_once(new_cluster, sjtop):
    """Four days hold over a thousand jobs, so a slice is asked for while the last is being read."""
    cluster = new_cluster()
    add_members(cluster, "physics", ADA)
    first = int(time.time()) - 12 * DAY
    add_past_jobs(cluster, [PastJob(ADA, "physics", first + 280 * number, HOUR) for number in range(3600)])
    total = sjtop.json("usage", "-A", "physics", "--since", "20d")["total"]
    assert (total["jobs"], total["core_hours"]) == (3600, 4 * 3600)
