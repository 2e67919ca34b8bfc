"""The archive and `sjtop submit`: what Slurm forgets is kept, and no fault of the archive costs anything else."""

import os
import re
import shutil
import stat
import subprocess

import pytest

from conftest import running_cluster
from harness import wait_until
from harness.wrappers import wrapped

FIRST = '#!/bin/sh\n#SBATCH -t 5\necho first\nprintf "[%s]" "$@" >argv.$SLURM_JOB_ID\nexit 1\n'
EDITED = FIRST.replace("echo first\n", "echo second\n")
BROKEN = "#!/bin/bash\nif true; then\n"


@pytest.fixture(scope="module")
def module_cluster():
    with running_cluster("MinJobAge=2") as started:
        yield started


@pytest.fixture
def script(workdir):
    path = workdir / "job.sh"
    path.write_text(FIRST)
    return path


def archive_of(sjtop, user=None):
    return sjtop.home(user) / ".local/state/sjtop/archive/1"


def submit(sjtop, *words, **options):
    result = sjtop("submit", "--parsable", *words, **options)
    assert result.status == 0 and re.fullmatch(r"\d+\n", result.stdout), result
    return result.stdout.strip()


def sbatch(cluster, *words):
    return cluster.run(["sbatch", "--parsable", *words]).strip()


def submission(sjtop, job, **options):
    return sjtop.json("report", job, **options)["jobs"][0]["submission"]


def wait_forgotten(cluster, *jobs):
    for job in jobs:
        cluster.wait_accounted(job)
    wait_until(lambda: not set(jobs) & set(cluster.run(["squeue", "-ht", "all", "-o", "%F"]).split()), "Slurm to forget", timeout=120)


def resubmit(sjtop, cluster, job, **options):
    result = sjtop("resubmit", job, "--yes", **options)
    assert result.status == 0, result
    new = re.findall(r"\b\d+\b", result.stdout.strip().splitlines()[-1])
    (new,) = [number for number in new if int(number) > int(job)]
    cluster.wait_accounted(new)
    return new


def test_a_forgotten_job_shows_the_script_that_ran_and_is_resubmitted_exactly(cluster, sjtop, screen, workdir, script):
    words = ["--comment=try -e notes.txt", "job.sh", "x y", "", "z "]
    exact = submit(sjtop, *words, env={"SBATCH_EXPORT": "ALL,V=a b", "API_TOKEN": "not-for-the-archive"})
    wrap = submit(sjtop, "--wrap", 'printf "[%s]" "a  b" -n >wrap.$SLURM_JOB_ID; exit 1', "-J", "w")
    seen = sbatch(cluster, "--hold", "-o", "odd name.log", "-d", f"afterany:{exact}", "job.sh", "other")
    assert sjtop("list").status == 0
    cluster.run(["scontrol", "release", seen])
    script.write_text(EDITED)
    wait_forgotten(cluster, exact, wrap, seen)

    found = submission(sjtop, exact)
    assert found["command"] == ["sbatch", "--parsable", *words] and found["exact"] and found["script_is_original"]
    assert (found["directory"], found["script"], found["script_path"]) == (str(workdir), FIRST, str(script))
    assert "-echo first\n+echo second\n" in found["script_diff"]
    found = submission(sjtop, seen)
    assert (found["exact"], found["script"], found["script_is_original"]) == (False, FIRST, True)
    assert re.search(r"as it was submitted\n  #!/bin/sh\n.*has\s+changed\s+since:\n  -echo first\n  \+echo second\n", sjtop("report", seen, "-v").stdout, re.S)
    found = submission(sjtop, seen, config="[history]\narchive = no\n")
    assert found["script"] != FIRST and not sjtop("list", config="").stderr

    shown = screen(seen)
    shown.wait_for("Script")
    shown.click_on("Script")
    shown.wait_for(r"(?s)from sjtop's archive.*-echo first.*\+echo second.* 3 echo first")
    shown.click_on("Output")
    shown.wait_for(r"(?s)odd name\.log.*first")

    again = resubmit(sjtop, cluster, exact)
    assert (workdir / f"argv.{again}").read_text() == "[x y][][z ]"
    found = submission(sjtop, again)
    assert (found["exact"], found["retry_of"], found["script"]) == (True, exact, EDITED)
    assert {"--export=ALL,V=a b", "--comment=try -e notes.txt"} <= set(found["command"])
    assert (workdir / f"wrap.{resubmit(sjtop, cluster, wrap)}").read_text() == "[a  b][-n]"

    files = list(archive_of(sjtop).iterdir())
    assert {stat.S_IMODE(path.stat().st_mode) for path in [archive_of(sjtop), *files]} == {0o700, 0o600}
    assert not any(b"not-for-the-archive" in path.read_bytes() for path in files)
    assert [path.read_text() for path in files].count(FIRST) == 1


