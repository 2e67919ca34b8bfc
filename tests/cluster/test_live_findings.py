"""Live findings on real jobs, and GPUs through a stand-in for NVIDIA's library."""

import os
import re
import shutil
import sys

import pytest

import storytelling
from harness import BUILD, CGROUPS, ROOT
from harness.live import MPIRUN, QUICK, codes, follow, start, wrapped_srun
from harness.system import execute
from past_jobs import sql


def message(report, code):
    return next(finding["message"] for finding in report["findings"] if finding["code"] == code)


def raised(sjtop, job, code, **options):
    return message(follow(sjtop, job, lambda report: code in codes(report), code, **options), code)


@pytest.mark.alone
@pytest.mark.skipif(not shutil.which("mpicc"), reason="needs Open MPI")
def test_an_mpi_deadlock(cluster, sjtop, workdir):
    execute(["mpicc", "-O1", "-o", workdir / "ring", ROOT / "tests/workload/ring.c"])
    job = start(cluster, f"touch ready; {MPIRUN} -n 2 ./ring 12 stick", "-N1", "-n2")
    text = raised(sjtop, job, "maybe-hung")
    assert "rate" in cluster.output(job), "it was raised while the job still worked"
    assert re.search(r"The last output was \d+s ago\. Rank 1 on n\d is the odd one", text)


def test_too_many_threads(cluster, sjtop, load):
    job = start(cluster, f"nice -n 19 {load} --busy 6 --ready ready", "-c1")
    assert "6 threads compete for 1 CPU" in raised(sjtop, job, "cpu-oversubscribed")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_two_ranks_bound_to_one_core(cluster, sjtop, load):
    job = start(cluster, f"srun taskset -c {min(os.sched_getaffinity(0))} {load} --busy 1 --ready ready", "-N1", "-n2")
    report = follow(sjtop, job, lambda report: "bound to the same" in str(report["findings"]), "cpu-starved")
    assert "cpu-starved" in codes(report) and not {"cores-idle", "imbalance"} & codes(report)
    assert report["nodes"][0]["cpus_waiting"] > 0.5


@pytest.mark.alone
def test_a_few_of_very_many_threads_stand_for_the_rest(cluster, sjtop, load):
    """A quarter of them are read, so an unscaled sum cannot pass 200."""
    core = min(os.sched_getaffinity(0))
    job = start(cluster, f"exec chrt --idle 0 taskset -c {core} {load} --busy 520 --ready ready", "-c1")
    report = follow(sjtop, job, lambda report: (report["nodes"][0]["cpus_waiting"] or 0) > 200, "many threads to wait",
                    config="[refresh]\nlive = 3s")
    assert report["nodes"][0]["cpus_waiting"] < 800


POOL = """import os, time
table = b"x" * (200 << 20)
for _ in range(4):
    if not os.fork():
        break
else:
    open("ready", "w")
time.sleep(300)"""


@pytest.mark.skipif(CGROUPS, reason="a cgroup counts the pages")
def test_pages_that_a_pool_shares_count_once(cluster, sjtop, workdir):
    (workdir / "pool.py").write_text(POOL)
    job = start(cluster, f"exec {sys.executable} pool.py", "--mem=3000")
    report = sjtop.json("live", job)
    assert 200 << 20 < report["mem_used_bytes"] < 260 << 20
    assert report["nodes"][0]["mem_resident_bytes"] > 1000 << 20 and report["mem_enforced"] == "resident"


def test_a_stalled_job(cluster, sjtop):
    job = start(cluster, "echo started; touch ready; exec sleep 300")
    assert re.search(r"no CPU, GPU or I/O\. See .*\. The last output was \d+s ago", raised(sjtop, job, "stalled"))


def test_the_memory_forecast(cluster, sjtop, load):
    job = start(cluster, f"touch ready; {load} --mem 900 --grow 5 --until stop", "--mem=1000")
    assert re.search(r"reaches the limit in about [2-5] minutes", raised(sjtop, job, "mem-near-limit"))


