"""The two promises: scripts written against a release keep working, and what users stored with it opens whole.

tests/data/promises has the release's list and its samples. Only the built program is looked at.
"""

import configparser
import getpass
import re
import shutil

import pytest

from harness import BUILD, ROOT, wait_until
from harness.live import probe_consent, start
from harness.system import execute
from site_limits import add_qos

DATA = ROOT / "tests/data"
RELEASE = configparser.ConfigParser(delimiters=[" ="], interpolation=None)
RELEASE.read(DATA / "promises/release.ini")
NO_SLURM = {"SLURM_CONF": "/no/such/slurm.conf"}
WRONG_USAGE = 2


@pytest.fixture(autouse=True)
def samples(workdir):
    for path in (DATA / "promises").iterdir():
        shutil.copy(path, workdir)


def promised(section, key):
    return RELEASE[section][key].split()


def keys_of(value, path="."):
    """Every (path of an object, key) in a JSON value."""
    if isinstance(value, list):
        return {pair for item in value for pair in keys_of(item, path)}
    found = set()
    for key, item in value.items() if isinstance(value, dict) else ():
        found |= {(path, key)} | keys_of(item, f"{path.rstrip('.')}.{key}")
    return found


def assert_keys(name, *answers):
    __tracebackhide__ = True
    wanted = {(path, key) for path, keys in RELEASE[f"json {name}"].items() for key in keys.split()}
    assert sorted(wanted - keys_of(list(answers))) == [], name
    assert {answer["schema"] for answer in answers} == {1}


def codes_in(*owners):
    return {finding["code"] for owner in owners for finding in owner["findings"]}


def config_check(sjtop, **options):
    checks = sjtop("doctor", "--json", env={"PATH": "/nowhere"}, **options).json()["checks"]
    (check,) = [check for check in checks if check["name"] == "config"]
    return check


@pytest.mark.parametrize("command", [command for command in RELEASE["options"] if command != "every"])
def test_commands_and_options_are_accepted(sjtop, command):
    """Without Slurm most of them fail, but not as wrong usage."""
    words = command.replace("dashboard", "").split()
    env = {**NO_SLURM, "PATH": "/nowhere"}
    for option in promised("options", command) + promised("options", "every"):
        spellings = [[option], option.split("=") if "=" in option else [option[:2], option[2:]]]
        for spelling in spellings if re.match(r"--.*=|-\w.", option) else spellings[:1]:
            result = sjtop(*words, *spelling, env=env)
            assert result.status in (0, 1, 3), (spelling, result)
    assert sjtop(*words, "--no-such-option", env=env).status == WRONG_USAGE


def test_exit_statuses(sjtop):
    for status, commands in RELEASE["exit statuses"].items():
        for command in commands.splitlines():
            assert sjtop(*command.split(), env=NO_SLURM).status == int(status), command


def test_a_saved_report_has_its_keys_codes_and_columns(sjtop):
    answer = sjtop.json("report", "--from", "accounting.txt", config="[findings]\nmany_short_jobs = 10")
    assert_keys("report --from", answer)
    assert set(promised("codes", "report")) - codes_in(*answer["jobs"], *answer["arrays"]) == set()
    header = sjtop("report", "--from", "accounting.txt", "--csv").stdout.splitlines()[0].split(",")
    columns = promised("columns", "csv")
    assert header[: len(columns)] == columns


def test_every_code_is_still_known(sjtop):
    program = (BUILD / "sjtop").read_bytes()
    assert [code for codes in RELEASE["codes"].values() for code in codes.split() if f"{code}\0".encode() not in program] == []
    findings = [code for key in ("report", "check", "other findings") for code in promised("codes", key)]
    config = f"[findings]\nignore = {', '.join(findings)}"
    assert config_check(sjtop, config=config)["status"] == "ok"
    result = sjtop("report", "--from", "accounting.txt", "--json")
    assert (result.status, result.stderr, codes_in(*result.json()["jobs"])) == (0, "", set())


def test_check_has_its_keys_and_codes(cluster, sjtop):
    answers = [sjtop.json("check", script, status=3) for script in ("mistakes.sbatch", "ranks.sbatch")]
    assert_keys("check", *answers)
    assert set(promised("codes", "check")) - codes_in(*answers) == set()


def test_the_keys_of_a_job_from_start_to_end(cluster, sjtop, workdir):
    execute(["cc", "-shared", "-fPIC", "-o", workdir / "libnvidia-ml.so.1", ROOT / "tests/workload/nvml.c"])
    gpus = {"LD_LIBRARY_PATH": workdir, "STAND_IN_CLIENT": workdir / "client"}
    script = "#SBATCH -c4 --gres=gpu:2 -t10\ntouch ready; until [ -e stop ]; do sleep 0.2; done; exit 3"
    job = start(cluster, script)
    assert_keys("live", sjtop.json("live", job, *probe_consent(cluster), env=gpus))
    assert_keys("doctor", sjtop("doctor", "--json").json())
    assert_keys("link", sjtop.json("link", job, "--config", "sjtop.conf"))
    assert_keys("record --prune", sjtop.json("record", "--prune", "--config", "sjtop.conf"))
    (workdir / "stop").touch()
    cluster.wait_accounted(job)
    assert_keys("list", sjtop.json("list", "--since", "1h"))
    assert_keys("report", sjtop.json("report", job))
    assert_keys("advise", sjtop.json("advise", job))
    assert_keys("watch", sjtop.json("watch", job, "--exec", "sh -c 'env >variables'"))
    variables = re.findall(r"^(\w+)=", (workdir / "variables").read_text(), re.M)
    assert set(promised("variables", "exec")) - set(variables) == set()


