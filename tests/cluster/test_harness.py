"""The cluster script and the harness keep the promises that other tests rely on."""

import os
import re
import signal

import pytest

from harness import CGROUPS, ROOT, descendants, is_alive, wait_until
from harness.system import execute

DAEMONS = ("munge", "mariadb", "slurmdbd", "slurmctld", "slurmd-n1", "slurmd-n2")


def listening_addresses(pids):
    lines = execute(["ss", "-Hltunp"]).stdout.splitlines()
    ours = [line for line in lines if set(map(int, re.findall(r"pid=(\d+)", line))) & set(pids)]
    return [line.split()[4].rsplit(":", 1)[0] for line in ours]


def written_pid(path):
    return int(wait_until(lambda: path.exists() and path.read_text(), f"a pid in {path}"))


@pytest.mark.vm
def test_daemons_and_srun_listen_on_loopback_only(cluster, workdir):
    cluster.sbatch("srun sh -c 'echo >started; sleep 600' & echo $! >srun; wait")
    wait_until((workdir / "started").exists)
    assert listening_addresses([cluster.pid(name) for name in DAEMONS]) == ["127.0.0.1"] * 4
    assert set(listening_addresses([written_pid(workdir / "srun")])) == {"127.0.0.1"}


def test_workload_uses_what_it_is_told_to(cluster, load):
    job = cluster.sbatch(f"srun {load} --busy 2 --cpu 1 --mem 50; srun {load} --mem 50 --seconds 3")
    rows = {row["JobID"]: row for row in cluster.wait_accounted(job, "TotalCPU", "MaxRSS")}
    assert rows[job]["State"] == "COMPLETED"
    assert rows[f"{job}.0"]["TotalCPU"].startswith("00:01.")
    assert 50 <= int(rows[f"{job}.1"]["MaxRSS"]) / 2**20 < 60


def test_the_wait_for_accounting_outlasts_the_stubs_of_short_tasks(cluster):
    array = cluster.sbatch("true", "--array=1-3", "-J", "brief")
    rows = cluster.wait_accounted(array, "JobName")
    assert sorted(row["JobID"] for row in rows if row["JobName"] == "brief") == [f"{array}_{n}" for n in (1, 2, 3)]


def test_second_user_runs_jobs_and_has_own_rpc_count(cluster, other_user):
    job = cluster.sbatch("id -un", user=other_user)
    cluster.wait_state(job, "COMPLETED")
    assert cluster.output(job) == f"{other_user.name}\n"
    before = cluster.rpc_count(other_user)
    cluster.run(["scontrol", "ping"], user=other_user)
    cluster.run(["scontrol", "ping"])
    assert cluster.rpc_count(other_user) == before + 1
    assert cluster.rpc_counts()["REQUEST_PING"] >= 2


def test_jobs_and_accounting_survive_restarts(new_cluster):
    private = new_cluster()
    job = private.sbatch("true", "--hold")
    for daemon in ("slurmctld", "slurmdbd", "slurmd-n1", "mariadb", "munge"):
        pid = private.pid(daemon)
        private.stop(daemon)
        assert not is_alive(pid)
    private.heal()
    private.run(["scontrol", "release", job])
    assert private.wait_accounted(job)[0]["State"] == "COMPLETED"


@pytest.mark.skipif(CGROUPS, reason="a cluster that is killed leaves its cgroups behind")
def test_down_leaves_no_process_even_when_the_controller_is_frozen(new_cluster, workdir):
    private = new_cluster("KillWait=7\nPartitionName=debug Nodes=n1", accounting=False)
    assert re.search(r"KillWait\s+= 7 sec", private.run(["scontrol", "show", "config"]))
    assert private.run(["sinfo", "-h", "-p", "debug", "-o", "%N"]) == "n1\n"
    private.sbatch("echo $PPID >stepd; srun env -i /bin/sh -c 'echo $$ >task; exec sleep 600'")
    task, stepd = written_pid(workdir / "task"), written_pid(workdir / "stepd")
    daemons = [private.pid(name) for name in ("munge", "slurmctld", "slurmd-n1", "slurmd-n2")]
    pids = [task, stepd, *descendants(stepd), *daemons]
    private.freeze("slurmctld")
    private.down()
    assert [pid for pid in pids if is_alive(pid)] == []


def test_failed_start_says_why_and_cleans_up(workdir):
    argv = [ROOT / "scripts" / "cluster", "up", workdir / "c", "--no-accounting"]
    done = execute(argv, check=False, env={**os.environ, "SJTOP_CLUSTER_CONF": "NoSuchKey=1"})
    assert done.returncode == 1
    assert "NoSuchKey" in done.stderr
    assert not is_alive(written_pid(workdir / "c" / "munge.pid"))


def test_screen_passes_keys_and_size_and_reads_the_status(screen):
    script = 'echo ready; read -r line; echo "got $line at $(stty size)"; exit 3'
    shell = screen("-c", script, program="sh", size=(60, 10))
    shell.wait_for("^ready$")
    shell.type("Enter; ñ")
    shell.keys("Enter")
    shell.wait_for("^got Enter; ñ at 10 60$")
    assert shell.wait_exit() == 3
    assert shell.terminal_faults() == []
    with pytest.raises(AssertionError, match="exited with 3"):
        shell.wait_for("never")


def test_screen_sees_the_mouse_a_resize_and_a_spoilt_terminal(screen):
    script = """
import curses
window = curses.initscr()
window.keypad(True)
curses.cbreak()
curses.curs_set(0)
curses.mousemask(curses.ALL_MOUSE_EVENTS)
window.addstr(5, 7, "target")
while True:
    key = window.getch()
    event = curses.getmouse()[1:3] if key == curses.KEY_MOUSE else window.getmaxyx()
    window.addstr(0, 0, f"{event}   ")
"""
    program = screen("-c", script, program="/usr/bin/python3")
    program.click_on("target")
    program.wait_for(r"^\(7, 5\)")
    program.wheel("up", 3, 4)
    program.wait_for(r"^\(3, 4\)")
    program.resize(100, 30)
    program.wait_for(r"^\(30, 100\)")
    program.signal(signal.SIGKILL)
    assert program.wait_exit() == 128 + signal.SIGKILL
    assert len(program.terminal_faults()) == 5


@pytest.mark.parametrize(
    "fault, report",
    [("return ((char *)malloc(1))[n];", "heap-buffer-overflow"), ("return 2147483647 + n;", "overflow")],
)
def test_sanitizer_reports_are_caught_inside_tmux(sjtop, screen, workdir, fault, report):
    source = f"#include <stdlib.h>\nint main(int n, char **argv) {{ {fault} }}"
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    execute(["cc", *flags, "-xc", "-", "-o", workdir / "faulty"], input=source)
    faulty = screen(program=workdir / "faulty")
    faulty.wait_exit()
    sjtop.note_output(faulty.close())
    assert report in sjtop.take_sanitizer_reports()
