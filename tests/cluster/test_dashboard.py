"""The job list, and the frame around every view, on the real screen."""

import re
import signal

import pytest

from harness import wait_until

QUICK = "[refresh]\njobs = 1s\nusage = 2s\n[jobs]\nfinished = 0\n"


def selected(s):
    """The job under the cursor, from the line below the list."""
    match = re.search(r"^(?:──|--) (\S+) ", s.text(), re.M)
    return match and match[1]


def wait_selected(s, job):
    s.wait_for(rf"^(──|--) {re.escape(job)} ")


def order(s, pattern):
    return re.findall(pattern, s.text())


def held(cluster, *names):
    return [cluster.sbatch("true", "--hold", "-J", name) for name in names]


def test_an_empty_list_says_so_and_a_new_job_appears(cluster, screen):
    s = screen(config=QUICK)
    s.wait_for("You have no jobs in the queue")
    job = cluster.sbatch("sleep 600", "-J", "fresh", "-c2", "-t", "90", "--gres=gpu:1")
    s.wait_for(rf"{job} +fresh .*\d+s/1h30m +n1 +2 +1 .*\d+% .*\d+% ")
    s.wait_for("1 running  0 waiting")


def test_a_job_that_needs_a_look_comes_first(cluster, screen, load):
    held(cluster, "queued")
    cluster.sbatch("sleep 600", "-J", "fine")
    idle = cluster.sbatch("sleep 600", "-J", "wasteful", "-c4")
    s = screen(config=QUICK + "[findings]\nmin_runtime = 3s\n", size=(120, 24))
    s.wait_for(rf"NOTE.*\n Running\n.?! +\d+ +(fine|wasteful) .*\n.*\n Waiting\n +\d+ +queued")
    s.wait_for(rf"! +{idle} +wasteful")
    s.wait_for(r"\d needs? a look")


def test_an_array_folds_into_one_row(cluster, screen):
    array = cluster.sbatch("sleep 600", "-J", "sweep", "--array=1-99%2")
    s = screen(config=QUICK)
    s.wait_for(rf"\+{array}_\* +sweep .*0 of 99 .*2 running, 97 waiting")
    s.wait_for("2 running  97 waiting")
    s.keys("F5")
    s.wait_for(rf"{array}_1 +sweep .*\n +{array}_2 .*\n +{array}_\[3-99")
    s.keys("Down", "F5")
    s.wait_gone(rf"{array}_2 ")


def test_the_selection_stays_on_its_job_through_sorts_and_refreshes(cluster, screen):
    first, second, third = held(cluster, "job-b", "job-c", "job-a")
    s = screen(config=QUICK)
    wait_selected(s, first)
    s.keys("j")
    wait_selected(s, second)
    s.keys("F6", "Down", "Down", "Down", "Enter")
    wait_until(lambda: order(s, r"job-\w") == ["job-a", "job-b", "job-c"], "the order by name")
    assert selected(s) == second
    s.keys("I")
    wait_until(lambda: order(s, r"job-\w") == ["job-c", "job-b", "job-a"], "the inverted order")
    held(cluster, "job-z")
    s.wait_for(r"job-z.*\n.*job-c")
    assert selected(s) == second


def test_search_moves_and_filter_narrows(cluster, screen):
    _, beta, _ = held(cluster, "alpha", "béta", "gamma")
    s = screen(config=QUICK)
    s.wait_for("gamma")
    s.type("/bét")
    wait_selected(s, beta)
    s.keys("Enter", "F4")
    s.type("GAM")
    s.wait_gone("alpha")
    s.type("x")
    s.wait_for("No job matches the filter")
    s.keys("BSpace", "Enter")
    s.wait_for(r"Filter: GAM.*\n.*\n Waiting\n.*gamma")
    s.keys("Escape")
    s.wait_for("alpha")


def test_columns_and_order_are_remembered(cluster, screen):
    held(cluster, "job-b", "job-a")
    s = screen(config=QUICK)
    s.wait_for("job-a")
    s.keys("F2")
    s.wait_for(r"\[ \] QOS")
    s.click_on(r"\[ \] QOS")
    s.wait_for(r"\[x\] QOS")
    s.keys("Escape")
    s.wait_for(r"NAME .* QOS")
    s.click_on("NAME")
    s.wait_for(r"job-a.*\n.*job-b")
    s.keys("q")
    s.wait_exit()
    screen().wait_for(r"job-a .* normal.*\n.*job-b .* normal")


def test_other_users_and_everyone(cluster, screen, other_user):
    held(cluster, "mine")
    cluster.sbatch("sleep 600", "-J", "theirs", user=other_user)
    s = screen(config=QUICK, size=(120, 24))
    s.wait_for("mine")
    assert "theirs" not in s.text()
    s.type(f"u{other_user.name}\r")
    s.wait_for(rf"theirs +{other_user.name}")
    assert "mine" not in s.text()
    s.type("u*\r")
    s.wait_for(r"(?s)all users.*theirs.*mine")
    s.type("unobody-at-all\r")
    s.wait_for("does not know that user")


