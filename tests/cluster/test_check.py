"""`sjtop check`, with sbatch itself as the judge."""

import getpass
import json
import os
import re
import shlex

import pytest
from harness import ROOT, wait_until
from site_limits import add_accounts, add_qos

CORRECT = sorted((ROOT / "tests/data/scripts").glob("*.sbatch"))


def write(workdir, directives, body="srun true"):
    path = workdir / "job.sh"
    path.write_text(f"#!/bin/sh\n#SBATCH {directives}\n{body}\n")
    return path


def check(sjtop, path, *options):
    result = sjtop("check", path, "--json", *options)
    answer = json.loads(result.stdout)
    serious = [each for each in answer["findings"] if each["severity"] != "info"]
    assert result.status == (3 if serious else 0)
    return answer, serious


def sbatch_accepts(cluster, path):
    command = shlex.join(["sbatch", "--test-only", str(path)]) + " >/dev/null 2>&1 && echo yes"
    return bool(cluster.run(["sh", "-c", command], check=False))


@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.stem)
def test_correct_scripts_pass_and_reserve_what_slurm_says(cluster, sjtop, workdir, path):
    (workdir / "venv/bin").mkdir(parents=True)
    for name in "point", "solver", "simulate", "train.py", "venv/bin/activate", "venv/bin/python", "venv/bin/mpirun":
        (workdir / name).touch(0o755)
    answer = sjtop.json("check", path, env={"PATH": f"{os.environ['PATH']}:{workdir}/venv/bin"})
    assert (answer["findings"], answer["cluster_checked"]) == ([], True)
    assert not cluster.queued_jobs()
    job = cluster.sbatch(path.read_text(), "--hold")
    tres = dict(each.split("=") for each in cluster.squeue(job, "tres-alloc").split("\n")[0].split(","))
    size, unit = re.fullmatch(r"([\d.]+)([MG])", tres["mem"]).groups()
    reserves = answer["reserves"]
    assert (reserves["cpus"], reserves["nodes"]) == (int(tres["cpu"]), int(tres["node"]))
    assert reserves["gpus"] == int(tres.get("gres/gpu", 0))
    assert reserves["mem_bytes"] == float(size) * (1 << (20 if unit == "M" else 30))


DIRECTIVES = """
    -t 1-2|-t 1:2:3|-t 1:2|-t 1-2:3|-t 0|-t UNLIMITED|-t 2h|-t 1:2:3:4|-t 1.5|-t 1:|--time|--tim=5|--time-m=5
    --mem=1g|--mem=1GB|--mem=1.5G|--mem=1X|--mem 1G|--mem = 1G|--mem=9G|--mem=8000M|--mem=1G --mem-per-cpu=1G
    -n 0|-n two|-n16|-n17|-N3|-N1-2|-N2-1|-N1 -n9|-c9|-c8 -n2|-c5 -n3|-c4 --mem-per-cpu=3G|--ntasks-per-node=9
    -a 1-5:2%2|-a 5-1|-a x|-a 1,3|-a 0-200000|--gres=gpu|--gres=gpu:3|--gres=gpu:v100:1|--gres=gpu:a100|--gpus=2
    --gpus=3|--gres=gpu=1|--gres=gpu:a100=1|--gpus=a100=1|-J 'a b'|-J a b|-J a\\ b|-J "a|-J a#b c|--hold=1|-HQ|-p nope|-p debug --gres=gpu:1
    -C fast|-A nobody|--qos=nope|--mail-type=end|--mail-type=sometimes|-d soon:1|--cpus_per_task=2|--exclusive
    -p debug,nope|-p debug,main|--gres=gpu:A100:1|--gres=GPU:1|--gres=tmp:10G|-a 1,2,|--mincpus=8|--mincpus=9
    --gpus=1 --mem-per-gpu=7G|--gpus=1 --mem-per-gpu=9G|--gpus=1 --cpus-per-gpu=8|--gpus=1 --cpus-per-gpu=9
    --gpus=1 --cpus-per-gpu=2 -c2|--gpus=1 --ntasks-per-gpu=1 --ntasks-per-node=1|--exclusive --oversubscribe
    -w n1|-w n1 -N1 -n9|-w n1 -N1 --gres=gpu:1|-w n2 -p debug|-w n1 -x n1|-x n1|-x n[1-2]|-x n1 -N2|-x n1 -n9
    --exclusive=user|--exclusive=yes|--hint=nomultithread|--hint=fast|--kill-on-invalid-dep=maybe|-t5 --time-min=5
    -t5 --time-min=6|--signal=B:USR1@90|--signal=sigterm|--signal=b:10@0|--signal=FOO|--signal=USR1@5m|--signal=2@70000
"""


