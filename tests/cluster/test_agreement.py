"""A job gets one verdict: every screen, command and format gives the same figures, findings and advice."""

import csv
import html
import io
import re

import pytest
from harness import wait_until
from storytelling import Mailbox, body, submit, wait_slices

CONFIG = "[refresh]\njobs = 1s\nusage = 2s\n[findings]\nmin_runtime = 1s\nmem_low_spare = 50M\n"
FIGURES = ("cpu_pct", "mem_pct", "mem_used_bytes", "time_pct", "basis", "findings", "cause", "work")
SIZE = (200, 60)


def run_script(cluster, name, *lines, options=()):
    """From a file, as users do, so that the script can be found again."""
    (cluster.workdir / f"{name}.sh").write_text("\n".join(["#!/bin/bash", *lines, ""]))
    job = cluster.run(["sbatch", "--parsable", *options, f"{name}.sh"]).strip()
    cluster.wait_accounted(job)
    return job


def squeezed(text):
    return " ".join(text.split())


def advised(text):
    """Not the script's own line that a cause quotes."""
    return re.findall(r"(?<!\| )#SBATCH (--[\w-]+=[\w:-]+)", text)


def says(text, whole):
    """A cause stands in for the finding that only tells of it."""
    cause = whole.get("cause")
    told = lambda item: cause["message"] if cause and item["code"] in ("failed", "hidden-failure", "oom") else item["message"]  # noqa: E731
    return all(squeezed(told(item)) in squeezed(text) for item in whole["findings"])


def of_job(items, job):
    return [item for item in items if item["id"].split("_")[0] == job]


def commands_agree(sjtop, job, mailbox):
    """Returns the report, which every other command is held against."""
    config = CONFIG + mailbox.config
    report = sjtop.json("report", job, config=config)
    tasks = report["jobs"]
    window = of_job(sjtop.json("report", "--since", "1h")["jobs"], job)
    listed = of_job(sjtop.json("list", "--since", "1h")["jobs"], job)
    rows = [row for row in csv.DictReader(io.StringIO(sjtop("report", job, "--csv").stdout))]
    page = html.unescape(sjtop("report", job, "--html").stdout)
    by_id = lambda items: {item["id"]: item for item in items}  # noqa: E731
    assert by_id(window).keys() == by_id(listed).keys() == by_id(tasks).keys() == by_id(rows).keys()
    for task in tasks:
        alone = sjtop.json("report", task["id"])["jobs"][0]
        for other in (alone, by_id(window)[task["id"]], by_id(listed)[task["id"]]):
            assert {key: other.get(key) for key in FIGURES} == {key: task.get(key) for key in FIGURES}
        row = by_id(rows)[task["id"]]
        assert alone["advice"] == by_id(window)[task["id"]]["advice"] == row["advice"].lstrip("'").split() == task["advice"]
        assert set(row["findings"].split()) == {finding["code"] for finding in task["findings"]}
        assert all(finding["message"] in page for finding in task["findings"])
    assert advised(re.sub(r"<pre>Script:.*", "", page)) == [option for task in tasks for option in task["advice"]]
    whole = (report["arrays"] or tasks)[0]
    assert sjtop.json("advise", job)["advice"] == advised(sjtop("report", job).stdout) == whole["advice"]
    assert sjtop("report", job, "-v", "--mail", "a@example.org").status == 0
    mail = body(mailbox.wait(1)[0])
    assert advised(mail) == whole["advice"]
    assert says(mail, whole)
    assert sjtop("report", job, "--save", "saved").status == 0
    assert sjtop.json("report", "--from", "saved", config="", env={"PATH": "/nowhere"}) == report
    sjtop.prepare(config=config)
    (event,) = [sjtop.json("watch", job, "--events", "end,fail,digest")]
    if report["arrays"]:
        assert re.findall(r"--array=(\S+)", event["details"]) == [whole["redo"]] * bool(whole["redo"])
    else:
        later = (whole["work"] or {}).get("superseded_by")
        assert event["details"].splitlines() == [f"Job {later} has since taken over."] * bool(later) + [item["message"] for item in whole["findings"] if item["severity"] != "info"]
    return report