def stand_in(directory, *flags):
    library = directory / "libnvidia-ml.so.1"
    execute(["cc", "-shared", "-fPIC", *flags, "-o", library, ROOT / "tests/workload/nvml.c"])
    return {"LD_LIBRARY_PATH": str(directory), "STAND_IN_CLIENT": str(directory / "client")}


@pytest.mark.parametrize("flags, limit", [([], 400), (["-DOLD_DRIVER"], None)])
def test_gpus_and_their_processes(cluster, sjtop, workdir, flags, limit):
    job = start(cluster, "echo $$ >client; touch ready; exec sleep 300", "--gres=gpu:2")
    (node,) = sjtop.json("live", job, env=stand_in(workdir, *flags))["nodes"]
    assert node["gpus"] == [
        {"id": n, "name": f"Stand-in {n}", "busy_pct": 80 - 80 * n, "temperature_c": 60 + n,
         "mem_used_bytes": (n + 1 << 30) + (0 if limit else 512 << 20),  # an old driver counts its own
         "mem_total_bytes": 40 << 30, "power_w": 100 + n, "power_limit_w": limit, "shared": False,
         "waiting": False, "uncorrected_errors": limit and 0, "throttle_reasons": limit and []}
        for n in (0, 1)
    ]
    assert [(process["gpu"], process["gpu_mem_bytes"]) for process in node["processes"]] == [(0, 512 << 20)]


def test_a_hot_gpu_and_a_faulty_one(cluster, sjtop, workdir):
    job = start(cluster, "touch ready; exec sleep 300", "--gres=gpu:1")
    env = {**stand_in(workdir), "STAND_IN_CLOCK_REASONS": "0x24", "STAND_IN_ERRORS": "2"}
    report = follow(sjtop, job, lambda report: {"gpu-throttled", "gpu-fault"} <= codes(report), "both", env=env)
    assert report["nodes"][0]["gpus"][0]["throttle_reasons"] == ["power-cap", "heat"]
    assert "too hot" in message(report, "gpu-throttled") and "perhaps before this job" in message(report, "gpu-fault")


def test_a_gpu_that_fell_off_the_bus_before_anyone_watched(cluster, sjtop, workdir):
    job = start(cluster, "touch ready; exec sleep 300", "--gres=gpu:2")
    report = follow(sjtop, job, lambda report: "gpu-fault" in codes(report), "it", env={**stand_in(workdir), "STAND_IN_LOST": "1"})
    assert re.match(r"GPU 1 on n\d no longer answers", message(report, "gpu-fault"))


def test_ntasks_per_gpu_and_gpus_that_the_step_misses(cluster, sjtop, workdir, scratch):
    job = start(cluster, "touch ready; exec sleep 300", "-n4", "--ntasks-per-gpu=2")
    for options, ids, unseen in ('"$@"', [0, 1], 0), ('"${@/gpu:2/none}"', [0, 1], 0), ('"${@/gpu:2/gpu:1}"', [0], 1):
        env = wrapped_srun(cluster, scratch, f'set -- {options}')
        report = sjtop.json("live", job, env={**env, **stand_in(workdir)})
        assert ([gpu["id"] for gpu in report["nodes"][0]["gpus"]], report["gpus_unseen"]) == (ids, unseen)


def test_a_shard_shows_only_the_jobs_own_use(sjtop, workdir):
    job = {"SLURM_JOB_ID": "1", "SLURMD_NODENAME": "gpu", "SLURM_STEP_GPUS": "0", "SLURM_SHARDS_ON_NODE": "2"}
    sleeper = sjtop.popen("300", program="sleep", env=job)
    (workdir / "client").write_text(str(sleeper.pid))
    probe = sjtop.popen(program=BUILD / "sjtop-probe", env={**job, **stand_in(workdir)})
    line = next(line for line in probe.stdout if line.startswith("@sjtop gpu G"))
    assert f" mem={512 << 20} " in line and " shared=1" in line and not re.search(" (busy|power)=", line)


