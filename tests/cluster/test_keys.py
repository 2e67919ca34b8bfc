"""A key has one meaning and can be changed; every table takes the same keys; the user's own actions run by argv."""

import json
import re

import pytest

from harness import ROOT, wait_until
from test_screens import JOBS, NO_SLURM

QUICK = "[refresh]\njobs = 1s\n"
HOSTILE = "a b; touch harm $(touch harm) 'x"


def column(screen, pattern):
    return re.findall(pattern, screen.text(), re.M)


def selected(screen):
    """The line that is highlighted."""
    return next((line for line in screen.lines(colours=True)[2:-1] if re.search(r"\x1b\[(7|48;5;116)m", line)), "")


def test_no_key_has_two_meanings():
    rows = re.findall(r'^    X\(\w+, +"([\w-]+)", +"(.*?)", +[A-Z]', (ROOT / "src/util/actions.h").read_text(), re.M)
    keys = [key for _, names in rows for key in names.split()]
    assert len(rows) > 50 and len(set(keys)) == len(keys) and len(dict(rows)) == len(rows)


@pytest.mark.parametrize(
    "job, way, title, row, all_rows, last",
    [
        ("array", ["Enter", "F5"], "JOB", r"^\W*3_(\d) +parse", "123456", "3_6"),
        ("sweep", ["Enter"], "TASK", r"^\W*(\d) +\S+ +RUNNING", "1234", "1e30"),
        ("out-of-memory", ["1"], "STEP", r"^\W*(batch|0) +(?:batch|load)", "0batch", "batch"),
    ],
)
def test_a_table_sorts_searches_filters_tags_and_takes_the_mouse(screen, job, way, title, row, all_rows, last):
    s = screen("--from", JOBS / f"{job}.sjtop", env=NO_SLURM, size=(100, 30))
    s.wait_for("F10 Quit")
    s.keys(*way)
    wait_until(lambda: "".join(sorted(column(s, row))) == all_rows, s.text)
    s.click_on(rf"\b{title}\b")
    wait_until(lambda: column(s, row) in (sorted(column(s, row)), sorted(column(s, row))[::-1]), s.text)
    s.keys("Home", "Space")
    s.wait_for(r"1 tagged(.|\n)*^\*")
    order = column(s, row)
    s.keys("T", "I")
    wait_until(lambda: column(s, row) == order[::-1] and "tagged" not in s.text(), s.text)
    s.type(f"/{last}\r")
    wait_until(lambda: last in selected(s), s.text)
    s.type(f"\\{last}\r")
    wait_until(lambda: len(column(s, row)) == 1, s.text)
    s.keys("Escape")
    wait_until(lambda: column(s, row) == order[::-1], s.text)


def test_a_page_is_searched_and_the_menu_finds_an_action(screen):
    s = screen("--from", JOBS / "failed.sjtop", env=NO_SLURM, size=(80, 12))
    s.wait_for("Activate")
    s.keys("5")
    s.wait_for(r"\[Details\]")
    s.type("/stdout\r")
    wait_until(lambda: "slurm-6.out" in selected(s), s.text)
    s.type(":output")
    s.wait_for(r"^> log +o ")
    s.keys("Enter")
    s.wait_for(r"\[Output\]")
    s.type(":quit\r")
    s.wait_for("Pasted text is ignored")
    s.type(":quit")
    s.wait_for("^> quit")
    s.keys("Enter")
    assert s.wait_exit() == 0


def test_tagged_jobs_of_history_are_compared(cluster, screen):
    jobs = [cluster.sbatch("true", "-J", name) for name in ("kelp", "krill")]
    for job in jobs:
        cluster.wait_accounted(job)
    s = screen()
    s.keys("2")
    s.wait_for(r"(?s)\[History\].*krill.*kelp")
    s.type("\\k\r")
    s.keys("Space", "Space", "=")
    s.wait_for(rf"(?s)\[Compare\].*({jobs[0]} +{jobs[1]}|{jobs[1]} +{jobs[0]})")


def test_keys_are_rebound_everywhere_that_they_show(cluster, screen):
    job = cluster.sbatch("true", "--hold", "-J", "held")
    s = screen(config=QUICK + "[keys]\ncancel = ctrl-g, h\nquit = none\nnext_tab = F7")
    s.wait_for("(?s)held.*Ctrl-G Cancel")
    s.keys("x", "q", "F1")
    s.type("/cancel the\r")
    s.wait_for(r"Ctrl-G h +cancel the job(.|\n)*:hold +hold it")
    s.keys("Escape")
    s.wait_for(r"\[Jobs\]")
    s.keys("h")
    s.wait_for(f"Cancel job {job}")
    s.keys("n", "F7")
    s.wait_for(r"\[History\]")


@pytest.mark.parametrize(
    "config, words",
    [
        ("[keys]\ncancle = X", 'did you mean "cancel"'),
        ("[keys]\ncancel = Ctrl-C", "is no key"),
        ("[keys]\ncancel = X\nhold = X", "line 3: the key X is already given to cancel"),
        ("[action a]\nkey = Z", "has no command"),
        ("[action a]\ncommand = echo {nmae}", "{nmae} is no field"),
        ("[action a]\ncommand = echo {id} | wc", "not run by a shell"),
        ("[action a]\ncommand = sh -c 'echo {name}'", "must be a whole argument"),
        ("[action a]\ncommand = bash -lc {name}", "must be a whole argument"),
        ("[action a]\ncommand = {name} x", "must be a whole argument"),
        ("[action a]\ncommand = ssh {node} tail {stdout}", "as code"),
        ("[action a]\ncommand = perl -e {name}", "as code"),
        ("[action a]\ncommand = bash -e -c {name}", "as code"),
        ("[action a]\ncommand = env {script}", "as code"),
    ],
)
def test_a_wrong_key_or_action_is_named(sjtop, config, words):
    result = sjtop("report", "--from", JOBS / "failed.sjtop", config=config, env=NO_SLURM)
    assert result.status == 1 and words in result.stderr


def test_an_own_action_gets_whole_arguments_after_asking(cluster, screen, workdir):
    (workdir / "note").write_text("#!/usr/bin/env python3\nimport json, sys\njson.dump(sys.argv[1:], open('got', 'w'))\nprint('one\\ntwo')\n")
    (workdir / "note").chmod(0o755)
    job = cluster.sbatch("true", "--hold", "-J", HOSTILE)
    config = QUICK + "[action note]\nkey = Z\nhelp = write a note\ncommand = ./note --job={id} {name} 'and so'\n"
    config += "[action where]\nkey = V\ncommand = echo {node}\nconfirm = Off\n"
    s = screen(config=config)
    s.wait_listed("Waiting", job)
    s.keys("V")
    s.wait_for(f"Job {job} has no {{node}}")
    s.keys("Z")
    s.wait_for(rf"Run this command\?\n \./note --job={job} ")
    assert not (workdir / "got").exists()
    s.keys("y")
    s.wait_for(r"\[Output\].*\n one\n two")
    assert json.loads((workdir / "got").read_text()) == [f"--job={job}", HOSTILE, "and so"]
    assert not (workdir / "harm").exists()
    for options, shown in (([], True), (["--readonly"], False)):
        s = screen(*options, size=(80, 80))
        s.wait_listed("Waiting", job)
        s.keys("F1")
        assert bool(re.search("Z +write a note", s.wait_for("man sjtop").string)) == shown
    s.keys("Escape")
    s.wait_for(r"\[Jobs\]")
    s.keys("Z")
    s.wait_for("read-only")
