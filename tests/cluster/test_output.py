"""The Output and Script tabs, from another directory than the job's."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import descendants, wait_until

QUICK = "[refresh]\njobs = 1s\n"


@pytest.fixture
def tab(screen):
    def open_tab(job, title="Output", size=(100, 24), more=(), **options):
        s = screen(job, *more, config=QUICK, cwd="/", size=size, **options)
        s.wait_for(title)
        s.click_on(title)
        s.wait_for(rf"\[{title}\]")
        return s

    return open_tab


def job_writing_to(cluster, name):
    """A job that waits, so that the test itself can play the writer of its log."""
    return cluster.sbatch("true", "--hold", "-o", name)


def forgetful(new_cluster, conf=""):
    return new_cluster("MinJobAge=2\n" + conf)


def wait_forgotten(cluster, job):
    cluster.wait_accounted(job)
    wait_until(lambda: not cluster.squeue(job, "State"), "the controller to forget the job", timeout=150)


@pytest.mark.parametrize("pattern", ["logs/%x.%u.%A_%3a.%j.%J.out", "%N-%n-%s-%2t-%%-%j", "plain\\%j.log", None])
@pytest.mark.parametrize("source", ["libslurm", "cli"])
def test_the_log_of_an_array_task_is_found(cluster, tab, workdir, pattern, source):
    (workdir / "logs").mkdir()
    options = ["-o", pattern, "--open-mode=append"] if pattern else []
    array = cluster.sbatch("echo task-$SLURM_ARRAY_TASK_ID-speaks", "--array=4-5", "-J", "fit", *options)
    cluster.wait_state(array, "COMPLETED")
    for task in (4, 5):
        tab(f"{array}_{task}", more=("--source", source)).wait_for(f"task-{task}-speaks")


def test_stdout_and_stderr_are_followed(cluster, tab, workdir, load):
    script = f"echo first; echo oops >&2; {load} --until go; echo second; sleep 600"
    s = tab(cluster.sbatch(script, "-o", "%j.out", "-e", "%j.err"))
    s.wait_for("^first")
    (workdir / "go").touch()
    s.wait_for("^second")
    assert "oops" not in s.text()
    s.keys("E")
    s.wait_for(r"stderr .*\.err.*\n^oops")


def test_a_file_that_comes_late_is_truncated_and_is_replaced(cluster, tab, workdir):
    log = workdir / "late.log"
    s = tab(job_writing_to(cluster, log))
    s.wait_for("does not exist yet")
    log.write_text("".join(f"line {number}\n" for number in range(500)))
    s.wait_for("^line 499")
    s.keys("PPage")
    s.wait_gone("line 499")
    log.write_text("anew\n")
    s.wait_for("^anew")
    (workdir / "next").write_text("once\n")
    (workdir / "next").rename(log)
    s.wait_for("^once")


def test_progress_bars_colours_and_other_codes(cluster, tab, workdir):
    bar = "".join(f"\rtraining {percent}%" for percent in range(101))
    (workdir / "fancy.log").write_bytes(f"top\n{bar}\n\033[31mred\033[0m\033[2J\033]2;owned\a plain\n".encode() + b"\xff\0end")
    s = tab(job_writing_to(cluster, "fancy.log"))
    s.wait_for(r"^top\ntraining 100%\nred plain\n\?end")
    assert re.search(r"\x1b\[31mred\x1b\[", s.text(colours=True))
    assert "owned" not in s.tmux("display-message", "-p", "#{pane_title}")


def test_scrolling_search_and_wrapping(cluster, tab, workdir):
    lines = [f"row {number}" for number in range(3000)]
    lines[700] += " Needle one"
    lines[2100] += " " + "x" * 120 + " needle two"
    (workdir / "long.log").write_text("\n".join(lines) + "\n")
    s = tab(job_writing_to(cluster, "long.log"))
    s.wait_for("^row 2999")
    s.keys("g")
    s.wait_for("^row 0$")
    for page in range(1, 20):
        s.keys("NPage")
        s.wait_for(rf"long.log.*\n^row {page * 20}$")
    s.type("/needle\r")
    s.wait_for("Needle one")
    s.keys("n")
    s.wait_for("x needle two")
    s.keys("l")
    s.wait_gone("needle two")
    s.keys("Right", "Right", "Right")
    s.wait_for("x needle two")
    s.keys("l", "N")
    s.wait_for("Needle one")
    s.type("/absent\r")
    s.wait_for('"absent" is not in the log')
    s.keys("G")
    s.wait_for(r"(?s)following.*row 2999")


def test_the_pager_gets_the_file_as_one_word(cluster, tab, workdir):
    (workdir / "a b;touch x").write_text("paged\n")
    s = tab(job_writing_to(cluster, "a b;touch x"), env={"PAGER": "tail -v -f"})
    s.wait_for("^paged")
    s.keys("p")
    s.wait_for(r"==> .*/a b;touch x <==\npaged")
    s.keys("C-c")
    s.wait_for(r"\[Output\]")


def test_a_five_gigabyte_log_opens_in_flat_memory(cluster, tab, workdir):
    with open(workdir / "huge.log", "wb") as log:
        log.write(b"the beginning\n")
        log.seek(5 << 30)
        log.write(b"\nthe end\n")
    s = tab(job_writing_to(cluster, "huge.log"))
    s.wait_for(r"(?s)5 GiB.*the end")
    s.keys("g")
    s.wait_for("the beginning")
    peak_kib = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{s.pid}/status").read_text())[1])
    assert peak_kib < 200 << 10


def test_a_fifo_is_left_alone(cluster, tab, workdir):
    os.mkfifo(workdir / "pipe")
    s = tab(job_writing_to(cluster, "pipe"))
    s.wait_for("not a regular file")
    s.keys("q")
    assert s.wait_exit() == 0


def test_a_hung_filesystem_does_not_freeze_the_keys(cluster, tab, workdir):
    """The stand-in for a dead file server is a reader stopped in the middle of a long search."""
    with open(workdir / "stuck.log", "wb") as log:
        log.write(b"before\n")
        log.truncate(1 << 40)
    s = tab(job_writing_to(cluster, "stuck.log"))
    s.wait_for("1 TiB")
    s.type("/absent\r")
    s.wait_for("searching")

    def reader():
        """Other children come and go."""
        forks = [pid for pid in descendants(s.pid) if is_fork(pid)]
        return len(forks) == 1 and forks

    def is_fork(pid):
        try:
            return os.readlink(f"/proc/{pid}/exe") == os.readlink(f"/proc/{s.pid}/exe")
        except OSError:
            return False

    (pid,) = wait_until(reader, "the child that reads")
    os.kill(pid, signal.SIGSTOP)
    s.click_on("Details")
    s.wait_for(r"\[Details\]")
    wait_until(lambda: pid not in descendants(s.pid), "the stuck child to be reaped")


def test_a_failed_job_shows_its_last_error_lines(cluster, screen):
    job = cluster.sbatch("seq 100; echo 'ValueError: bad shape' >&2; exit 1")
    cluster.wait_accounted(job)
    screen(job, cwd="/", size=(100, 40)).wait_for(r"(?s)\[Efficiency\].*ValueError: bad shape")


def test_a_missing_output_directory_is_named(cluster, screen):
    if cluster.version >= (23, 2):
        pytest.skip("Slurm creates the directory")
    job = cluster.sbatch("true", "-o", "nowhere/%j.out")
    cluster.wait_accounted(job)
    screen(job, cwd="/", size=(100, 40)).wait_for(r"(?s)cannot open its log.*nowhere/\d+.out.*Create\s+its\s+directory")


def test_the_script_is_shown_as_submitted_with_its_mistakes(cluster, tab, workdir):
    (workdir / "run.sh").write_text("#!/bin/sh\n#SBATCH -t 5\necho original\n#SBATCH --mem=1G\n")
    job = cluster.run(["sbatch", "--parsable", "--hold", "run.sh"]).strip()
    (workdir / "run.sh").write_text("#!/bin/sh\necho edited\n")
    s = tab(job, "Script")
    s.wait_for(r"3 +echo original\n.*4 +#SBATCH --mem=1G\n.*ignore")


@pytest.mark.slow
def test_logs_and_scripts_of_jobs_that_the_controller_has_forgotten(new_cluster, tab, workdir):
    cluster = forgetful(new_cluster, "AccountingStoreFlags=job_script")
    (workdir / "logs").mkdir()
    (workdir / "named.sh").write_text("#!/bin/sh\n#SBATCH --output=logs/%x.txt\nsleep 1; echo from-directive\n")
    jobs = {
        "from-default": cluster.sbatch("sleep 1; echo from-default"),
        "from-option": cluster.sbatch("sleep 1; echo from-option", "-o", "chosen.log"),
        "from-directive": cluster.run(["sbatch", "--parsable", "named.sh"]).strip(),
        "from-id": cluster.sbatch("#SBATCH -o logs/run-%j.out\nsleep 1; echo from-id"),
    }
    for text, job in jobs.items():
        wait_forgotten(cluster, job)
        tab(job).wait_for(f"^{text}")
    tab(jobs["from-default"], "Script").wait_for(r"(?s)accounting.*echo from-default")


@pytest.mark.slow
def test_a_script_that_slurm_no_longer_has_comes_from_the_disk(new_cluster, tab, workdir):
    cluster = forgetful(new_cluster)
    (workdir / "kept.sh").write_text("#!/bin/sh\nsleep 1 # on disk\n")
    kept = cluster.run(["sbatch", "--parsable", "-t", "5", "kept.sh", "argument"]).strip()
    lost = cluster.sbatch("sleep 1")
    wait_forgotten(cluster, kept)
    wait_forgotten(cluster, lost)
    tab(kept, "Script").wait_for(r"(?s)may have changed.*# on disk")
    tab(lost, "Script").wait_for("no longer has")
