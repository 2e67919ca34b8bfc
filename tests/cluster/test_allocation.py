"""What a request gets on other kinds of site, with Slurm as the judge."""

import pytest
from differential import Request, slurm_gives, trials
from harness import site_needs_accounting, wait_until
from site_agreement import agree_on, follow_advice_on
from test_agreement import CONFIG, codes, run_script

MIB = 1 << 20


def bare(new_cluster, site):
    return new_cluster(site=site, accounting=site_needs_accounting(site))


def check(sjtop, *options, env=None):
    return sjtop("check", "-", "--json", input=Request(["--time=60", *options]).script, env=env).json()


def refusal(sjtop, cluster, *options):
    """sjtop's reason, for a request that Slurm never runs."""
    (finding,) = [item for item in check(sjtop, *options)["findings"] if item["severity"] == "critical"]
    assert finding["code"] == "over-limit" and isinstance(slurm_gives(cluster, Request(list(options))), str)
    return finding["message"]


def waiting(cluster, reason, *options):
    job = cluster.sbatch("true", *options)
    wait_until(lambda: cluster.squeue(job, "Reason").startswith(reason), f"job {job} to wait for {reason}")
    return job


def running(cluster, *options, **run_options):
    job = cluster.sbatch("sleep 600", *options, **run_options)
    cluster.wait_state(job, "RUNNING")
    return job


def follow(sjtop, cluster, job, name):
    """Runs the script with its advice. Returns that advice, and what the new job was given."""
    advice = sjtop.json("advise", job, config=CONFIG)
    again = cluster.run(["sbatch", "--parsable", *advice["advice"], f"{name}.sh"]).strip()
    row = cluster.wait_accounted(again, "AllocTRES")[0]
    assert row["State"] == "COMPLETED"
    return advice, dict(item.split("=") for item in row["AllocTRES"].split(","))


@pytest.mark.slow(30)
@pytest.mark.parametrize("site", ["university", "threads,other-gres,gpu-defaults"])
def test_a_sample_of_requests_is_foretold(sjtop, new_cluster, site):
    results = list(trials(sjtop, bare(new_cluster, site), site, "ci", 12))
    assert [line for said, line in results if said not in ("exact", "in range")] == []


@pytest.mark.slow(30)
def test_commands_and_screens_agree_on_another_site(sjtop, screen, new_cluster, load):
    agree_on("national", sjtop, screen, new_cluster, load)


@pytest.mark.slow(20)
@pytest.mark.parametrize("site", ["gpu-centre", "sockets", "no-memory"])
def test_advice_can_be_followed_on_another_site(sjtop, new_cluster, load, site):
    follow_advice_on(site, sjtop, new_cluster, load)


def test_whole_nodes_count_against_memory_and_limits(sjtop, new_cluster):
    cluster = bare(new_cluster, "exclusive-qos")
    assert "whole nodes" in refusal(sjtop, cluster, "--mem-per-cpu=2000")
    why = sjtop("why", waiting(cluster, "QOSMaxCpuPerUserLimit", "-c1")).stdout
    assert "This job needs 8" in " ".join(why.split()) and "it fits" not in why
    assert "This job needs 8" in refusal(sjtop, cluster, "-c1")


@pytest.mark.slow(30)
def test_advice_knows_untracked_gpus_and_cpus_that_came_with_memory(sjtop, new_cluster, load):
    cluster = new_cluster(site="untracked-gpus,max-mem-per-cpu")
    work = f"{load} --busy 1 --mem 100 --seconds 3"
    job = run_script(cluster, "gpus", "#SBATCH --gres=gpu:2 -c 4", work)
    (report,) = sjtop.json("report", job, config=CONFIG)["jobs"]
    assert report["gpus"] == 2 and not [option for option in report["advice"] if "cpus" in option]

    assert check(sjtop, "--mem=4000M")["cost"]["core_hours"] == 4
    job = run_script(cluster, "memory", "#SBATCH --mem=4000M", work)
    assert "whole nodes" not in " ".join(sjtop("report", job, "-v").stdout.split())
    assert "frees 3 of 4 CPUs" in " ".join(sjtop("report", job, "-v").stdout.split())
    assert follow(sjtop, cluster, job, "memory")[1]["cpu"] == "1"