def test_what_is_sent_has_the_script_that_ran_and_none_of_its_secrets(cluster, sjtop, screen, workdir, script):
    ran = '#!/bin/sh\nDB_PASSWORD=tangerine42\necho "cannot log in with $DB_PASSWORD: Permission denied" >&2\nexit 1\n'
    script.write_text(ran)
    array = submit(sjtop, "--array=1-2", "job.sh")
    script.write_text(EDITED)
    wait_forgotten(cluster, array)
    assert sjtop("report", array, "--save", "saved").status == 0
    saved = (workdir / "saved").read_text()
    assert saved.count("DB_PASSWORD=") == 1
    for text in (saved, sjtop("report", array, "--html").stdout, sjtop("report", f"{array}_1", "--html").stdout):
        assert "Permission denied" in text and "tangerine42" not in text
    tasks = sjtop.json("report", "--from", "saved")["jobs"]
    masked = submission(sjtop, f"{array}_1")["script"]
    assert "cannot log in" in masked
    assert [(task["submission"]["script"], task["submission"]["script_is_original"]) for task in tasks] == [(masked, True)] * 2
    assert sjtop("report", f"{array}_1", "--save", "saved").status == 0
    shown = screen("--from", "saved")
    shown.wait_for("Script")
    shown.click_on("Script")
    shown.wait_for(r"(?s)As submitted, from the job file.*DB_PASSWORD=")


def test_resubmit_needs_no_submit_line_from_slurm(cluster, sjtop, scratch, workdir, script):
    real = shutil.which("sacct", path=cluster.env["PATH"])
    as_20_11 = wrapped(cluster, scratch, "sacct", f'[ "$1" = --helpformat ] && {{ {real} "$1" | sed s/SubmitLine//; exit; }}')
    known, unknown = submit(sjtop, "job.sh", "x y"), sbatch(cluster, "-J", "other", "--wrap", "false")
    for job in known, unknown:
        cluster.wait_accounted(job)
    assert (workdir / f"argv.{resubmit(sjtop, cluster, known, env=as_20_11)}").read_text() == "[x y]"
    assert "has not kept the command" in sjtop("resubmit", unknown, "--yes", env=as_20_11).stderr


def test_what_was_seen_is_kept_for_few_requests(cluster, sjtop, script):
    wait_until(lambda: not cluster.run(["squeue", "-ht", "all"]), "Slurm to forget other tests' jobs", timeout=120)
    wait_until(lambda: int(script.stat().st_ctime) < int(subprocess.check_output(["date", "+%s"])), "the script to age")
    held = sbatch(cluster, "--hold", "job.sh")
    array = cluster.sbatch("echo from stdin", "--array=0-9", "-d", f"afterok:{held}")

    def scripts_asked():
        before = cluster.rpc_counts().get("REQUEST_BATCH_SCRIPT", 0)
        assert sjtop("list").status == 0
        return cluster.rpc_counts().get("REQUEST_BATCH_SCRIPT", 0) - before

    assert [scripts_asked(), scripts_asked()] == [1, 0]
    script.unlink()
    cluster.run(["scontrol", "update", f"JobId={array}", "Dependency=singleton", "StartTime=now+1hour"])
    assert submission(sjtop, held)["script"] == FIRST
    assert "is gone" in sjtop("report", held).stdout
    found = submission(sjtop, array)
    assert "echo from stdin" in found["script"] and found["dependency"].startswith(f"afterok:{held}")
    for _ in range(8):
        cluster.sbatch("true", "--hold")
    assert scripts_asked() <= 9


def test_the_first_answer_quotes_a_piped_script_that_is_slow_to_fetch(new_cluster, sjtop, scratch):
    cluster = new_cluster()
    array = cluster.sbatch("echo start\ncat no-such-input", "--array=0-1", "--hold")
    cluster.run(["scontrol", "release", f"{array}_0"])
    cluster.wait_accounted(f"{array}_0")
    slow = wrapped(cluster, scratch, "scontrol", '[ "$1" != write ] || sleep 0.7')
    assert sjtop.json("report", array, env=slow)["arrays"][0]["failures"][0]["cause"]["script_line"] == 3


