"""`sjtop stacks` on real jobs: it finds the odd rank, and never leaves a process stopped."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT, is_alive, wait_until
from harness.live import MPIRUN, start, wait_clean
from harness.system import execute

YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
needs_ptrace = pytest.mark.skipif(
    os.geteuid() != 0 and YAMA.exists() and YAMA.read_text() != "0\n", reason="Yama forbids attaching"
)
PATIENT = "[live]\nattach_timeout = 60s"
# Rank 2 reads from a pipe that nobody writes to.
ODD_READER = """mkfifo input
srun -n4 sh -c '[ $SLURM_PROCID != 2 ] || exec cat <>input; exec sleep 300' &
touch ready; wait"""
# Stands in for a debugger that dies between the SIGSTOP of its attach and its detach.
STUCK_DEBUGGER = '#!/bin/sh\nfor pid; do :; done\nkill -STOP "$pid"\necho $$ >{0}/debugger\nexec sleep 300\n'


def only_tools(cluster, directory, *tools):
    """An environment whose PATH has Slurm and those debuggers, and no other."""
    (directory / "tools").mkdir()
    for name in "srun", "sbcast", "scontrol", "squeue", "sstat", "sacct", "sleep", *tools:
        path = shutil.which(name, path=cluster.env["PATH"]) or pytest.skip(f"needs {name}")
        (directory / "tools" / name).symlink_to(path)
    return {"PATH": directory / "tools"}


def settled(sjtop, job, condition, *args, **options):
    looks = []

    def look():
        looks.append(sjtop.json("stacks", job, *args, timeout=300, **options))
        return condition(looks[-1]) and looks[-1]

    return wait_until(look, lambda: f"the job to be stuck: {looks[-1]}")


def counts(report):
    return [group["count"] for group in report["groups"]]


def state_of(pid):
    return re.search(r"^State:\s+(\w)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


@needs_ptrace
@pytest.mark.skipif(not shutil.which("mpicc"), reason="needs Open MPI")
def test_an_mpi_deadlock(cluster, sjtop, workdir, scratch):
    tool = "eu-stack"  # gdb would stop Open MPI's thread in epoll_wait too
    env = only_tools(cluster, scratch, tool)
    execute(["mpicc", "-O1", "-o", workdir / "ring", ROOT / "tests/workload/ring.c"])
    script = f"touch ready; {MPIRUN} --mca mpi_yield_when_idle 1 -n 3 ./ring 0 stick"
    job = start(cluster, script, "-N1", "-n3")
    wait_until(lambda: "rate" in cluster.output(job), lambda: f"the deadlock:\n{cluster.output(job)}")
    report = settled(sjtop, job, lambda report: counts(report) == [1, 2], "--yes", env=env, config=PATIENT)
    odd, rest = report["groups"]
    assert (odd["ranks"], odd["state"], odd["frames"], odd["method"]) == ([2], "S", ["pause", "main"], tool)
    assert (rest["ranks"], rest["frames"], report["notes"]) == ([0, 1], ["MPI_Barrier", "main"], [])
    assert report["summary"] == f"rank 2 on {odd['nodes'][0]} in pause(); 2 ranks in MPI_Barrier"
    assert not {state_of(pid) for pid in odd["pids"] + rest["pids"]} & set("Tt")


@needs_ptrace
def test_python_is_shown_by_its_own_lines(cluster, sjtop, workdir, scratch):
    env = only_tools(cluster, scratch, "py-spy")
    (workdir / "train.py").write_text("import time\ndef load():\n    open('ready', 'w'); time.sleep(300)\nload()\n")
    job = start(cluster, f"{sys.executable} train.py")
    [group] = sjtop.json("stacks", job, "--yes", env=env, config=PATIENT)["groups"]
    assert (group["frames"], group["method"]) == (["load (train.py:3)", "<module> (train.py:4)"], "py-spy")


@needs_ptrace
def test_without_consent_or_a_debugger_it_groups_by_proc(cluster, sjtop, workdir, scratch):
    job = start(cluster, ODD_READER, "-N2", "--ntasks-per-node=2")
    env = only_tools(cluster, scratch)
    report = settled(sjtop, job, lambda report: counts(report) == [1, 3] and report["groups"][0]["file"], env=env)
    odd, rest = report["groups"]
    assert (report["schema"], report["id"], report["silent_nodes"]) == (1, job, [])
    assert (odd["ranks"], odd["nodes"], odd["method"], odd["file"]) == ([2], ["n2"], "proc", f"{workdir}/input")
    assert (rest["ranks"], rest["nodes"], rest["frames"]) == ([0, 1, 3], ["n1", "n2"], [])
    text = sjtop("stacks", job, env=env)
    assert f"rank 2 on n2 in read() of {workdir}/input" in text.stdout and "ranks     0-1,3" in text.stdout
    assert "No debugger was attached" in text.stdout and "--yes" in text.stderr
    [note] = sjtop.json("stacks", job, "--yes", env=env)["notes"]
    assert "no py-spy, eu-stack or gdb on your PATH. So 4 processes" in note
    (scratch / "tools/gdb").write_text("#!/bin/sh\necho 'ptrace: Operation not permitted.' >&2\n")
    (scratch / "tools/gdb").chmod(0o755)
    report = sjtop.json("stacks", job, "--yes", env=env)
    assert "forbids attaching" in report["notes"][0] and counts(report) == [1, 3]


@pytest.fixture(scope="module")
def sleeper(tmp_path_factory):
    program = tmp_path_factory.mktemp("sleeper") / "sleeper"
    execute(["cc", "-pthread", "-o", program, ROOT / "tests/workload/sleeper.c"])
    return program


@needs_ptrace
@pytest.mark.parametrize("tool", ["eu-stack", "gdb"])
def test_a_call_that_a_pause_would_fail_gets_no_debugger(cluster, sjtop, workdir, scratch, sleeper, tool):
    fragile = {"epoll": "epoll", "semop": "sem", "sigtimedwait": "sigtimedwait", "timed-recv": "recv", "write": "write"}
    calls = [*fragile, "recv", "epoll-thread"]
    for call in calls:
        shutil.copy(sleeper, workdir / call)
    job = start(cluster, f"for call in {' '.join(calls)}; do ./$call & done; touch ready; wait")
    env = only_tools(cluster, scratch, tool)
    settled(sjtop, job, lambda report: sum(counts(report)) == len(calls) and cluster.output(job).count("asleep") == len(calls), env=env)
    report = sjtop.json("stacks", job, "--yes", env=env, config=PATIENT, timeout=300)
    assert "woken" not in cluster.output(job)
    groups = {group["program"]: group for group in report["groups"]}
    attached = {name for name, group in groups.items() if group["method"] == tool}
    assert attached == ({"recv", "epoll-thread"} if tool == "eu-stack" else {"recv"})
    assert groups["recv"]["frames"][-2:] == ["wait_in", "main"]
    for name, call in fragile.items():
        assert groups[name]["method"] == "proc" and call in groups[name]["system_call"]
    [note] = report["notes"]
    assert "could make a waiting system call fail" in note


def test_py_spy_is_tried_again_before_anything_pauses(cluster, sjtop, workdir, scratch):
    env = only_tools(cluster, scratch)
    scripts = {
        "py-spy": f"echo >>{workdir}/tries; {{ read a; read b; read c; }} <{workdir}/tries && echo '    load (a.py:3)'",
        "eu-stack": f"echo >{workdir}/paused",
    }
    for name, script in scripts.items():
        (scratch / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
        (scratch / "tools" / name).chmod(0o755)
    job = start(cluster, f"""{sys.executable} -c 'import time; open("ready", "w"); time.sleep(300)'""")
    [group] = sjtop.json("stacks", job, "--yes", env=env, config=PATIENT)["groups"]
    assert (group["method"], group["frames"]) == ("py-spy", ["load (a.py:3)"]) and not (workdir / "paused").exists()


def test_a_py_spy_that_is_cut_short_sends_the_job_no_signal(cluster, sjtop, workdir, scratch):
    env = only_tools(cluster, scratch)
    (scratch / "tools/py-spy").write_text("#!/bin/sh\nexec sleep 300\n")
    (scratch / "tools/py-spy").chmod(0o755)
    (workdir / "a.py").write_text(
        "import signal, time\nsignal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])\n"
        "open('ready', 'w'); time.sleep(300)\n"
    )
    job = start(cluster, f"{sys.executable} a.py")
    report = sjtop.json("stacks", job, "--yes", env=env, config="[live]\nattach_timeout = 1s")
    assert "ran out of time" in report["notes"][0]
    assert re.search(r"^ShdPnd:\s+0+$", Path(f"/proc/{report['groups'][0]['pids'][0]}/status").read_text(), re.M)


@needs_ptrace
@pytest.mark.parametrize("own_file", [True, False])
def test_names_never_come_from_the_hosts_file(cluster, sjtop, workdir, scratch, own_file):
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    for directory, name in ("host", "on_the_host"), ("image", "in_the_image"):
        (workdir / directory).mkdir()
        execute(["cc", "-pthread", f"-Dwait_in={name}", "-o", workdir / directory / "recv", ROOT / "tests/workload/sleeper.c"])
    mount = "mount --bind image host;" if own_file else ""
    job = start(cluster, f"touch ready; exec unshare --mount sh -c '{mount} exec host/recv'")
    wait_until(lambda: "asleep" in cluster.output(job), "the program")
    report = sjtop.json("stacks", job, "--yes", env=only_tools(cluster, scratch, "eu-stack"), config=PATIENT)
    [group] = report["groups"]
    if own_file:
        assert group["frames"] == [] and "container" in report["notes"][0]
    else:
        assert "on_the_host" in group["frames"]


def stuck_debugger(cluster, scratch, workdir, *options):
    env = only_tools(cluster, scratch)
    (scratch / "tools/eu-stack").write_text(STUCK_DEBUGGER.format(workdir))
    (scratch / "tools/eu-stack").chmod(0o755)
    job = start(cluster, "echo $$ >pid; touch ready; exec sleep 300", *options)
    return job, int((workdir / "pid").read_text()), env


@pytest.mark.parametrize("end", ["sjtop", "probe", "debugger", "step"])
def test_no_process_stays_stopped_whatever_is_killed(cluster, sjtop, scratch, workdir, end):
    job, pid, env = stuck_debugger(cluster, scratch, workdir)
    look = sjtop.popen("stacks", job, "--yes", env=env, config="[live]\nattach_timeout = 10m")
    debugger = int(wait_until(lambda: (workdir / "debugger").exists() and (workdir / "debugger").read_text(), "it"))
    wait_until(lambda: state_of(pid) == "T", "the pause")
    guard = int(Path(f"/proc/{debugger}/stat").read_text().split()[3])
    probe = int(Path(f"/proc/{guard}/stat").read_text().split()[3])
    if end == "step":
        cluster.run(["scancel", "--signal=TERM", f"{job}.0"])
    else:
        os.kill({"sjtop": look.pid, "probe": probe, "debugger": debugger}[end], signal.SIGKILL)
    wait_until(lambda: state_of(pid) == "S" and not is_alive(debugger), "the process to run on")
    wait_clean(cluster, job)


def test_the_deadline_the_memory_and_the_sites_lock(cluster, sjtop, scratch, workdir):
    job, pid, env = stuck_debugger(cluster, scratch, workdir)
    report = sjtop.json("stacks", job, "--yes", env=env, config="[live]\nattach_timeout = 1s")
    assert "ran out of time" in report["notes"][0] and report["groups"][0]["pids"] == [pid]
    assert state_of(pid) != "T"
    wait_clean(cluster, job)
    (workdir / "debugger").unlink(missing_ok=True)

    for directory in "bin", "etc":
        (scratch / "site" / directory).mkdir(parents=True)
    for name in "sjtop", "sjtop-probe":
        shutil.copy(BUILD / name, scratch / "site/bin")
    (scratch / "site/etc/sjtop.conf").write_text("[site]\nattach = no\n")
    report = sjtop.json("stacks", job, "--yes", env=env, program=scratch / "site/bin/sjtop")
    assert "switched debuggers off" in report["notes"][0]

    (scratch / "tools/eu-stack").rename(scratch / "tools/gdb")
    small = start(cluster, "touch ready; exec sleep 300", "--mem=120M")
    assert "too little memory" in sjtop.json("stacks", small, "--yes", env=env)["notes"][0]
    assert not (workdir / "debugger").exists()


def test_the_key_asks_first(cluster, screen, scratch, workdir):
    job, pid, env = stuck_debugger(cluster, scratch, workdir)
    s = screen(job, env=env, config="[live]\nattach_timeout = 10m")
    s.wait_for(r"\[Live\]")
    s.keys("W")
    s.wait_for(f"Attach a debugger to job {job}")
    s.keys("n")
    s.wait_for(r"sleep on n\d ")
    s.wait_for("No debugger was attached")
    assert not (workdir / "debugger").exists()
    s.keys("W")
    s.wait_for("Attach a debugger")
    s.keys("y")
    wait_until(lambda: state_of(pid) == "T", "the pause")
    s.keys("Escape")
    s.wait_for(r"\[Live\]")
    wait_until(lambda: state_of(pid) == "S", "the process to run on")


def test_refusals(cluster, sjtop, other_user):
    held = cluster.sbatch("true", "--hold")
    theirs = start(cluster, "touch ready; exec sleep 300", user=other_user)
    for args, status, words in ([held], 1, "not running yet"), ([theirs, "--yes"], 1, "someone else's"), ([], 2, "JOB"):
        result = sjtop("stacks", *args)
        assert result.status == status and words in result.stderr, result
