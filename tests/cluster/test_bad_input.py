"""Each mistake gets one sentence with its remedy, and the right exit status."""

import pytest


def assert_one_sentence(result, status, *words):
    assert (result.status, result.stdout) == (status, "")
    assert result.stderr.startswith("sjtop: ") and result.stderr.count("\n") == 1, result.stderr
    for word in words:
        assert word in result.stderr


@pytest.mark.parametrize(
    "args, words",
    [
        (["lsit"], ["did you mean list"]),
        (["--frobnicate"], ["--frobnicate", "--help"]),
        (["list", "--since"], ["needs a value"]),
        (["list", "--since", "7"], ["7d or 12h"]),
        (["list", "--seff"], ["--seff does not go with"]),
        (["list", "12"], ["sjtop list"]),
        (["--color", "pink", "list"], ["auto, always or never"]),
        (["list", "--source=rest"], ["libslurm or cli"]),
        (["list", "-u", "ana", "--all"], ["contradict"]),
        (["live", "twelve"], ["is not a job", "123_4"]),
    ],
)
def test_wrong_usage(sjtop, args, words):
    assert_one_sentence(sjtop(*args), 2, *words)


def test_every_command_has_help_that_fits_a_terminal(sjtop):
    commands = "list live report advise why nodes check record watch link doctor".split()
    overview = sjtop("--help").stdout
    for command in commands:
        result = sjtop(command, "--help")
        assert f"sjtop {command}" in overview and f"sjtop {command}" in result.stdout
        assert max(len(line) for line in result.stdout.splitlines()) <= 80


@pytest.mark.parametrize("command", ["live", "report", "why"])
def test_an_unknown_job(cluster, sjtop, command):
    assert_one_sentence(sjtop(command, "987654"), 1, "987654")


def test_the_dashboard_does_not_open_on_an_unknown_job(cluster, screen):
    s = screen("987654")
    assert s.wait_exit() == 1
    s.wait_for("knows no job 987654; check the id")


@pytest.mark.parametrize("source", ["libslurm", "cli"])
def test_a_missing_slurm_conf_is_named_at_once(sjtop, source):
    assert_one_sentence(sjtop("list", "--source", source, env={"SLURM_CONF": "/no/such/slurm.conf"}), 1, "SLURM_CONF")


def test_no_slurm_on_the_machine(sjtop, screen, scratch):
    assert_one_sentence(sjtop("list", "--source", "cli", env={"PATH": scratch}), 1, "not found", "login node")
    screen("--source", "cli", env={"PATH": scratch}).wait_for(r"squeue was not found; run sjtop on a login node")


def test_a_wrong_config_line(sjtop):
    assert_one_sentence(sjtop("list", config="[refresh]\njobs = soon\n"), 1, "sjtop.conf, line 2", "10s or 5m")
    assert_one_sentence(sjtop("list", "--config", "absent.conf", config=""), 1, "absent.conf")
    assert_one_sentence(sjtop("list", "--config", "/dev/zero"), 1, "over 1 MiB")


def test_a_terminal_that_cannot_address_the_cursor(cluster, screen):
    s = screen(env={"TERM": "dumb"})
    assert s.wait_exit() == 1
    s.wait_for("set\\s+TERM=xterm")


def test_without_a_terminal_the_dashboard_prints_the_list(cluster, sjtop):
    job = cluster.sbatch("true", "--hold", "-J", "piped")
    result = sjtop()
    assert result.status == 0 and f"{job} " in result.stdout and "piped" in result.stdout and "\033" not in result.stdout
    assert "\033[" in sjtop("--color", "always").stdout


@pytest.mark.parametrize("source", ["libslurm", "cli"])
def test_a_stopped_controller(new_cluster, sjtop, source):
    new_cluster("MessageTimeout=2", accounting=False).stop("slurmctld")
    assert_one_sentence(sjtop("list", "--source", source), 1, "controller does not answer", "try again")


def test_without_accounting_the_list_still_works(new_cluster, sjtop, screen):
    cluster = new_cluster(accounting=False)
    job = cluster.sbatch("sleep 600", "-J", "unrecorded")
    cluster.wait_state(job, "RUNNING")
    result = sjtop("list", "--since", "1d")
    assert result.status == 0 and "unrecorded" in result.stdout and "Accounting is switched off" in result.stderr
    s = screen(config="[refresh]\njobs = 1s\nusage = 2s")
    s.wait_listed("Running", r"unrecorded .*\d+%")
    s.wait_for("Accounting is off here")
    cluster.run(["scancel", job])
    s.wait_for(r"unrecorded .*\d+% +cancelled")