@pytest.mark.slow(60)
@pytest.mark.vm
def test_critical_exactly_where_sbatch_refuses(cluster, sjtop, workdir):
    wrong = []
    for directives in re.split(r"\||\n\s*", DIRECTIVES.strip()):
        path = write(workdir, directives)
        critical = [each for each in check(sjtop, path)[1] if each["severity"] == "critical"]
        if sbatch_accepts(cluster, path) == bool(critical):
            wrong.append((directives, critical))
    assert not wrong


def test_a_warning_for_what_only_the_command_line_could_mend(cluster, sjtop, workdir):
    for directives in "-w n3", "-x n9", "--mem-per-gpu=1G", "--ntasks-per-gpu=1", "-N1 -n3 --ntasks-per-node=2":
        path = write(workdir, f"-t5 {directives}")
        assert not sbatch_accepts(cluster, path), directives
        assert [(each["code"], each["severity"]) for each in check(sjtop, path)[1]] == [("bad-value", "warning")], directives


@pytest.mark.parametrize("time", ["90", "1:30", "1:00:01", "1-2", "1-2:3", "1-0:0:61"])
def test_times_are_read_as_sbatch_reads_them(cluster, sjtop, workdir, time):
    path = write(workdir, f"--time={time} --hold")
    job = cluster.sbatch(path.read_text())
    parts = [int(part) for part in re.split("[-:]", cluster.squeue(job, "TimeLimit"))]
    seconds = sum(part * unit for part, unit in zip(reversed(parts), (1, 60, 3600, 86400)))
    assert check(sjtop, path)[0]["reserves"]["time_s"] == seconds


def test_limits_that_sbatch_lets_through(new_cluster, sjtop, workdir):
    cluster = new_cluster()
    cluster.sacctmgr("modify", "qos", "normal", "set", "MaxTRESMins=cpu=100")
    wait_until(lambda: "MaxTRESMinsPJ=cpu=100" in cluster.run(["scontrol", "show", "assoc_mgr"]), "the limit")
    for directives, words, reason in [
        ("-c4 -t30", "QOS normal allows one job 100 CPU-minutes. This job needs 120.", "QOSMaxCpuMinutes"),
        ("-p debug -t30", "partition debug allows 00:20:00", "PartitionTimeLimit"),
    ]:
        path = write(workdir, directives)
        (finding,) = check(sjtop, path, "-u", getpass.getuser())[1]
        assert (finding["code"], finding["line"]) == ("over-limit", 2)
        assert words in finding["message"]
        job = cluster.sbatch(path.read_text())
        wait_until(lambda: reason in cluster.squeue(job, "Reason"), reason)
    assert not check(sjtop, write(workdir, "-c4 -t25"))[1]