def test_only_the_jobs_own_gpu_is_shown(cluster, screen, workdir):
    start(cluster, "touch ready; exec sleep 300", "--gres=gpu:1")
    job = start(cluster, "touch ready; exec sleep 300", "--gres=gpu:1")
    s = screen(job, env=stand_in(workdir), config=QUICK)
    s.wait_for(r"GPU1\[ +0%\] \[▇+ +2G/40G\] 101/400 W 61 C  Stand-in 1")
    s.wait_for(r"1 of 1 GPUs is idle \(n1: 1\)")
    assert "GPU0" not in s.text()


@pytest.mark.parametrize(
    "variables, figures",
    [
        ({"STAND_IN_GPUS": "1"}, "id=3 name=Stand-in%200 busy=80000 power=100000 cap=400000 mem=1073741824 total=\\d+"),
        ({"STAND_IN_GPUS": "0"}, "id=3"),
        ({"STAND_IN_GPUS": "4", "STAND_IN_MIG": "1"}, "id=3"),
        ({"STAND_IN_MIG": "1", "CUDA_VISIBLE_DEVICES": "MIG-1234"}, "id=3 name=Stand-in%207 mem=8589934592 total=\\d+"),
    ],
    ids=["confined by a cgroup", "no driver", "sliced", "a slice"],
)
def test_what_nvml_cannot_tell_is_unknown(sjtop, workdir, variables, figures):
    job = {"SLURM_JOB_ID": "1", "SLURMD_NODENAME": "gpu", "SLURM_STEP_GPUS": "3"}
    probe = sjtop.popen(program=BUILD / "sjtop-probe", env={**job, **stand_in(workdir), **variables})
    line = next(line for line in probe.stdout if line.startswith("@sjtop gpu G"))
    temperature = r" temp=6\d" if "name=" in figures else ""
    assert re.fullmatch(rf"@sjtop gpu G {figures}( (throttle|ecc|newecc|lost|shared)=0)*{temperature} \w{{8}}\n", line)
    probe.stdin.close()
    assert probe.wait(30) == 0


@pytest.mark.slow(20)
@pytest.mark.skipif(CGROUPS, reason="a cgroup counts the pages")
def test_advice_for_a_pool_goes_by_the_figure_that_the_site_enforces(new_cluster, sjtop, workdir):
    (workdir / "pool.py").write_text(POOL.replace("time.sleep(300)", "while not os.path.exists('stop'): time.sleep(0.1)"))
    advised = []
    for conf in ("", "JobAcctGatherParams="):
        (workdir / "stop").unlink(missing_ok=True)
        cluster = sjtop.cluster = new_cluster(conf)
        job = storytelling.submit(sjtop, f"sjtop record\n{sys.executable} pool.py", "--mem=6000", "-t5", config=storytelling.QUICK)
        storytelling.wait_slices(sjtop, job, 15)
        (workdir / "stop").touch()
        cluster.wait_accounted(job)
        advised += [option for option in sjtop.json("report", job)["jobs"][0]["advice"] if "mem" in option]
    enforced, held = (int(re.fullmatch(r"--mem=(\d+)M", option)[1]) for option in advised)
    assert enforced > 1100 and 220 < held < 400


def test_ranks_that_share_one_cpus_time_are_not_called_serial(cluster, sjtop, workdir):
    """By accounting's figures alone the two jobs are alike."""
    (workdir / "job.sh").write_text("#!/bin/sh\n#SBATCH -n4 -N1\nmpirun() { :; }\nmpirun ./solver\n")
    job = cluster.run(["sbatch", "--parsable", "job.sh"]).strip()
    plain = cluster.sbatch("true", "-n4", "-N1")
    for each in (job, plain):
        cluster.wait_accounted(each)
    mine = f"job_db_inx IN (SELECT job_db_inx FROM lab_job_table WHERE id_job IN ({job}, {plain}))"
    sql(cluster, f"UPDATE lab_step_table SET time_start = time_end - 1000, user_sec = 950 WHERE {mine};"
        f"UPDATE lab_job_table SET time_submit = time_end - 1000, time_start = time_end - 1000"
        f" WHERE id_job IN ({job}, {plain});")
    found = [codes(sjtop.json("report", each)["jobs"][0]) for each in (job, plain)]
    assert [("cpu-low" in each, "cpu-serial" in each) for each in found] == [(True, False), (True, True)]
