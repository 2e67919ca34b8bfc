"""Getting into jobs of every kind, and what is shown where that fails."""

import os
import platform
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BUILD, wait_until
from harness.live import QUICK, follow, probe_steps, probes, start, wait_clean, wrapped_srun

IDLE = "touch ready; while [ ! -e stop ]; do sleep 0.2; done"
REFUSE = "{ echo 'srun: error: Unable to create step: Access/permission denied' >&2; exit 1; }"


def commands(report):
    return [re.sub(r"^\S*/", "", process["command"]) for node in report["nodes"] for process in node["processes"]]


def derived_exit_code(cluster, job):
    (cluster.workdir / "stop").touch()
    return cluster.wait_accounted(job, "DerivedExitCode")[0]["DerivedExitCode"]


def test_array_tasks(cluster, sjtop):
    array = cluster.sbatch("exec sleep 30$SLURM_ARRAY_TASK_ID", "--array=1-2")
    cluster.wait_state(array, "RUNNING")
    for task in "12":
        report = follow(sjtop, f"{array}_{task}", lambda report: commands(report) == [f"sleep 30{task}"], "its sleep")
        assert report["id"] == f"{array}_{task}"
    assert f"Showing {array}_" in sjtop("live", array).stderr


def test_heterogeneous_components(cluster, sjtop):
    script = "srun --het-group=1 sleep 301 & exec sleep 300"
    leader = cluster.sbatch(script, "-w", "n1", "-c2", ":", "-w", "n2", "-c4")
    wait_until(lambda: cluster.state(leader).split() == ["RUNNING"] * 2, "both components", 90)
    for component, node, cpus in (0, "n1", 2), (1, "n2", 4):
        report = follow(sjtop, f"{leader}+{component}", lambda report: f"sleep 30{component}" in commands(report), "it")
        assert [(each["name"], len(each["cores"])) for each in report["nodes"]] == [(node, cpus)]


def test_an_salloc_allocation(cluster, sjtop):
    sjtop.popen("-N2", "-J", "shell", "srun", "sleep", "300", program="salloc")
    job = wait_until(lambda: cluster.run(["squeue", "-h", "-tR", "-n", "shell", "-o", "%i"]).strip(), "salloc")
    follow(sjtop, job, lambda report: commands(report) == ["sleep 300"] * 2, "both tasks")


def test_sjtop_inside_another_job(cluster, sjtop, workdir):
    job = start(cluster, "touch ready; exec sleep 300", "-N2", "--ntasks-per-node=4")
    inner = f"SRUN_CPUS_PER_TASK=1 SLURM_EXACT=1 {shlex.quote(str(sjtop.path))} live {job} --json"
    result = sjtop("-w", "n2", "--mem=2000", "sh", "-c", inner, program="srun")
    report = result.json()
    assert report["source"] == "probe" and [len(node["cores"]) for node in report["nodes"]] == [4, 4]
    assert commands(report) == ["sleep 300"]


def test_gpus_per_task_shows_every_gpu_of_the_job(cluster, sjtop):
    job = start(cluster, IDLE, "-n2", "--gpus-per-task=1", "-w", "n1")
    (node,) = sjtop.json("live", job)["nodes"]
    assert [(gpu["id"], gpu["busy_pct"]) for gpu in node["gpus"]] == [(0, None), (1, None)]


def probe_exit_codes(cluster, job):
    (cluster.workdir / "stop").touch()
    rows = cluster.wait_accounted(job, "JobName", "ExitCode")
    return [row["ExitCode"] for row in rows if row["JobName"] == "sjtop-probe"]


needs_bcast = pytest.mark.skipif(os.geteuid() != 0, reason="only a slurmd of root's takes --bcast")
# As if the probe's directory were not on the nodes.
HIDE = '[[ $* == *--bcast* || $1 == --version ]] || set -- "${@:1:$#-1}" /not/on/the/nodes'


@needs_bcast
def test_a_probe_off_the_shared_filesystem_is_sent(cluster, sjtop, scratch):
    job = start(cluster, IDLE, "-N2")
    (scratch / "scontrol").write_text("#!/bin/sh\necho login\n")
    (scratch / "scontrol").chmod(0o755)
    (scratch / "bin").mkdir()
    for name in "sjtop", "sjtop-probe":
        shutil.copy(BUILD / name, scratch / "bin")
    env = wrapped_srun(cluster, scratch, f'echo "$@" >{scratch}/asked; {HIDE}')
    report = sjtop.json("live", job, env=env, program=scratch / "bin/sjtop")
    assert report["source"] == "probe" and not any(node["stale"] for node in report["nodes"])
    wait_clean(cluster, job)
    assert not Path(re.search(r"--bcast=(\S+)", (scratch / "asked").read_text())[1]).exists()
    assert probe_exit_codes(cluster, job) == ["0:0"]