@pytest.mark.vm
def test_accounts_and_qos_are_let_in_exactly_where_slurm_lets_them(new_cluster, sjtop, workdir):
    """Names count in any letter case, and from Slurm 23.02 a partition's lists cover subaccounts."""
    cluster = new_cluster("EnforcePartLimits=ALL")
    add_accounts(cluster, "faculty", "lab")
    add_qos(cluster, "brief", "MaxWall=10", "Flags=DenyOnLimit")
    for name, rule in ("for", "AllowAccounts=faculty"), ("against", "DenyAccounts=faculty"), ("quick", "AllowQos=brief"):
        cluster.run(["scontrol", "create", f"PartitionName={name}", "Nodes=n1", rule])
    verdicts = {}
    for directives in (
        "-A Lab -t5",
        "-A LAB -q Brief -t5",
        "-A LAB -q Brief -t20",
        "-p quick -q BRIEF -t5",
        "-p quick -q Normal -t5",
        "-A Labs -t5",
        "-p for -A lab -t5",
        "-p against -A lab -t5",
    ):
        path = write(workdir, directives)
        serious = check(sjtop, path)[1]
        verdicts[directives] = sbatch_accepts(cluster, path)
        assert [each["severity"] for each in serious] == ([] if verdicts[directives] else ["critical"]), (directives, serious)
    assert verdicts["-A LAB -q Brief -t5"] and not verdicts["-A LAB -q Brief -t20"]
    assert verdicts["-p for -A lab -t5"] == (cluster.version >= (23, 2)) != verdicts["-p against -A lab -t5"]


def test_without_a_cluster_and_without_running_anything(sjtop, workdir):
    path = write(workdir, "-t5 -n4 -J $(touch${IFS}ran)", "touch ran\n./a.out")
    answer, serious = check(sjtop, path)
    assert sorted(each["code"] for each in serious) == ["bad-value", "tasks-unused"]
    assert answer["cluster_checked"] is False
    assert not (workdir / "ran").exists()


def test_files_that_are_no_script(sjtop, workdir):
    assert "No such file" in sjtop("check", workdir / "none").stderr
    assert "4 MiB" in sjtop("check", "/dev/zero").stderr
    path = workdir / "wide.sh"
    path.write_text("#!/bin/sh\ntrue\n", encoding="utf-16")
    assert "UTF-16" in check(sjtop, path)[1][0]["message"]


def codes(sjtop, path, **options):
    answer = sjtop("check", path, "--json", **options).json()
    return [(each["line"], each["code"], each["severity"]) for each in answer["findings"]]


def test_bash_judges_the_syntax_and_runs_nothing(sjtop, workdir):
    (workdir / "startup").write_text("touch ran\n")
    broken = write(workdir, "-t5", "touch ran\nif true; then\n  date\ndone")
    assert codes(sjtop, broken, env={"BASH_ENV": workdir / "startup"}) == [(6, "script-syntax", "critical")]
    assert not (workdir / "ran").exists()
    for body in "shopt -s extglob\nls !(a|b)", "exit\n)) an archive's bytes":
        assert codes(sjtop, write(workdir, "-t5", body)) == []
    text = sjtop("check", write(workdir, "-t5")).stdout
    assert "Checked: the directives" in text and "No mistakes" not in text


def test_missing_paths_are_those_that_fail_the_job(cluster, sjtop, workdir):
    (workdir / "data").mkdir()
    (workdir / "data/in.txt").write_text("x\n")
    cases = {"cd data\ncat <in.txt": None, "cd date": 3, "cd data\ncat <out.txt": 4, "srun no-such-solver": 3, ". env/bin/activate": 3}
    jobs = {}
    for body, line in cases.items():
        path = write(workdir, "-t5", body)
        assert codes(sjtop, path) == ([(line, "path-missing", "warning")] if line else []), body
        jobs[cluster.sbatch(path.read_text())] = "FAILED" if line else "COMPLETED"
    for job, state in jobs.items():
        cluster.wait_state(job, state)

    (workdir / "conda/envs/torch").mkdir(parents=True)
    conda = {"CONDA_EXE": workdir / "conda/bin/conda"}
    assert codes(sjtop, write(workdir, "-t5", "conda activate torch"), env=conda) == []
    assert codes(sjtop, write(workdir, "-t5", "conda activate troch"), env=conda) == [(3, "path-missing", "warning")]
    assert codes(sjtop, write(workdir, "-t5", "module load x\nno-such-solver")) == [(4, "path-missing", "info")]


def test_memory_for_each_task_gets_the_option_that_exists(sjtop, workdir):
    (finding,) = check(sjtop, write(workdir, "-t5 --mem-per-task=2G"))[1]
    assert "Did you mean --mem-per-cpu?" in finding["message"]
