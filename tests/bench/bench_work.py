"""What listing a large workflow costs."""

import getpass
import subprocess
import time

from bench_report import best_of
from harness.wrappers import wrapped
from past_jobs import add_many_runs, sql


def peak_megabytes(launch):
    sampled = subprocess.Popen(launch.argv, env=launch.env, stdout=subprocess.DEVNULL)
    megabytes = 0.0
    while sampled.poll() is None:
        with open(f"/proc/{sampled.pid}/status") as status:
            megabytes = max([megabytes, *(int(line.split()[1]) * 1024 / 1e6 for line in status if line.startswith("VmHWM"))])
        time.sleep(0.01)
    return megabytes


def test_a_workflow_of_30000_jobs(new_cluster, sjtop, workdir, figure):
    """The best of three `list --since 24h`, against the calls of sacct that it makes, run one after another."""
    seconds = {}
    for count in 3000, 30000:
        cluster, now = new_cluster(), int(time.time())
        add_many_runs(cluster, getpass.getuser(), count, "nf", now - 20 * 3600, now - 3600, work_dir=workdir)
        sql(cluster, "UPDATE lab_job_table SET job_name = CONCAT('nf-STEP', id_job % 10, '_(', id_job, ')');")
        sjtop.cluster = cluster
        launch = sjtop.prepare("list", "--since", "24h")
        seconds[count], _ = best_of(launch.argv, launch.env)
    calls = workdir / "calls"
    listed = sjtop("list", "--since", "24h", env=wrapped(cluster, workdir, "sacct", f"{{ printf \"'%s' \" sacct \"$@\"; echo; }} >>{calls}"), timeout=600)
    assert "30000 done" in listed.stdout and len(listed.stdout.splitlines()) == 2
    queries, _ = best_of(["sh", calls], launch.env)
    rows = seconds[30000] / queries
    times = seconds[30000] / seconds[3000]
    megabytes = peak_megabytes(launch)
    sql(cluster, f"UPDATE lab_job_table SET work_dir = CONCAT('{workdir}/work/', LPAD(id_job % 100, 2, '0'), '/', LPAD(id_job, 30, '0'));")
    apart = peak_megabytes(launch)
    figure("listing a workflow of 30,000 jobs", seconds[30000], "s")
    figure("the same against its own queries", rows, "x", target="1.5", met=rows <= 1.5)
    figure("the same against a tenth of them", times, "x", target="12", met=times <= 12)
    figure("its memory, without sacct's", megabytes, "MB", target="40", met=megabytes <= 40)
    figure("the same where each job has a directory of its own, as in Nextflow", apart, "MB", target="40", met=apart <= 40)
