"""The agreement test on one site profile."""

from storytelling import Mailbox
from test_agreement import commands_agree, run_script, screens_agree


def agree_on(site, sjtop, screen, new_cluster, load):
    has_memory = site not in ("no-memory", "department")
    cluster = new_cluster("" if has_memory else "JobAcctGatherParams=", site=site)
    partition = "debug" if site == "exclusive-qos" else "main"  # whose QOS lets no whole node run
    options = f"#SBATCH -p {partition} -c 4 --time=20" + " --mem=3000M" * has_memory
    job = run_script(cluster, "wasteful", options, f"{load} --busy 1 --mem 50 --seconds 3")
    report = commands_agree(sjtop, job, Mailbox(cluster.workdir))
    assert report["jobs"][0]["state"] == "COMPLETED" and report["jobs"][0]["findings"]
    screens_agree(screen, job, report)
