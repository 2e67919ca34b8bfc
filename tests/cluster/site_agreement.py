"""What must hold on every site profile: all commands agree, and advice can be followed."""

from storytelling import Mailbox
from test_agreement import CONFIG, commands_agree, run_script, screens_agree


def wasteful_job(site, new_cluster, load):
    has_memory = site not in ("no-memory", "department")
    cluster = new_cluster("" if has_memory else "JobAcctGatherParams=", site=site)
    partition = "debug" if site == "exclusive-qos" else "main"  # whose QOS lets no whole node run
    options = f"#SBATCH -p {partition} -c 4 --time=20" + " --mem=3000M" * has_memory
    return cluster, run_script(cluster, "wasteful", options, f"{load} --busy 1 --mem 50 --seconds 3")


def agree_on(site, sjtop, screen, new_cluster, load):
    cluster, job = wasteful_job(site, new_cluster, load)
    report = commands_agree(sjtop, job, Mailbox(cluster.workdir))
    assert report["jobs"][0]["state"] == "COMPLETED" and report["jobs"][0]["findings"]
    screens_agree(screen, job, report)


def given(cluster, job):
    """What Slurm gave a job, which must have completed. Memory is in MiB."""
    row = cluster.wait_accounted(job, "AllocTRES")[0]
    assert row["State"] == "COMPLETED"
    tres = dict(item.split("=") for item in row["AllocTRES"].split(","))
    mem = tres.get("mem", "0M")
    return {"cpu": int(tres["cpu"]), "billing": int(tres.get("billing", 0)), "mem": float(mem[:-1]) * 1024 ** "MGT".index(mem[-1])}


def follow_advice_on(site, sjtop, new_cluster, load):
    cluster, job = wasteful_job(site, new_cluster, load)
    advice = sjtop.json("advise", job, config=CONFIG)
    assert advice["advice"]
    again = cluster.run(["sbatch", "--parsable", *advice["advice"], "wasteful.sh"]).strip()
    before, after = given(cluster, job), given(cluster, again)
    promised = {
        "cpu": any("cpus" in option for option in advice["advice"]),
        "mem": any("--mem" in option for option in advice["advice"]),
        "billing": (advice["saving"]["billing_pct"] or 0) > 0,
    }
    for resource, is_promised in promised.items():
        assert after[resource] < before[resource] if is_promised else after[resource] <= before[resource], (resource, advice)