@pytest.mark.slow(15)
def test_memory_that_is_not_handed_out_is_not_judged(sjtop, new_cluster, load):
    cluster = new_cluster("JobAcctGatherParams=", site="no-memory")
    assert check(sjtop)["reserves"]["mem_bytes"] is None
    job = run_script(cluster, "free", f"{load} --busy 1 --mem 300 --seconds 3")
    (report,) = sjtop.json("report", job, config=CONFIG)["jobs"]
    assert report["mem_pct"] is None and report["mem_used_bytes"] > 300 * MIB
    assert not [word for word in (*report["advice"], *codes(report)) if "mem" in word]


@pytest.mark.slow(25)
def test_threads_and_a_usage_factor(sjtop, new_cluster, load):
    cluster = new_cluster(site="threads,usage-factor")
    assert "threads" in refusal(sjtop, cluster, "-c8", "--hint=nomultithread")
    assert [check(sjtop, "-c2")["cost"][key] for key in ("core_hours", "billing_hours")] == [2, 8]
    job = run_script(cluster, "serial", "#SBATCH -c 4 --mem-per-cpu=500M", f"{load} --busy 1 --mem 1200 --seconds 8")
    advice, given = follow(sjtop, cluster, job, "serial")
    assert advice["advice"] and int(given["mem"].rstrip("M")) < 2000
    freed = 2000 - int(given["mem"].rstrip("M"))
    assert f" {freed} MiB" in " ".join(sjtop("report", job, "-v").stdout.split())


def test_gres_defaults_variables_and_components(sjtop, new_cluster):
    cluster = bare(new_cluster, "other-gres,gpu-defaults")
    assert check(sjtop, "--gres=gpu:a100:2")["cost"]["core_hours"] == slurm_gives(cluster, Request(["--gres=gpu:2"]))["cpus"] == 8
    for gres in ("scratch:200G", "shard:9", "mps:300"):
        assert refusal(sjtop, cluster, f"--gres={gres}").startswith(gres.split(":")[0])
    assert "64 GiB" in refusal(sjtop, cluster, "-n1", "hetjob", "--mem=64G")

    reserves = check(sjtop, "-p main", env={"SBATCH_PARTITION": "debug", "SBATCH_TIMELIMIT": "5", "SBATCH_EXCLUSIVE": ""})["reserves"]
    assert (reserves["partition"], reserves["time_s"], reserves["cpus"]) == ("debug", 300, 8)
    assert "over-limit" in codes(check(sjtop, env={"SBATCH_PARTITION": "debug"}))

    running(cluster, "--gres=scratch:80G")
    why = sjtop.json("why", waiting(cluster, "Resources", "--gres=scratch:50G", "-t5"))
    assert "50G of scratch on a node, and the most that one has free is 20G" in str(why)
    assert "other-partition" not in str(why)


@pytest.mark.slow(10)
def test_variables_override_the_account_and_the_patch(sjtop, cluster, load):
    assert "account nobody" in str(check(sjtop, env={"SBATCH_ACCOUNT": "nobody"})["findings"])
    job = run_script(cluster, "timed", "#SBATCH --time=300", f"{load} --busy 1 --seconds 3")
    assert "+#SBATCH --time=" in sjtop("advise", job, config=CONFIG).stdout
    result = sjtop("advise", job, env={"SBATCH_TIMELIMIT": "300"})
    assert "+#SBATCH --time=" not in result.stdout and "SBATCH_* variable overrides" in result.stderr


def test_idle_cpus_that_cannot_be_had_are_not_free(sjtop, new_cluster, other_user):
    cluster = new_cluster(site="max-cpus-per-node", accounting=False)
    running(cluster, "-wn1", "-c5")
    running(cluster, "-pdebug", "-t5", "--exclusive=user", user=other_user)
    assert [node["cpus_free"] for node in sjtop.json("nodes")["nodes"]] == [1, 0]
    why = sjtop("why", waiting(cluster, "Resources", "-c2", "-t5")).stdout
    assert "1 CPU and" in " ".join(why.split()) and "has room for it" not in why


def test_a_sleeping_cloud_node_refuses_nothing(sjtop, new_cluster):
    cluster = bare(new_cluster, "cloud")
    assert "over-limit" not in codes(check(sjtop, "-c16"))
    assert "over-limit" in codes(check(sjtop, "-n33"))
    cluster.wait_state(cluster.sbatch("true", "-c16"), "CONFIGURING")
