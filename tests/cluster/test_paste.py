"""Pasted text goes into a text field or nowhere, whether or not the terminal marks it as a paste."""

import pytest

QUICK = "[refresh]\njobs = 1s\n"
TEXTS = ["example.py", "Query", "why", "a b c x y", "xy", "xyz", "hy\r", "S\r\ry", "squeue --me\r", "top\r", "Foo\r"]


def marked(s, text):
    """tmux puts the marks around it only if the program has asked for them."""
    s.tmux("set-buffer", "--", text)
    s.tmux("paste-buffer", "-p")


def unmarked(s, text):
    s.type(text)


def settle(s):
    """Waits until all that was sent has been handled, and returns to the list."""
    for _ in range(3):  # on a busy machine the first Escape arrives with the paste, and counts as part of it
        s.keys("Escape")
        s.wait_for("F10 Quit")
        s.keys("F1")
        s.wait_for("Everywhere")
        s.keys("Escape")
        s.wait_gone("Everywhere")
        if "[Jobs]" in s.wait_for(r"\[(Jobs|Live|Waiting|Output)\]")[0]:
            return
    pytest.fail(s.text())


@pytest.mark.parametrize("paste", [marked, unmarked])
def test_a_paste_changes_no_job_and_starts_nothing(cluster, screen, workdir, paste):
    editor = workdir / "editor"
    editor.write_text(f"#!/bin/sh\ntouch {workdir}/edited\n")
    editor.chmod(0o755)
    running = cluster.sbatch("sleep 600", "--requeue", "-J", "runner")
    waiting = cluster.sbatch("true", "--begin=now+1day", "-J", "waiter")
    cluster.wait_state(running, "RUNNING")
    s = screen(config=QUICK, size=(110, 60), env={"EDITOR": str(editor), "VISUAL": str(editor), "SHELL": str(editor)})
    s.wait_listed("Running", running)
    s.wait_listed("Waiting", waiting)
    for row in ("Home", "End"):
        for text in TEXTS:
            s.keys(row)
            paste(s, text)
            settle(s)
    assert (cluster.state(running), cluster.squeue(running, "RestartCnt")) == ("RUNNING", "0")
    assert (cluster.state(waiting), cluster.squeue(waiting, "Reason")) == ("PENDING", "BeginTime")
    assert not (workdir / "edited").exists() and not list(workdir.glob("*.sjtop*"))


def test_a_question_outlasts_a_paste_and_then_takes_its_answer(cluster, screen):
    job = cluster.sbatch("true", "--hold", "-J", "waiter")
    s = screen(config=QUICK)
    s.wait_listed("Waiting", job)
    s.keys("F9", "y")
    s.wait_for("(?s)Press it by itself.*Cancel job")
    marked(s, "y")
    s.wait_for("(?s)Pasted text is ignored.*Cancel job")
    s.type("yy")
    s.wait_for("(?s)Press it by itself.*Cancel job")
    assert cluster.state(job) == "PENDING"
    s.keys("y")
    cluster.wait_state(job, "CANCELLED")


def test_a_paste_that_a_slow_line_spreads_out_is_no_answer(cluster, screen):
    job = cluster.sbatch("true", "--hold", "-J", "waiter")
    s = screen(config=QUICK)
    s.wait_listed("Waiting", job)
    s.tmux("send-keys", "-l", "example.p", ";", "run-shell", "-d", "0.02", ";", "send-keys", "y")
    s.wait_for("(?s)Press it by itself.*Cancel job")
    assert cluster.state(job) == "PENDING"


def test_a_paste_fills_a_text_field_without_pressing_enter(cluster, screen):
    for name in ("año uno", "other"):
        cluster.sbatch("true", "--hold", "-J", name)
    s = screen(config=QUICK)
    s.wait_for("other")
    s.keys("F4")
    s.wait_for("Filter:")
    marked(s, "año\nuno\n")
    s.wait_for("Filter: año uno +Enter done")
    s.wait_gone("other")
    s.keys("Enter")
    s.wait_for("(?s)año uno.*F10 Quit")


def test_the_terminal_stops_marking_pastes_when_sjtop_ends(cluster, screen):
    s = screen()
    s.wait_for("F10 Quit")
    s.keys("q")
    s.wait_exit()
    marked(s, "afterwards")
    assert s.wait_for(".*afterwards.*")[0] == "afterwards"