@needs_bcast
def test_a_path_that_the_nodes_lack_after_all(cluster, sjtop, scratch):
    job = start(cluster, IDLE, "-N2")
    report = sjtop.json("live", job, env=wrapped_srun(cluster, scratch, HIDE))
    assert report["source"] == "probe" and not any(node["stale"] for node in report["nodes"])
    assert probe_exit_codes(cluster, job) == ["2:0", "0:0"]


@needs_bcast
def test_a_probe_that_the_nodes_cannot_run(cluster, sjtop, scratch):
    job = start(cluster, IDLE, "-N2")
    for name in "sjtop", "sjtop-probe":
        program = bytearray((BUILD / name).read_bytes())
        if name == "sjtop-probe":
            program[18:20] = b"\xfe\xfe"  # ELF's machine type
        (scratch / name).write_bytes(program)
        (scratch / name).chmod(0o755)
    env = wrapped_srun(cluster, scratch, f'echo "$@" >{scratch}/asked')
    report = sjtop.json("live", job, program=scratch / "sjtop", env=env)
    Path(re.search(r"--bcast=(\S+)", (scratch / "asked").read_text())[1]).unlink()
    assert report["source"] == "sstat" and "cannot run on the job's nodes" in report["reason"]
    assert len(probe_exit_codes(cluster, job)) == 2


@pytest.mark.skipif(platform.machine() != "x86_64", reason="linux32 must change the machine's name")
@pytest.mark.parametrize("source", ["auto", "cli"])
def test_nodes_of_another_architecture_get_no_step(cluster, sjtop, scratch, source):
    job = start(cluster, IDLE, "-N2")
    real = shutil.which("scontrol", path=cluster.env["PATH"])
    (scratch / "scontrol").write_text(f'#!/bin/sh\n[ "$2" != aliases ] || exec echo login\nexec {real} "$@"\n')
    (scratch / "scontrol").chmod(0o755)
    env = {"PATH": f"{scratch}:{cluster.env['PATH']}"}
    report = sjtop.json(sjtop.path, "live", job, "--source", source, env=env, program="linux32")
    assert report["source"] == "sstat" and "another CPU architecture" in report["reason"]
    assert sjtop.json("live", job, "--source", source, env=env)["source"] == "probe"
    assert probe_exit_codes(cluster, job) == ["0:0"]


def test_noise_from_prologs(cluster, sjtop, scratch):
    prolog = scratch / "prolog"
    prolog.write_text("#!/bin/sh\necho 'print @sjtop n1 V 1 0'\nprintf 'print Welcome \\033[2J'\n")
    prolog.chmod(0o755)
    job = start(cluster, IDLE, "-N2")
    noisy = f'[ "$1" = --version ] || {{ printf "no newline"; set -- --task-prolog={prolog} "$@"; }}'
    report = sjtop.json("live", job, env=wrapped_srun(cluster, scratch, noisy))
    assert [node["stale"] for node in report["nodes"]] == [False, False]


@pytest.mark.slow
def test_one_node_at_a_time_where_wide_steps_are_refused(cluster, screen, scratch):
    job = start(cluster, IDLE, "-N2")
    s = screen(job, env=wrapped_srun(cluster, scratch, f'[[ $* != *--nodes=2* ]] || {REFUSE}'), size=(160, 24))
    s.wait_for(r"permission denied.*Only the selected node is sampled")
    s.wait_for(r"n1 +CPU.*\n(.*\n)+ n2 not in view")
    s.keys("Down")
    s.wait_for(r">n2 +CPU")
    wait_until(lambda: list(probes(cluster)) == ["n2"], "the first step to end")


