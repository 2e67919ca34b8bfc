"""What happened while the user was away, and finding a job by words."""

import getpass
import time

from harness import wait_until
from past_jobs import PastJob, add_past_jobs

HOUR = 3600


def test_a_failure_over_the_weekend_is_still_there_until_it_was_seen(new_cluster, screen, scratch):
    now = int(time.time())
    ended = [("seen-before", 80, "FAILED"), ("friday-failed", 60, "FAILED"), ("friday-done", 60, "COMPLETED"), ("today", 2, "COMPLETED")]
    add_past_jobs(new_cluster(), [PastJob(getpass.getuser(), "physics", now - hours * HOUR, 600, name, state=state) for name, hours, state in ended])
    looked = scratch / "state/sjtop/looked"
    looked.parent.mkdir(parents=True)
    looked.write_text(f"{now - 65 * HOUR}\n")
    env = {"XDG_STATE_HOME": scratch / "state"}
    s = screen(env=env)
    s.wait_for(r"in the last 2d17h: 2 done, 1 failed(.*\n)+.*friday-failed(.*\n)+.*today")
    assert "friday-done" not in s.text() and "seen-before" not in s.text()
    s.keys("q")
    wait_until(lambda: int(looked.read_text()) >= now, "the look to be noted")
    s = screen(env=env)
    s.wait_for(r"1 ended \(24h\)(.*\n)+.*today")
    assert "friday" not in s.text()


def test_a_failure_that_was_mended_is_no_news(new_cluster, screen, scratch, workdir):
    cluster = new_cluster()
    (workdir / "fit.sh").write_text("#!/bin/sh\nmkdir tried && exit 1\ntrue\n")
    for _ in range(2):
        cluster.wait_accounted(cluster.run(["sbatch", "--parsable", "fit.sh"]).strip())
    looked = scratch / "state/sjtop/looked"
    looked.parent.mkdir(parents=True)
    looked.write_text(f"{int(time.time()) - 65 * HOUR}\n")
    screen(env={"XDG_STATE_HOME": scratch / "state"}).wait_for(r"in the last 2d17h: 1 done(?!,)(.*\n)+.*done, on the second try")


def test_a_job_is_found_by_its_directory_arguments_comment_or_cause(cluster, sjtop, screen, workdir):
    (workdir / "estuary").mkdir()
    (workdir / "fit.sh").write_text('#!/bin/sh\n[ "$1" != kelp.csv ] || no-such-solver\n')

    def submit(*words, **options):
        return cluster.run(["sbatch", "--parsable", *words], **options).strip()

    failed, elsewhere = submit("fit.sh", "kelp.csv"), submit("../fit.sh", "crab.csv", cwd=workdir / "estuary")
    waiting = submit("--hold", "--comment=for the reviewers", "fit.sh", "eel.csv")
    for job in failed, elsewhere:
        cluster.wait_accounted(job)
    for words, job in {"KELP": failed, "estuary": elsewhere, "no-such-solver fit": failed}.items():
        for command in "list", "report":
            assert [each["id"] for each in sjtop.json(command, "--since", "1h", "--match", words)["jobs"]] == [job]
    assert sjtop("list", "--ids", "--match", "reviewers").stdout == f"{waiting}\n"
    wait_until(lambda: sjtop("list", "--ids", "--match", "eel.csv").stdout == f"{waiting}\n", "accounting to have its words")
    assert "No job matches" in sjtop("list", "--since", "1h", "--match", "kelp crab").stdout
    s = screen()
    s.keys("2", "C")
    s.wait_for("Words")
    s.keys("End", "Enter")
    s.wait_for("Words in its name")
    s.keys("crab", "Enter")
    wait_until(lambda: elsewhere in s.text() and failed not in s.text(), s.text)