def row_of(screen, job):
    """The CPU and memory figures and the note in a job's row."""
    no_memory = r"(?![\s▁-█]+\d+% +- +[^\s\d])"  # the dash of a job that reserves none is not its CPU figure
    match = re.search(rf"^[\Wi]*{job}(?:_\*)? .*?(\d+%|-{no_memory})\W+?(\d+%|-)(?: +|$)([^%\n]*(?:% ?[^%\n]*)?)$", re.sub("│.*", "", screen.text()), re.M)
    return match and (match[1], match[2], match[3].strip())


def wait_report(screen, whole):
    def shown():
        text = squeezed(screen.text())
        return advised(text) == whole["advice"] and says(text, whole)

    wait_until(shown, lambda: f"{whole} on the screen:\n{screen}")


def screens_agree(screen, job, report):
    whole = (report["arrays"] or report["jobs"])[0]
    largest = max(task["mem_pct"] or 0 for task in report["jobs"])
    s = screen("--verbose", size=SIZE)
    s.keys("Tab")
    s.wait_for(r"\[History\]")
    s.keys("C", "End", "Up", "Enter")
    s.type(whole["name"] + "\r")
    s.wait_for(rf"Name {whole['name']}")
    s.wait_for(rf"^[\Wi]*{job}(_\*)? ")
    s.keys("Enter")
    wait_report(s, whole)
    s.keys("Escape")
    s.wait_for(r"\[History\]")
    jobs = screen("--verbose", size=SIZE)

    def rows_agree():
        in_jobs, in_history = row_of(jobs, job), row_of(s, job)
        if not (in_jobs and in_history and in_jobs[:2] == in_history[:2]):
            return False
        if whole.get("state") == "CANCELLED" and not re.search(rf"^ *!+ *{job} ", s.text(), re.M):
            # With no column for the state, Jobs puts it before all but a warning. Doubt of killed steps is no note.
            return in_jobs[2] == "cancelled" and bool(in_history[2]) == bool(codes(whole) - {"unreliable"})
        return in_jobs[2] == in_history[2] or not whole["findings"]

    wait_until(rows_agree, lambda: f"{row_of(jobs, job)} and {row_of(s, job)} to agree:\n{jobs}\n{s}")
    assert not largest or abs(float(row_of(s, job)[1].strip("<%")) - largest) <= 1
    task = report["jobs"][0]
    wait_report(screen(task["id"], "--verbose", size=SIZE), task)


@pytest.fixture
def agreed(sjtop, screen, workdir):
    def check(job):
        report = commands_agree(sjtop, job, Mailbox(workdir))
        screens_agree(screen, job, report)
        return report

    return check


def codes(item):
    return {finding["code"] for finding in item["findings"]}


@pytest.mark.slow(25)
def test_an_array_that_spells_out_its_ranks_keeps_them(cluster, agreed, load):
    lines = ["#SBATCH --ntasks=4", "#SBATCH --mem=1G", "#SBATCH --time=30", 'mpirun() { shift 2; "$@"; }']
    job = run_script(cluster, "ranks", *lines, f"mpirun -np 4 {load} --busy 1 --mem 20 --seconds 3", options=["--array=1-2"])
    (array,) = agreed(job)["arrays"]
    assert array["advice"] and not [option for option in array["advice"] if "task" in option]


@pytest.mark.slow(25)
def test_the_default_memory_is_never_called_low(cluster, agreed, load):
    job = run_script(cluster, "default", "#SBATCH -c2", "#SBATCH --time=30", f"{load} --busy 1 --mem 20 --seconds 3")
    (task,) = agreed(job)["jobs"]
    assert task["mem_pct"] < 10 and "mem-low" not in codes(task) and "time-low" in codes(task)


