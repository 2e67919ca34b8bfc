"""sjtop is stopped, by Ctrl-Z or a signal: no deadline passes meanwhile, and the shell can still end it."""

import os
import signal
import time
from pathlib import Path

import pytest

from harness import descendants, is_alive, wait_until
from harness.wrappers import wrapped

CONFIG = "[slurm]\ntimeout = 3s\n"


def is_stopped(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"


def held_squeue(cluster, scratch):
    """Its answer waits for the file `go`."""
    return wrapped(cluster, scratch, "squeue", f"echo >>{scratch}/asked; until [ -e {scratch}/go ]; do sleep 0.05; done")


def outlast_the_timeout(pid):
    wait_until(lambda: is_stopped(pid), "sjtop to stop")
    stopped_at = time.monotonic()
    wait_until(lambda: time.monotonic() > stopped_at + 4, "the timeout to pass")


def shell_with_sjtop(screen, sjtop, words="", env=None):
    s = screen("--norc", "-i", program="bash", config=CONFIG, env={"PS1": "ready> ", **(env or {})})
    s.wait_for("ready>")
    s.type(f"{sjtop.path} {words}\r")
    return s, wait_until(lambda: descendants(s.pid), "sjtop to start")[0]


def test_a_query_outlives_ctrl_z(cluster, screen, sjtop, scratch):
    cluster.sbatch("true", "--hold", "-J", "veteran")
    s, pid = shell_with_sjtop(screen, sjtop, "--source cli", held_squeue(cluster, scratch))
    wait_until((scratch / "asked").exists, "the query")
    s.wait_for(r"\[Jobs\]")
    s.keys("C-z")
    outlast_the_timeout(pid)
    s.type("fg\r")
    s.wait_for(r"\[Jobs\]")
    (scratch / "go").touch()
    s.wait_for("veteran")
    assert (scratch / "asked").read_text() == "\n"
    s.keys("q")
    wait_until(lambda: not is_alive(pid), "sjtop to end")


def test_a_query_of_a_text_command_outlives_sigstop(cluster, sjtop, scratch):
    cluster.sbatch("true", "--hold", "-J", "veteran")
    process = sjtop.popen("list", "--source", "cli", config=CONFIG, env=held_squeue(cluster, scratch))
    wait_until((scratch / "asked").exists, "the query")
    process.send_signal(signal.SIGSTOP)
    outlast_the_timeout(process.pid)
    process.send_signal(signal.SIGCONT)
    (scratch / "go").touch()
    assert "veteran" in process.communicate(timeout=30)[0] and process.returncode == 0


@pytest.mark.parametrize("stop", ["Ctrl-Z", "Ctrl-Z and bg", "SIGSTOP", "&"])
def test_the_shell_ends_a_stopped_dashboard(cluster, screen, sjtop, stop):
    s, pid = shell_with_sjtop(screen, sjtop, "&" if stop == "&" else "")
    if stop != "&":
        s.wait_for(r"\[Jobs\]")
        os.kill(pid, signal.SIGSTOP) if stop == "SIGSTOP" else s.keys("C-z")
        s.wait_for("Stopped")
    if stop == "Ctrl-Z and bg":
        s.type("bg; echo sent $?\r")
        s.wait_for("sent 0")
    wait_until(lambda: is_stopped(pid), "sjtop to stop")
    s.type("jobs; kill %1\r")
    wait_until(lambda: not is_alive(pid), "sjtop to end")
    s.type("echo still $((1 + 1))\r")
    s.wait_for("still 2")
    assert "F10" not in s.text()
