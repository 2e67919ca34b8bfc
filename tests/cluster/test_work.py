"""One row and one verdict for each piece of work: retries, chains, pipelines and workflows."""

import re
import shutil

import pytest
from harness import wait_until

QUICK = "[refresh]\njobs = 1s\nusage = 2s\n"


def write(cluster, name, *lines):
    (cluster.workdir / f"{name}.sh").write_text("\n".join(["#!/bin/bash", "#SBATCH --mem=50M", *lines, ""]))


def sbatch(cluster, *words):
    return cluster.run(["sbatch", "--parsable", *words]).strip()


def only(screen, *words):
    s = screen(config=QUICK)
    s.wait_for(r"\[Jobs\]")
    s.keys("F4")
    s.type(" ".join(words) + "\r")
    return s


def confirm(s, question):
    s.wait_for(question)
    s.keys("y")
    return s.wait_for(r"Submitted: ([\d, ]+)\.")[1].split(", ")


def test_tries_fold_and_show_what_changed(cluster, sjtop, screen):
    tries = []
    for body, options in (("cat absent.csv", []), ("exit 3", ["--time=7"]), ("true", ["--time=7"])):
        write(cluster, "fit", body)
        tries.append(sjtop("submit", "--parsable", *options, "fit.sh", "kelp.csv").stdout.split()[-1])
        cluster.wait_accounted(tries[-1])
    result = sjtop("report", tries[2])
    assert re.search(r"Tries of fit.sh +done, on the third try", result.stdout)
    assert "\n-cat absent.csv\n" in result.stdout and "\n+--time=7\n" in result.stdout
    assert f"Job {tries[1]} has since taken over" in " ".join(sjtop("report", tries[0]).stdout.split())
    assert sjtop("report", tries[0], "--strict").status == 0
    assert sjtop.json("watch", tries[0], "--events", "end,fail")["event"] == "end"
    s = only(screen, "fit.sh")
    s.wait_for(rf"^  \+{tries[2]} +fit.sh .*done, on the third try")
    s.keys("Enter")
    s.wait_for(rf"Changed from {tries[1]} to {tries[2]}\s+-exit 3\s+\+true")
    s.keys("Escape")
    s.wait_for(r"\[Jobs\]")
    s.keys("Tab")
    s.wait_for(rf"^ +{tries[2]} .*done, on the third")


@pytest.mark.slow(25)
def test_a_chain_that_is_too_short_gets_enough_links(cluster, sjtop, screen):
    bar = "%3d%%%%|#   | %d/100 [00:%d<03:30,  2.50s/it]\\n"
    write(cluster, "ocean", "#SBATCH --time=1", "#SBATCH --output=ocean.log", *(f"printf '{bar % (n, n, 20 + n)}'" for n in range(4, 11)), "sleep 300")
    first = sbatch(cluster, "ocean.sh")
    second = sbatch(cluster, f"--dependency=afterany:{first}", "ocean.sh")
    s = only(screen, "ocean")
    needed = int(s.wait_for(rf"\+{first} +ocean.sh .*needs (\d) more links")[1])
    assert needed in (2, 3)
    codes = lambda: [item["code"] for item in sjtop.json("report", first)["jobs"][0]["findings"] if item["severity"] != "info"]  # noqa: E731
    wait_until(lambda: codes() == ["chain-too-short"], "the report to agree")
    s.keys("R")
    added = confirm(s, rf"Add {needed} links, one after another from job {second}")
    assert [cluster.squeue(job, "Dependency") for job in added] == [f"afterany:{job}(unfulfilled)" for job in [second, *added[:-1]]]
    assert [path.name for path in cluster.workdir.glob("ocean.log*")] == ["ocean.log"]
    s.wait_for(rf"^  \+{first} .*link 1 of {2 + needed}, ends ~")
    s.keys("F9")
    s.wait_for(r"Cancel job")
    assert all(job in s.text() for job in (first, second, *added))
    s.keys("y")
    for job in (second, *added):
        cluster.wait_state(job, "CANCELLED")
        assert not cluster.squeue(job, "NodeList")


@pytest.mark.slow(25)
@pytest.mark.parametrize("kills", ["no", "yes"])
def test_a_pipeline_is_mended_from_its_failed_stage(cluster, screen, kills):
    prep, align, merge = (f"{stage}{kills[0]}" for stage in ("prep", "align", "merge"))
    write(cluster, prep, "echo prep >>ran")
    write(cluster, align, "cat reference.fa && echo align >>ran")
    write(cluster, merge, "echo merge >>ran")
    jobs = [sbatch(cluster, f"-J{prep}", f"{prep}.sh")]
    for stage in (align, merge):
        jobs.append(sbatch(cluster, f"-J{stage}", f"--kill-on-invalid-dep={kills}", f"-dafterok:{jobs[-1]}", f"{stage}.sh"))
    cluster.wait_accounted(jobs[1])
    s = screen(config=QUICK)
    s.wait_for(rf"^!!\+{jobs[0]} .*{align}: .*reference")
    s.keys("/")
    s.type(f"{align}\r")
    s.keys("Enter")
    s.wait_for(rf"{prep} → {align} +FAILED")
    s.wait_for(rf"{align} → {merge} +" + ("CANCELLED" if kills == "yes" else "PENDING .*will never start"))
    (cluster.workdir / "reference.fa").touch()
    s.keys("R")
    s.wait_for(f"NEW-{jobs[2]}: sbatch" if kills == "yes" else rf"Job {jobs[2]} \({merge}\) will wait for afterok:NEW-{jobs[1]}")
    assert len(confirm(s, f"Run the pipeline again from {align}")) == 1 + (kills == "yes")
    s.wait_for("all 3 stages done")
    assert (cluster.workdir / "ran").read_text().split() == ["prep", "align", "merge"]