def test_the_mouse_selects_opens_and_presses_the_key_bar(cluster, screen):
    jobs = held(cluster, *(f"job{number:02}" for number in range(6)))
    s = screen(config=QUICK)
    s.wait_for("job05")
    s.wheel("down")
    wait_selected(s, jobs[3])
    s.click_on("job01")
    wait_selected(s, jobs[1])
    s.click_on("job01")
    s.wait_for(rf"^ {jobs[1]} +job01 +PENDING")
    s.click_on("Details")
    s.wait_for(r"Name +job01")
    s.click_on("Esc Back")
    s.wait_for(r"\[Jobs\]")
    s.click_on("F10 Quit")
    assert s.wait_exit() == 0


def test_help_lists_the_keys_and_scrolls(cluster, screen):
    s = screen(config=QUICK)
    s.wait_for("F1 Help")
    s.keys("?")
    s.wait_for(r"F4 \\ +keep the rows")
    s.keys("End")
    s.wait_for("man sjtop")
    s.keys("Escape")
    s.wait_for(r"\[Jobs\]")


def test_steps_and_details_show_what_sstat_and_scontrol_would(cluster, screen, load, workdir):
    job = cluster.sbatch(f"srun -J solver {load} --mem 64 --until stop", "-J", "model", "-t", "7", "--comment=a note")
    wait_until(lambda: "solver" in cluster.steps(job).values(), "the step")
    for source in ("libslurm", "cli"):
        s = screen(job, "--source", source, config=QUICK, size=(110, 60))
        s.wait_for("Steps")
        s.click_on("Steps")
        s.wait_for("AveCPU +MaxRSS +MaxVMSize +READ +WRITE")
        s.wait_for(r"^ 0 +solver +R +1 +\S+ +\d+s +6\d(\.\d)?M +[\d.]+[MG] ")
        s.click_on("Details")
        s.wait_for(rf"stdout +slurm-{job}.out")
        for line in ("Comment +a note", "Time limit +00:07:00", "Partition +main", "Script runs on +n"):
            s.wait_for(line)
        s.keys("q")
        assert s.wait_exit() == 0


def test_names_cannot_steer_the_terminal(cluster, screen):
    held(cluster, "\033]2;owned\a\033[2J")
    s = screen(config=QUICK, size=(120, 24))
    s.wait_for(r"\?\]2;owned\?\?\[2J")
    s.keys("Enter")
    s.wait_for(r"\?\]2;owned\?\?\[2J +PENDING")
    assert "owned" not in s.tmux("display-message", "-p", "#{pane_title}")


def test_a_tiny_terminal_says_what_it_needs_and_recovers(cluster, screen):
    held(cluster, "patient")
    s = screen(config=QUICK, size=(30, 6))
    s.wait_for(r"too small:\s+enlarge\s+it\s+to\s+40x8")
    for size in [(41, 9), (200, 50), (12, 2), (63, 17)] * 10 + [(80, 24)]:
        s.resize(*size)
    s.wait_row(23, "F10 Quit")
    s.wait_for("patient")


@pytest.mark.parametrize(
    "env, args",
    [({"LC_ALL": "C"}, []), ({}, ["--ascii"]), ({"TERM": "linux"}, ["--ascii"]), ({"TERM": "screen"}, ["--ascii"]),
     ({"TERM": "not-installed-here"}, ["--ascii"])],
)
def test_plain_terminals_get_ascii(cluster, screen, env, args):
    (job,) = held(cluster, "x" * 80)
    # ncurses itself loses a few bytes on a terminal that it does not know, and in the Linux console's mouse library.
    s = screen(*args, config=QUICK, env=env, leak_check=False)
    wait_selected(s, job)
    assert s.text().isascii() and "xxx~" in s.text()


@pytest.mark.parametrize("env, config, coloured", [({}, "", True), ({"NO_COLOR": "1"}, "", False), ({}, "[ui]\ntheme = mono", False),
                                                   ({"TERM": "screen"}, "[ui]\ntheme = colorblind", True)])
def test_colour_can_be_switched_off_and_the_selection_still_shows(cluster, screen, env, config, coloured):
    held(cluster, "chosen")
    s = screen(config=QUICK + config, env=env)
    s.wait_for("chosen")
    text = s.text(colours=True)
    assert bool(re.search(r"\x1b\[([\d;]*;)?[34][0-8][;m]", text)) == coloured
    assert coloured or re.search(r"\x1b\[(0;)?7m[^\n]*chosen", text)


@pytest.mark.parametrize("way", ["q", "F10", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGSEGV, signal.SIGABRT])
def test_the_terminal_is_restored_however_sjtop_ends(cluster, screen, sjtop, way):
    s = screen(config=QUICK)
    s.wait_for("F10 Quit")
    if isinstance(way, str):
        s.keys(way)
    else:
        s.signal(way)
    assert s.terminal_faults() == []
    if way in (signal.SIGSEGV, signal.SIGABRT):
        assert s.wait_exit() != 0
        sjtop.take_sanitizer_reports()
    else:
        assert s.wait_exit() == (0 if isinstance(way, str) else 128 + way)