@pytest.mark.slow(25)
def test_every_kind_of_failure_is_redone(cluster, agreed):
    lines = ["case $SLURM_ARRAY_TASK_ID in", "1) exit 1 ;;", "2) srun false ;;", '3) scancel "${SLURM_ARRAY_JOB_ID}_3"; sleep 60 ;;', "esac", "true"]
    (array,) = agreed(run_script(cluster, "endings", *lines, options=["--array=1-4"]))["arrays"]
    assert (array["redo"], array["completed"], array["failed"]) == ("1-3", 1, 3)


@pytest.mark.slow(25)
def test_a_kill_far_above_the_request_gets_one_figure(cluster, agreed, load):
    lines = ["#SBATCH --mem=200M", "#SBATCH --time=5", f"{load} --mem $((SLURM_ARRAY_TASK_ID == 1 ? 570 : 20)) --seconds $((SLURM_ARRAY_TASK_ID == 1 ? 100 : 3))"]
    report = agreed(run_script(cluster, "killed", *lines, options=["--array=1-2"]))
    killed = next(task for task in report["jobs"] if task["id"].endswith("_1"))
    (option,) = killed["advice"]
    assert "oom" in codes(killed) and int(re.fullmatch(r"--mem=(\d+)M", option)[1]) * 2**20 > max(killed["mem_used_bytes"], 399 * 2**20)


def wait_archived(sjtop, job):
    """A piped script joins the report only once the archive has it."""
    wait_until(lambda: sjtop("list").status == 0 and sjtop.json("report", job)["jobs"][0]["submission"]["script"], "its script")


@pytest.mark.slow(50)
def test_a_recording_counts_everywhere(cluster, sjtop, screen, agreed, load):
    job = submit(sjtop, f"sjtop record\n{load} --busy 1 --mem 40 --until stop", "-c4", "-Jrecorded", config=CONFIG)
    wait_slices(sjtop, job)

    def covers_the_run():
        """A recording stands for the run once it has 80% of it, and cancelling takes some seconds more."""
        (task,) = sjtop.json("report", job)["jobs"]
        return task["recording"] and task["recording"]["covered_s"] >= 0.8 * (task["elapsed_s"] + 6)

    wait_until(covers_the_run, "the recording to cover the run", 240, 2)
    cluster.run(["scancel", job])
    cluster.wait_accounted(job)
    wait_archived(sjtop, job)
    (task,) = agreed(job)["jobs"]
    assert task["cpu_pct"] == pytest.approx(task["recording"]["cpu_pct"], abs=0.2) and "unreliable" not in codes(task)
    totals = lambda text: re.findall(r"(?:Core|GiB)-hours.*?(\S+%)\] (.*)", text)  # noqa: E731
    wanted = totals(sjtop("report", "--since", "7d").stdout)
    s = screen("--verbose", size=SIZE)
    s.keys("Tab")
    wait_until(lambda: wanted and totals(s.text()) == wanted, lambda: f"{wanted} in\n{s}")


@pytest.mark.slow(25)
def test_a_recording_of_part_of_a_cancelled_run_counts_everywhere(cluster, sjtop, agreed, load):
    script = f"{load} --seconds 10\nsjtop record\n{load} --busy 1 --mem 40 --until stop"
    job = submit(sjtop, script, "-c4", "-Jpartly", config=CONFIG)
    wait_slices(sjtop, job, 4)
    cluster.run(["scancel", job])
    cluster.wait_accounted(job)
    wait_archived(sjtop, job)
    (task,) = agreed(job)["jobs"]
    recorded = task["recording"]
    assert recorded["cpu_pct"] > 0 and recorded["covered_s"] < 0.8 * task["elapsed_s"]
    assert task["cpu_pct"] >= recorded["cpu_pct"] * (recorded["covered_s"] - 1) / task["elapsed_s"] - 0.1


