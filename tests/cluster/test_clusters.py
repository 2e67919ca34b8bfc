"""Several clusters in one list, on one slurmdbd and with the same job ids."""

import pytest

from harness import wait_until

QUICK = "[refresh]\njobs = 1s"


def same_id(here, two, *options):
    job = here.sbatch("exec sleep 600", "-Jlocal", *options)
    assert two.sbatch("exec sleep 600", "-Jremote", *options) == job
    for cluster in here, two:
        cluster.wait_state(job, "PENDING" if options else "RUNNING")
    return job


def listed(sjtop, *args, **options):
    return [(job["id"], job["cluster"], job["name"]) for job in sjtop.json("list", *args, **options)["jobs"]]


def test_one_list_has_the_jobs_of_each_and_a_command_finds_its_job(two_clusters, sjtop):
    here, two = two_clusters
    job = same_id(here, two)
    both = {(job, "lab", "local"), (job, "two", "remote")}
    assert set(listed(sjtop, "-M", "lab,two")) == set(listed(sjtop, "-M", "all")) == both
    assert set(listed(sjtop, env={"SLURM_CLUSTERS": "TWO,lab"})) == both
    assert listed(sjtop, "-M", "two", env={"SLURM_CLUSTERS": "lab"}) == [(job, "two", "remote")]
    assert "CLUSTER" in sjtop("list", "-M", "all").stdout and "CLUSTER" not in sjtop("list").stdout

    def measured():
        return [row["cluster"] for row in sjtop.json("list", "-M", "all")["jobs"] if row["mem_used_bytes"]]

    assert wait_until(measured, "the local job's usage") == ["lab"]

    result = sjtop("why", job, "-M", "all")
    assert result.status == 1 and "(lab, two); choose one with -M" in result.stderr
    only = two.sbatch("true", "--hold", "-Jonly-there")
    assert "--clusters=two release" in sjtop("why", only, "-M", "all").stdout
    assert "None of the clusters lab, two" in sjtop("why", "7", "-M", "all").stderr
    for command in ["nodes"], ["list", "--ids"]:
        result = sjtop(*command, "-M", "all")
        assert (result.status, result.stdout) == (2, "") and "one cluster" in result.stderr
    assert sjtop("list", "--ids", env={"SLURM_CLUSTERS": "two,lab"}).stdout == f"{job}\n"


def test_an_action_goes_to_the_jobs_own_cluster(two_clusters, screen):
    here, two = two_clusters
    job = same_id(here, two)
    array = same_id(here, two, "--hold", "--array=1-3")
    s = screen("-M", "all", size=(100, 30), config=QUICK)
    s.wait_for(rf"{job} +lab +local.*\n.*{job} +two +remote(.*\n)+.*{array}_\S+ +lab .*\n.*{array}_\S+ +two ")
    s.keys("Down", "Enter")
    s.wait_for(rf"{job} +remote +@two")
    s.keys("Escape")
    s.wait_for("CLUSTER")
    s.keys("x")
    s.wait_for(rf"Cancel job {job} \(remote\) on cluster two\?")
    s.keys("y")
    two.wait_state(job, "CANCELLED")
    assert here.state(job) == "RUNNING"

    s.wait_listed("Ended", "remote")
    s.keys("Home", "Space", "Down", "Space", "x")
    s.wait_for(rf"Cancel job {job} \(local\) on cluster lab\?")
    s.keys("y")
    s.wait_for(rf"Cancel .*array {array} \(remote\).* on cluster two\?")
    s.keys("y")
    here.wait_state(job, "CANCELLED")
    two.wait_state(array, "CANCELLED")
    assert set(here.state(array).split()) == {"PENDING"}

    for cluster in two_clusters:
        wait_until(lambda: [row for row in cluster.sacct(job, "Partition") if row["Partition"] and "CANC" in row["State"]], "its record")
    s.keys("2")
    s.wait_for(r"@lab .*\n.*\[History\](.*\n)+.*local")
    s.keys("M")
    s.wait_for(r"@two .*\n.*\[History\](.*\n)+.*remote")


@pytest.mark.parametrize("down", [0, 1])
def test_a_cluster_that_is_down_delays_no_other(two_clusters, sjtop, screen, down):
    job = same_id(*two_clusters, "--hold")
    (silent, _), (_, name) = [[("lab", "local"), ("two", "remote")][each] for each in (down, 1 - down)]
    two_clusters[down].freeze("slurmctld")
    # Neither would end before the test does, if it waited for the frozen one.
    config = "[slurm]\ntimeout = 1h"
    s = screen("-M", "lab,two", size=(100, 30), config=config)
    s.wait_for(rf"! {silent}: .*slow to answer(.*\n)+.*{job} .*{name}")
    result = sjtop("list", "-M", "lab,two", config=config)
    assert result.status == 1 and name in result.stdout and f"sjtop: {silent}: " in result.stderr