SNAKEFILE = """
rule all:
    input: "merged"
rule count:
    output: "{sample}.n"
    threads: 2
    resources: mem_mb=1000, runtime=60
    shell: "if [ {wildcards.sample} = b ] && mkdir tried; then exit 1; fi; sleep 3; touch {output}"
rule merge:
    input: expand("{sample}.n", sample=list("abcde"))
    output: "merged"
    log: "merge.log"
    resources: mem_mb=500, runtime=10
    shell: "python3 -c 'import kelp' 2>{log}"
"""


@pytest.mark.slow(60)
@pytest.mark.skipif(not shutil.which("snakemake"), reason="needs Snakemake")
def test_a_run_of_snakemake_is_one_row_with_advice_for_each_rule(cluster, sjtop, screen):
    (cluster.workdir / "Snakefile").write_text(SNAKEFILE)
    submit = "sbatch -c {threads} --mem={resources.mem_mb} -t {resources.runtime}"
    write(cluster, "rnaseq", "#SBATCH --mem=500M", f"snakemake -j5 --retries 1 --cluster '{submit}'")
    driver = sbatch(cluster, "-Jrnaseq", "rnaseq.sh")
    cluster.wait_accounted(driver, timeout=300)
    (job,) = sjtop.json("report", driver, config=QUICK + "[findings]\nmin_runtime = 1s\n")["jobs"]
    assert (job["work"]["kind"], job["work"]["count"]) == ("workflow", 7) and job["cause"]["subject"] == "kelp"
    s = screen(size=(120, 30))
    s.wait_for(rf"^!!\+{driver} +rnaseq .*merge: .*kelp")
    s.keys("/")
    s.type("rnaseq\r")
    s.keys("Enter")
    used = s.wait_for(r"count +5 +\S+/1h +\S+/2 +([\d.]+)M/1000M +1")[1]
    s.keys("Up")
    advised = s.wait_for(r"rule count:\s+threads: 1\s+resources:\s+mem_mb=(\d{2,3}),\s+runtime=\d+,")[1]
    assert int(advised) > float(used)


CROMWELL_CONFIG = r"""
include required(classpath("application"))
backend.default = slurm
backend.providers.slurm {
  actor-factory = "cromwell.backend.impl.sfs.config.ConfigBackendLifecycleActorFactory"
  config {
    runtime-attributes = "Int cpu = 1"
    submit = "sbatch -J ${job_name} -D ${cwd} -o ${out} -e ${err} -t 60 -c ${cpu} --mem=1000 --wrap '/bin/bash ${script}'"
    kill = "scancel ${job_id}"
    check-alive = "squeue -j ${job_id}"
    job-id-regex = "Submitted batch job (\\d+).*"
    script-epilogue = ""
  }
}
"""
WDL = """version 1.0
workflow reads {
  scatter (i in range(5)) { call count { input: n = i } }
  call merge { input: all = count.out }
}
task count {
  input { Int n }
  command <<<
    if [ ~{n} = 3 ] && mkdir DIRECTORY/tried; then exit 1; fi
    timeout 8 sh -c 'while :; do :; done'; echo ~{n}
  >>>
  runtime { cpu: 2  maxRetries: 1 }
  output { Int out = read_int(stdout()) }
}
task merge {
  input { Array[Int] all }
  command <<< python3 -c 'import kelp' >>>
}
"""


@pytest.mark.slow(90)
@pytest.mark.skipif(not shutil.which("cromwell"), reason="needs Cromwell")
def test_a_run_of_cromwell_is_one_row_although_its_failed_tasks_complete(cluster, sjtop):
    (cluster.workdir / "slurm.hocon").write_text(CROMWELL_CONFIG)
    (cluster.workdir / "reads.wdl").write_text(WDL.replace("DIRECTORY", str(cluster.workdir)))
    write(cluster, "reads", "#SBATCH --mem=3G", "cromwell -Dconfig.file=slurm.hocon run reads.wdl")
    driver = sbatch(cluster, "reads.sh")
    cluster.wait_accounted(driver, timeout=400)
    assert re.fullmatch(rf".*\n!!\+{driver} +reads.sh .*merge: .*'kelp'\n", sjtop("list", "--since", "1h").stdout)
    report = sjtop("report", driver, config="[findings]\nmin_runtime = 1s\n").stdout
    assert re.search(r"(?m)^\d+ cromwell_\w+_merge\nSlurm calls it COMPLETED", sjtop("report", int(driver) + 1).stdout)
    assert re.search(r"count +5 +\S+/1h +\S+/2 +\S+/1000M +1", report) and "call-merge/execution/stderr" in report
    assert re.search(r"# task count\s+runtime {\s+cpu: 1", report)