@pytest.mark.parametrize(
    "words, given",
    [
        (["--hold", "job.sh", "--json", "-h"], ""),
        (["--hold"], FIRST),
        (["--hold"], "no script\n"),
        (["--hold", "-Q", "job.sh"], ""),
        (["--wait", "--wrap", "exit 7"], ""),
        (["-p", "nowhere", "job.sh"], ""),
        (["--no-such-option"], ""),
        (["missing.sh"], ""),
        (["--test-only", "job.sh"], ""),
        (["--version"], ""),
        (["--help"], ""),
        (["--hold", "-n1", ":", "-n1", "job.sh"], ""),
    ],
)
def test_submit_answers_as_sbatch_does(cluster, sjtop, script, words, given):
    def outcome(*command, **options):
        before = cluster.queued_jobs()
        result = sjtop(*command, *words, input=given, **options)
        return re.sub(r"job \d+", "job N", result.stdout), result.status, "--wait" in words or len(cluster.queued_jobs() - before)

    assert outcome("submit") == outcome(program="sbatch")


def test_submit_keeps_a_script_from_stdin_and_a_quiet_job(cluster, sjtop, script):
    long = FIRST + "# filler\n" * 30000
    job = submit(sjtop, "--hold", input=long)
    assert submission(sjtop, job)["script"] == long == cluster.run(["scontrol", "write", "batch_script", job, "-"])
    assert sjtop("submit", "-Q", "--hold", "-J", "hushed", "job.sh", "a b").status == 0
    assert submission(sjtop, cluster.run(["squeue", "-hn", "hushed", "-o", "%i"]).strip())["command"][-1] == "a b"
    left = sjtop("-c", f"{sjtop.path} submit --hold job.sh >/dev/null; cat", program="sh", input="the next line\n")
    assert left.stdout == "the next line\n"


def test_submit_warns_of_what_sbatch_will_see(cluster, sjtop, script):
    script.write_text("#!/bin/bash\n#SBATCH -p nowhere\n#SBATCH -t 5\ntrue\n")
    partition = cluster.run(["sinfo", "-ho", "%R"]).split()[0]
    assert "job.sh:2: critical" in sjtop("submit", "job.sh").stderr
    assert sjtop("submit", "--hold", "-p", partition, "--comment", 'a "b" #c', "job.sh").stderr == ""
    assert sjtop("submit", "--hold", "job.sh", env={"SBATCH_PARTITION": partition}).stderr == ""
    script.write_text(BROKEN)
    result = sjtop("submit", "--hold", "-t5", "job.sh")
    assert result.status == 0 and "Submitted" in result.stdout and "critical" in result.stderr


@pytest.mark.parametrize("answer, status", [("n", 1), ("y", 0)])
def test_submit_asks_on_a_terminal_about_a_critical_warning(cluster, screen, script, answer, status):
    script.write_text(BROKEN)
    before = cluster.queued_jobs()
    shown = screen("submit", "--hold", "job.sh")
    shown.wait_for("anyway")
    shown.keys(answer, "Enter")
    assert shown.wait_exit() == status and len(cluster.queued_jobs() - before) == 1 - status
    script.write_text(FIRST)
    assert screen("submit", "--hold", "job.sh").wait_exit() == 0


def test_several_at_once_lose_nothing(cluster, sjtop, script):
    running = [sjtop.popen("submit", "--parsable", "--hold", "job.sh", f"word {number}") for number in range(6)]
    watchers = [sjtop.popen("list") for _ in range(2)]
    jobs = [process.communicate()[0].strip() for process in running]
    assert [process.wait() for process in watchers] == [0, 0]
    assert [submission(sjtop, job)["command"][-1] for job in jobs] == [f"word {number}" for number in range(6)]


def test_damage_costs_only_what_it_hit(cluster, sjtop, script):
    jobs = [submit(sjtop, "--hold", "job.sh", word) for word in ("kept", "changed", "cut")]
    (lines,) = archive_of(sjtop).glob("jobs-*")
    (stored,) = archive_of(sjtop).glob("script-*")
    lines.write_bytes(b"\0\xff junk\n" + lines.read_bytes().replace(b"changed", b"chanGed")[:-30])
    stored.write_text(EDITED)
    jobs.append(submit(sjtop, "--hold", "job.sh", "later"))
    found = [submission(sjtop, job) for job in jobs]
    assert [each["exact"] for each in found] == [True, False, False, True]
    assert {each["script"] for each in found} == {FIRST}