def test_sstat_where_every_step_is_refused(cluster, sjtop, screen, scratch, load):
    job = start(cluster, f"{load} --mem 200 --ready ready --until stop", "-N2", "--mem=500M")
    env = wrapped_srun(cluster, scratch, f'[ "$1" = --version ] || {REFUSE}')
    wait_until(lambda: (sjtop.json("live", job, env=env)["mem_used_bytes"] or 0) > 200 << 20, "sstat's memory")
    report = sjtop.json("live", job, env=env)
    assert report["source"] == "sstat" and "permission denied" in report["reason"]
    assert [(node["cores"], node["mem_used_bytes"]) for node in report["nodes"]] == [([], None)] * 2
    s = screen(job, env=env, size=(160, 24))
    s.wait_for(r"permission denied.*These figures come from sstat")
    s.wait_for(r"MEM \[▇+ +20\dM/1000M\]")


def test_someone_elses_job_gets_no_step_even_from_root(cluster, sjtop, other_user):
    theirs = start(cluster, IDLE, user=other_user)
    report = sjtop.json("live", theirs, "--probe")
    assert report["source"] == "sstat" and "someone else's job" in report["reason"]
    mine = start(cluster, IDLE)
    report = sjtop.json("live", mine, user=other_user)
    assert report["source"] == "nodes" and report["nodes"][0]["node_load"] is not None
    assert re.search(r"n\d \[.*load [\d.]+ of 8\]", sjtop("live", mine, user=other_user).stdout)
    for job in theirs, mine:
        assert "sjtop-probe" not in [row["JobName"] for row in cluster.sacct(job, "JobName")]


def test_a_job_almost_out_of_memory_is_asked_about(cluster, sjtop, screen, load):
    job = start(cluster, f"{load} --mem 760 --ready ready --until stop", "--mem=800")
    wait_until(lambda: re.search(r"7\d\d\d\d\dK", cluster.run(["sstat", "-an", "-j", job, "-o", "MaxRSS"])), "sstat")
    wait_until(lambda: cluster.squeue(job, "TimeUsed") >= "0:04", "the job to be old enough for sstat")
    result = sjtop("live", job)
    assert "almost out of memory" in result.stdout and "--probe" in result.stderr
    assert "almost out of memory" in " ".join(sjtop("doctor").stdout.split())
    result = sjtop("record", job)
    assert result.status == 1 and "almost out of memory" in result.stderr
    s = screen(job)
    s.wait_for("almost out of memory")
    assert probe_steps(cluster, job) == []
    s.keys("P")
    s.wait_for("Start it anyway")
    s.keys("y")
    s.wait_for(r"n\d +CPU")
    s.wait_for(r"(?s)memory nearly full.*76\dM/800M")


@pytest.mark.slow
def test_a_suspended_job(cluster, sjtop, screen):
    job = start(cluster, IDLE)
    s = screen(job, config=QUICK)
    s.wait_for(r"n\d +CPU")
    cluster.run(["scontrol", "suspend", job])
    s.wait_for("The job is suspended")
    assert "suspended" in sjtop.json("live", job)["reason"]
    cluster.run(["scontrol", "resume", job])
    s.wait_for(r"n\d +CPU")
    wait_until(lambda: len(probe_steps(cluster, job)) == 1, "one step")
    assert derived_exit_code(cluster, job) == "0:0"


@pytest.mark.slow
def test_a_job_requeued_while_watched(cluster, screen, load):
    script = f'exec {load} --mem $((${{SLURM_RESTART_COUNT:-0}} ? 50 : 300)) --ready ready --until stop'
    job = start(cluster, script, "--requeue")
    s = screen(job, config=QUICK)
    s.wait_for(r"peak 30\dM")
    cluster.run(["scontrol", "requeue", job])
    s.wait_for("PENDING", timeout=60)
    wait_until(lambda: not probes(cluster), "the old probe to end")
    cluster.run(["scontrol", "update", f"job={job}", "StartTime=now"])
    s.wait_for(r"peak 5\d(\.\d)?M", timeout=60)


def test_the_sites_cap_on_nodes(cluster, sjtop, scratch):
    for directory in "bin", "etc":
        (scratch / "site" / directory).mkdir(parents=True)
    for name in "sjtop", "sjtop-probe":
        shutil.copy(BUILD / name, scratch / "site/bin")
    (scratch / "site/etc/sjtop.conf").write_text("[site]\nmax_probe_nodes = 1\n")
    job = start(cluster, IDLE, "-N2")
    report = sjtop.json("live", job, "--probe", program=scratch / "site/bin/sjtop")
    assert "at most 1 node" in report["reason"] and report["cpu_pct"] is None
    assert [node["stale"] for node in report["nodes"]] == [False, True]