def test_the_keys_of_waiting_jobs_and_nodes(new_cluster, sjtop):
    cluster = new_cluster()

    def why(reason, *options):
        job = cluster.sbatch("sleep 600", *options)
        wait_until(lambda: reason in cluster.squeue(job, "Reason"), reason)
        return sjtop.json("why", job)

    add_qos(cluster, "brief", "MaxWall=10")
    limited = why("QOSMaxWall", "--qos=brief", "-t60")
    dependent = why("Dependency", f"--dependency=afterok:{limited['id']}")
    cluster.wait_state(cluster.sbatch("sleep 600", "-N2", "-n16", "-t30"), "RUNNING")
    in_line = why("Resources", "-t10")
    words = f"ReservationName=upgrade StartTime=now+2hours Duration=60 Users={getpass.getuser()} Flags=MAINT Nodes=ALL"
    cluster.run(["scontrol", "create", "reservation", *words.split()])
    assert_keys("why", limited, dependent, in_line, why("Reservation", "--reservation=upgrade", "-t10"))
    assert_keys("nodes", sjtop.json("nodes"), sjtop.json("nodes", "n1"))


def test_the_stored_config_opens(cluster, sjtop, screen, workdir):
    config = (workdir / "sjtop.conf").read_text()
    assert config_check(sjtop, config=config)["status"] == "ok"
    result = sjtop("report", "--from", "accounting.txt", "--json")
    found = codes_in(*result.json()["jobs"], *result.json()["arrays"])
    assert result.stderr == "" and "many-short-jobs" in found and not {"time-low", "hyperthreads"} & found
    for name in "job-a", "job-b":
        cluster.sbatch("true", "--hold", "-A", "physics", "-J", name)
    s = screen()
    s.wait_for(r"(?s)job-b +physics +PENDING.*job-a +physics +PENDING")
    assert s.text().isascii()


def test_the_stored_site_config_opens(sjtop, workdir):
    """A moved installation finds the site's file beside it."""
    for name in "bin", "etc":
        (workdir / name).mkdir()
    program = shutil.copy(BUILD / "sjtop", workdir / "bin")
    shutil.copy(workdir / "site.conf", workdir / "etc/sjtop.conf")
    assert config_check(sjtop, program=program)["status"] == "ok"
    assert "switched off --all" in sjtop("list", "--all", program=program).stderr


def test_the_stored_columns_open_and_every_column_keeps_its_name(cluster, sjtop, screen, workdir):
    state = sjtop.home() / ".local/state/sjtop"
    state.mkdir(parents=True)
    shutil.copy(workdir / "list.conf", state)
    for name in "job-a", "job-b":
        cluster.sbatch("true", "--hold", "-J", name)
    screen().wait_for(r"(?s)job-b +normal +PENDING.*job-a +normal +PENDING")
    # One unknown name would bring back the default columns, which have no QOS.
    (state / "list.conf").write_text(f"[ui]\ncolumns = {', '.join(promised('columns', 'list'))}\n")
    screen(size=(250, 24)).wait_for(r"job-a .* main +normal +PENDING")


def test_the_stored_snapshot_opens(sjtop):
    answer = sjtop.json("--from", DATA / "snapshot-1.txt", env=NO_SLURM)
    assert_keys("--from snapshot", answer)
    assert codes_in(answer) == {"cpu-serial", "cpu-low", "nodes-idle", "cores-idle"}
    assert [[core["busy_pct"] for core in node["cores"]] for node in answer["nodes"]] == [[98, 0, 0, 0], [0] * 4]


def test_the_stored_recording_is_found_and_opens(cluster, sjtop):
    """The recording is of another day and job, and is filed here as this job's."""
    job = cluster.sbatch("sleep 1")
    cluster.wait_accounted(job)
    began = cluster.run(["sacct", "-XnP", "-j", job, "-o", "Start"], env={"SLURM_TIME_FORMAT": "%s"}).strip()
    directory = sjtop.home() / ".local/state/sjtop/recordings/lab" / job
    directory.mkdir(parents=True)
    shutil.copy(DATA / "recordings/version-1.sjr", directory / f"{began}-cn1-1-0.sjr")
    answer = sjtop.json("report", job)
    assert_keys("recording", answer)
    recording = answer["jobs"][0]["recording"]
    assert (recording["covered_s"], recording["cpu_pct"], recording["gpu_pct"]) == (6 * 3600, 35, 60)
    assert [node["name"] for node in recording["nodes"]] == ["cn1", "cn2"]
