"""The forms that the command line takes."""

import pytest

from harness import wait_until


@pytest.mark.parametrize(
    "args",
    [["-ah", "list"], ["list", "-ahpbig"], ["-hu", "ana", "list"], ["--since=1d", "-h", "--", "list"]],
)
def test_short_options_bundle_on_either_side_of_the_command(sjtop, args):
    assert sjtop(*args).stdout == sjtop("list", "--help").stdout != ""


@pytest.mark.parametrize(
    "args, message",
    [
        (["list", "-aZ"], "There is no option -aZ"),
        (["list", "--jso"], "There is no option --jso"),
        (["list", "--sinc"], "There is no option --sinc"),
        (["list", "--json=1"], "There is no option --json=1"),
        (["list", "-au"], "--user needs a value"),
        (["list", "--user="], "--user needs a value"),
        (["list", "-au", "ana"], "contradict"),
        (["list", "--me", "-a"], "contradict"),
        (["list", "-t", "asleep"], "is not a state"),
        (["list", "-S", "now-1fortnight"], "--since cannot be"),
        (["list", "-j", ","], "is not a job"),
        (["nodes", "-j", "1"], "--job does not go with"),
        (["advise", "-j", "1,2"], "Wrong number of arguments"),
        (["why", "--", "--help"], "is not a job"),
    ],
)
def test_a_mistake_is_named(sjtop, args, message):
    result = sjtop(*args)
    assert result.status == 2
    assert message in result.stderr and result.stderr.count("\n") == 1


def listed(sjtop, *args, **options):
    return sorted(job["id"] for job in sjtop.json(*args, **options)["jobs"])


@pytest.mark.parametrize("source", ["libslurm", "cli"])
def test_the_habits_of_squeue_and_sacct(cluster, sjtop, other_user, source):
    runs = cluster.sbatch("exec sleep 600")
    held = cluster.sbatch("true", "--hold", "-A", "physics")
    theirs = cluster.sbatch("true", "--hold", user=other_user)
    failed = cluster.sbatch("false")
    cluster.wait_state(runs, "RUNNING")
    cluster.wait_accounted(failed)

    def ids(*args):
        return [job for job in listed(sjtop, "--source", source, *args) if job in (runs, held, theirs, failed)]

    assert ids("list", "--me") == ids("--me") == [runs, held]
    assert ids("list", "-u", f"root,{other_user.name}") == [runs, held, theirs]
    assert ids("list", "-t", "R") == ids("--states=running") == [runs]
    assert ids("list", "-tPD,F") == [held, failed]
    assert ids("list", "-t", "all") == ids("list", "-S", "now-1day") == [runs, held, failed]
    assert ids("list", "--me", "-A", "PHYSICS") == [held]
    assert ids("list", "-j", f"{theirs},{failed}") == ids("-j", theirs, "report", "-j", failed) == [theirs, failed]
    assert ids("report", "-S", "yesterday", "-E", "now+1hour", "-t", "F") == [failed]
    assert "held" in sjtop("why", "-j", held).stdout
    assert "No job matches" in sjtop("list", "-A", "chemistry").stdout
    assert sjtop("list", "-j", "99").status == 1
    assert "does not know that user" in sjtop("list", "--source", source, "-u", "root,no-such").stderr


def test_the_dashboard_narrowed_to_a_state_cancels_only_what_it_shows(cluster, screen):
    array = cluster.sbatch("exec sleep 600", "--array=1-4%1", "-J", "sweep")
    cluster.wait_state(f"{array}_1", "RUNNING")
    s = screen("-t", "PD", size=(120, 24))
    s.wait_for(r"(?s)-t PD.*sweep")
    s.keys("F9")
    s.wait_for(r"Cancel.*\?")
    s.keys("y")
    wait_until(lambda: cluster.run(["squeue", "-h", "-j", array, "-o", "%T"]).split() == ["RUNNING"], "one task to be left")


def test_a_range_of_tasks_is_reported_alone(cluster, sjtop):
    array = cluster.sbatch("true", "--array=1-5")
    cluster.wait_accounted(array)
    for command in "report", "list":
        assert listed(sjtop, command, "-j", f"{array}_[1-2,5]") == [f"{array}_{task}" for task in (1, 2, 5)]
    assert "knows no job" in sjtop("report", f"{array}_[8-9]").stderr
    assert sjtop("report", f"{array}_[3-1]").status == 2


def test_a_misspelt_partition_is_named(cluster, sjtop):
    result = sjtop("list", "-p", "main,debgu")
    assert (result.status, result.stdout) == (1, "") and "no partition debgu; did you mean debug?" in result.stderr
    assert "no partition gone" in sjtop("report", "--since", "1d", "-p", "gone").stderr