FAULTY_HOME = r"""
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int fault_is(const char *name) { return strcmp(getenv("FAULT"), name) == 0; }
DIR *opendir(const char *path) {
    while (strstr(path, "/archive/") && fault_is("hung")) pause();
    return ((DIR *(*)(const char *))dlsym(RTLD_NEXT, "opendir"))(path);
}
ssize_t write(int fd, const void *bytes, size_t len) {
    ssize_t (*real)(int, const void *, size_t) = dlsym(RTLD_NEXT, "write");
    char link[64], path[4096] = "";
    sprintf(link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, "/archive/1/")) return real(fd, bytes, len);
    while (fault_is("hung")) pause();
    while (fault_is("slow") && access("thawed", F_OK) != 0) usleep(50000);
    if (fault_is("slow")) return real(fd, bytes, len);
    if (!fault_is("read-only")) real(fd, bytes, len / 2);
    if (fault_is("killed")) raise(SIGKILL);
    errno = fault_is("read-only") ? EROFS : EDQUOT;
    return -1;
}
"""


def faulty_home(sjtop, scratch, fault):
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", scratch / "fault.so", "-ldl"], input=FAULTY_HOME, text=True, check=True)
    asan = sjtop.prepare().env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": scratch / "fault.so", "FAULT": fault, "ASAN_OPTIONS": asan}


def test_a_home_that_stalls_keeps_the_submission_without_holding_it_up(cluster, sjtop, scratch, workdir, script):
    job = submit(sjtop, "--hold", "job.sh", "x y", env=faulty_home(sjtop, scratch, "slow"))
    (workdir / "thawed").touch()
    wait_until(lambda: submission(sjtop, job)["command"][-1:] == ["x y"], "the exact words", timeout=20)


@pytest.mark.parametrize("fault", ["killed", "quota", "read-only", "hung"])
def test_a_faulty_home_costs_nothing_else(cluster, sjtop, screen, scratch, script, fault):
    faulty = faulty_home(sjtop, scratch, fault)
    before = submit(sjtop, "--hold", "job.sh", "before")
    during = submit(sjtop, "-J", f"once-{fault}", "--wrap", "no-such-program", env=faulty)
    cluster.wait_accounted(during)
    assert cluster.run(["sacct", "-nXP", "-o", "JobID", "--name", f"once-{fault}"]).split() == [during]
    result = sjtop("report", during, "--json", env=faulty)
    assert (result.status, result.stderr) == (0, "") and "no-such-program" in str(result.json()["jobs"][0]["cause"])
    screen(env=faulty).wait_for(rf"\b{before} +job\.sh")
    after = submit(sjtop, "--hold", "job.sh", "after")
    assert [submission(sjtop, job)["command"][-1] for job in (before, after)] == ["before", "after"]


def test_submit_survives_its_own_failures(cluster, sjtop, script):
    before = cluster.queued_jobs()
    submit(sjtop, "--hold", "job.sh", config="[[[ nonsense")
    submit(sjtop, "--hold", "job.sh", env={"HOME": "/dev/null", "XDG_STATE_HOME": "/dev/null/x"})
    config = sjtop.home() / ".config/sjtop/sjtop.conf"
    config.unlink()
    os.mkfifo(config)
    submit(sjtop, "--hold", "job.sh")
    assert len(cluster.queued_jobs() - before) == 3


def test_the_setting_turns_it_off(cluster, sjtop, script):
    submit(sjtop, "--hold", "job.sh", config="[history]\narchive = no\n")
    assert sjtop("list").status == 0 and not archive_of(sjtop).parent.exists()


@pytest.mark.parametrize("count, size", [(2100, 10), (30, 2_000_000)])
def test_the_oldest_are_dropped(cluster, sjtop, script, count, size):
    archive_of(sjtop).mkdir(parents=True)
    for number in range(count):
        path = archive_of(sjtop) / f"script-{number}"
        path.touch()
        os.truncate(path, size)
        os.utime(path, (1000 + number, 1000 + number))
    job = submit(sjtop, "--hold", "job.sh")
    left = {path.name: path.stat().st_size for path in archive_of(sjtop).iterdir()}
    assert len(left) < 2000 and sum(left.values()) < 50_000_000
    assert "script-0" not in left and f"script-{count - 10}" in left and submission(sjtop, job)["exact"]


def test_the_submission_in_a_report_hides_secrets_and_nothing_else(cluster, sjtop, workdir):
    (workdir / "job.sh").write_text("#!/bin/sh\nexport DB_PASSWORD=kelp-forest-77\n")
    words = ["--parsable", "--export=ALL,SAMPLE=estuary-12,HF_TOKEN=crab-claw-41", "job.sh", "--password", "eel-grass-93"]
    job = sjtop("submit", *words).stdout.strip()
    cluster.wait_accounted(job)
    found = sjtop.json("report", job)["jobs"][0]["submission"]
    assert found["command"][2:] == ["--export=ALL,SAMPLE=estuary-12,HF_TOKEN=" + "*" * 12, "job.sh", "--password", "*" * 12]
    assert found["script"] == "#!/bin/sh\nexport DB_PASSWORD=" + "*" * 14 + "\n"
