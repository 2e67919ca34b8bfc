"""Jobstats' figures, in the form that it writes into AdminComment."""

import base64
import gzip
import json

import pytest

GIB = 1 << 30
TITLES = "JobID|State|Elapsed|Timelimit|AllocCPUS|NNodes|NodeList|AllocTRES|TotalCPU|NTasks|MaxRSS|AdminComment\n"


def packed(text):
    return "JS1:" + base64.b64encode(gzip.compress(text.encode())).decode()


def comment(**nodes):
    return packed(json.dumps({"nodes": nodes, "total_time": 3600, "gpus": 0}))


def node(cpu_s, used, **more):
    return {"cpus": 4, "total_time": cpu_s, "used_memory": used, "total_memory": 8 * GIB, **more}


def save(workdir, text, nodes=1, gres=""):
    """An hour on 4 CPUs and 8 GiB a node. By Slurm it used one CPU and all the memory of a node."""
    job = f"7|COMPLETED|01:00:00|01:30:00|{4 * nodes}|{nodes}|n[1-{nodes}]|cpu={4 * nodes},{gres}mem={8 * nodes}G,node={nodes}"
    step = "7.batch|COMPLETED|01:00:00||4|1|n1|cpu=4,mem=8G,node=1|01:00:00|1|8G|"
    (workdir / "saved.txt").write_text(f"{TITLES}{job}|01:00:00|||{text}\n{step}\n")


def report(sjtop):
    (job,) = sjtop.json("report", "--from", "saved.txt")["jobs"]
    return job, {finding["code"]: finding["message"] for finding in job["findings"]}


def test_its_figures_replace_slurms_and_are_named(sjtop, workdir):
    save(workdir, comment(n1=node(12960.0, 4 * GIB)))
    job, findings = report(sjtop)
    assert (job["cpu_pct"], job["mem_pct"], job["jobstats"]["used_for"]) == (90, 50, ["cpu", "memory"])
    assert not {"cpu-serial", "cpu-low", "mem-near-limit"} & set(findings)
    assert "From Jobstats: CPU, Memory." in sjtop("report", "--from", "saved.txt").stdout


def test_each_node_and_gpu_is_judged(sjtop, workdir):
    gpus = {"gpu_utilization": {"2": 80, "3": 0}, "gpu_used_memory": {"2": GIB}, "gpu_total_memory": {"2": 2 * GIB, "3": 2 * GIB}}
    save(workdir, comment(n1=node(14400, 7.75 * GIB, **gpus), n2=node(3, GIB / 4)), 2, "gres/gpu=2,")
    job, findings = report(sjtop)
    assert (job["mem_pct"], job["mem_node_pct"], job["gpu_pct"]) == (50, pytest.approx(96.88), 40)
    assert "1 of its 2 nodes, such as n2" in findings["nodes-idle"] and "1 of 2 GPUs" in findings["gpu-idle"]
    assert job["jobstats"]["nodes"][0]["gpus"][1] == {"id": 3, "busy_pct": 0, "mem_used_bytes": None, "mem_total_bytes": 2 * GIB}
    assert ["GPU2", "80%", "1G/2G"] in [line.split() for line in sjtop("report", "-v", "--from", "saved.txt").stdout.splitlines()]


def test_what_it_lacks_is_left_to_slurm(sjtop, workdir):
    save(workdir, comment(n1={"used_memory": 2 * GIB, "gpu_total_memory": {"0": GIB}}), gres="gres/gpu=1,")
    job, findings = report(sjtop)
    assert (job["cpu_pct"], job["mem_pct"], job["gpu_pct"]) == (25, 25, None) and "gpu-idle" not in findings
    save(workdir, comment(n1=node(14400, GIB)), nodes=2)
    assert report(sjtop)[0]["jobstats"]["used_for"] == []


def test_a_comment_that_cannot_be_read_changes_nothing(sjtop, workdir):
    whole = json.dumps({"nodes": {"n1": node(14400, GIB)}})
    cases = ["JS1:Short", "JS1:None", "JS1:", "by hand", packed(whole)[:40] + "+", packed(whole + " " * (5 << 20))]
    for text in cases + [packed(each) for each in ("[" * 100000, "[]", '{"nodes": 3}', whole[:-1])]:
        save(workdir, text)
        job, _ = report(sjtop)
        assert (job["cpu_pct"], job["mem_pct"], job["jobstats"]) == (25, 100, None), text[:60]


def test_from_accounting_and_into_a_job_file(cluster, sjtop, workdir):
    job = cluster.sbatch("true", "--hold", "--mem=400M")
    cluster.run(["scontrol", "update", f"JobId={job}", "AdminComment=" + comment(n1={"used_memory": 100 << 20})])
    cluster.run(["scontrol", "release", job])
    cluster.wait_accounted(job)
    assert sjtop("report", job, "--save", "job.sjtop").status == 0
    for where in (job,), ("--from", "job.sjtop"):
        assert sjtop.json("report", *where)["jobs"][0]["mem_pct"] == 25
