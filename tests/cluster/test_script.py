"""What sjtop reads from a script, and writes into one, agrees with Slurm."""

import re
import subprocess

from harness import wait_until
from test_advise import JUDGE_AT_ONCE


def test_billing_with_a_unit_in_lower_case(new_cluster, sjtop, workdir):
    cluster = new_cluster('PartitionName=billed Nodes=n1 TRESBillingWeights="CPU=1,Mem=4g"')
    cluster.sacctmgr("modify", "qos", "normal", "set", "MaxTRES=billing=4")
    wait_until(lambda: "billing=4" in cluster.run(["scontrol", "show", "assoc_mgr"]), "the limit")
    path = workdir / "billed.sbatch"

    def codes(memory):
        path.write_text(f"#!/bin/sh\n#SBATCH -p billed -t5 -c2 --mem={memory}\nsleep 300\n")
        return [each["code"] for each in sjtop("check", path, "--json").json()["findings"]]

    assert codes("512M") == []
    job = cluster.sbatch(path.read_text())
    wait_until(lambda: "billing=4" in cluster.squeue(job, "tres-alloc"), "Slurm's own count")
    assert codes("768M") == ["over-limit"]
    job = cluster.sbatch(path.read_text())
    wait_until(lambda: "QOSMaxBilling" in cluster.squeue(job, "Reason"), "Slurm to hold it back")


def test_advice_rewrites_a_quoted_directive_and_keeps_spelled_out_tasks(cluster, sjtop, load):
    path = cluster.workdir / "quoted.sbatch"
    body = f'echo "run #1"; srun -n 4 {load} --mem 20 --seconds 4\n'
    path.write_text(f'#!/bin/sh\n#SBATCH -N1 --ntasks=4\n#SBATCH "--mem=3000M"\n{body}')
    job = cluster.run(["sbatch", "--parsable", "--time=2", path.name]).strip()
    cluster.wait_accounted(job)
    patch = sjtop("advise", job, config=JUDGE_AT_ONCE).stdout
    subprocess.run(["patch"], input=patch, text=True, cwd=cluster.workdir, check=True)
    assert re.search(r"^#SBATCH -N1 --ntasks=4\n#SBATCH --mem=\d{2,3}M\n", path.read_text(), re.MULTILINE)
    cluster.run(["sbatch", "--test-only", path.name])