@pytest.mark.slow(25)
def test_the_probe_beats_sstat_on_short_lived_children(cluster, sjtop, screen):
    job = cluster.sbatch("while :; do head -c 2M /dev/zero | sha1sum >/dev/null; done", "-Jchildren")
    cluster.wait_state(job, "RUNNING")
    listed = lambda: of_job(sjtop.json("list", config=CONFIG)["jobs"], job)[0]  # noqa: E731
    wait_until(lambda: listed()["elapsed_s"] > 8 and listed()["cpu_pct"] is not None, "sstat's figure")
    by_sstat = listed()["cpu_pct"]
    live = sjtop.json("live", job, "--for", "8s")
    assert live["cpu_pct"] > by_sstat
    said = [float(pct) for item in live["findings"] for pct in re.findall(r"busy (\d+)%", item["message"])]
    assert all(pct > by_sstat + 1 for pct in said), live["findings"]


@pytest.mark.slow(25)
@pytest.mark.parametrize("kind", ["retry", "chain", "pipeline"])
def test_a_piece_of_work_is_the_same_everywhere(cluster, sjtop, workdir, kind):
    first = run_script(cluster, kind, "test -e mended")
    (workdir / "mended").touch()
    after = [] if kind == "retry" else [f"--dependency=afterany:{first}"]
    second = run_script(cluster, "report" if kind == "pipeline" else kind, "test -e mended", options=after)
    (job,) = commands_agree(sjtop, first, Mailbox(workdir))["jobs"]
    taken_over = None if kind == "pipeline" else second
    assert job["work"] == {"kind": kind, "id": first, "position": 1, "count": 2, "superseded_by": taken_over}
    assert [item["severity"] for item in job["findings"] if item["code"] == "failed"] == ["info" if taken_over else "critical"]


@pytest.mark.slow(25)
def test_a_rule_that_may_be_retried_is_the_same_everywhere(cluster, sjtop, screen, workdir):
    (workdir / "snakejob.map.1.sh").write_text("#!/bin/sh\ncat absent\n")
    (workdir / "rna.sh").write_text(
        "#!/bin/sh\nsnakemake() { sbatch --parsable --mem=50M snakejob.map.1.sh >new; }\n"
        "snakemake --cluster sbatch\nmv new rule\nsleep infinity\n"
    )
    cluster.run(["sbatch", "--mem=50M", "rna.sh"])
    wait_until((workdir / "rule").exists, "the rule to be submitted")
    rule = (workdir / "rule").read_text().strip()
    cluster.wait_accounted(rule)
    (job,) = commands_agree(sjtop, rule, Mailbox(workdir))["jobs"]
    assert [item["severity"] for item in job["findings"] if item["code"] == "failed"] == ["warning"]
    wait_report(screen(rule, "--verbose", size=SIZE), job)


@pytest.mark.parametrize(
    "command, code, quoted",
    [("cat absent", "file-missing", True), ("cat -n absent", "file-missing", False), ("absent_tool\nsort -r /etc/passwd >sorted", None, False)],
)
def test_a_wrapped_command_is_judged_alike_before_and_after_the_archive_has_it(cluster, sjtop, command, code, quoted):
    job = cluster.run(["sbatch", "--parsable", "--mem=50M", "--wrap", command]).strip()
    cluster.wait_accounted(job)
    (before,) = sjtop.json("report", job)["jobs"]
    assert (f"| {command}" in sjtop("report", job, "-v").stdout) == quoted
    assert sjtop("report", job, "--save", "saved").status == 0
    assert sjtop.json("report", "--from", "saved")["jobs"][0]["cause"] == before["cause"]
    sjtop.json("list", "--since", "1h")
    (after,) = sjtop.json("report", job)["jobs"]
    assert {key: before[key] for key in FIGURES} == {key: after[key] for key in FIGURES}
    assert (after["cause"] or {}).get("code") == code


def test_a_typo_in_the_ignored_codes_is_named_and_stops_nothing(cluster, sjtop):
    result = sjtop("list", config="[findings]\nignore = time-low, cpu_low\n")
    assert result.status == 0 and '"cpu_low"' in result.stderr and "cpu-low?" in result.stderr
