"""sjtop doctor names each fault, with its remedy."""

from harness.wrappers import wrapped


def checks(sjtop, status=0, **options):
    return {check["name"]: check for check in sjtop.json("doctor", status=status, **options)["checks"]}


def test_a_healthy_cluster(cluster, sjtop):
    assert "not tried" in checks(sjtop)["probe"]["message"]
    job = cluster.sbatch("sleep 600")
    cluster.wait_state(job, "RUNNING")
    found = checks(sjtop, config="[mail]\ncommand = true")
    old = cluster.version < (22, 5)
    assert {name for name, check in found.items() if check["status"] != "ok"} == ({"probe"} if old else set())
    assert ("22.05" if old else f"inside job {job}") in found["probe"]["message"]
    assert "libslurm %d.%02d" % tuple(cluster.version) in found["source"]["message"]
    assert "Cluster lab" in sjtop("doctor").stdout


def test_a_spare_cluster_and_a_wrong_config(new_cluster, sjtop):
    new_cluster("JobAcctGatherType=jobacct_gather/none\nJobAcctGatherParams=NoShared\nPrivateData=jobs,usage", accounting=False)
    found = checks(sjtop, status=1, config="[ui]\ntheme = pink")
    assert (found["config"]["status"], found["accounting"]["status"]) == ("critical", "warning")
    assert "line 2" in found["config"]["message"]
    assert "JobAcctGatherType=" in found["statistics"]["message"]
    assert "PrivateData=jobs,usage" in found["privacy"]["message"]


def test_no_slurm(sjtop, scratch):
    found = checks(sjtop, status=1, env={"PATH": scratch})
    assert "login node" in found["commands"]["message"] and "Not checked" in found["probe"]["message"]


def test_a_recordings_directory_that_cannot_be_written(sjtop, scratch, other_user):
    (scratch / "closed").mkdir(mode=0o555)
    for directory, cause in ("closed/recordings", "Permission denied"), ("slurm.conf/recordings", "Not a directory"):
        found = checks(sjtop, status=1, user=other_user, config=f"[history]\ndir = {scratch}/{directory}")["recordings"]
        assert found["status"] == "warning" and cause in found["message"]


def test_a_banner_is_not_the_version(cluster, sjtop, scratch):
    found = checks(sjtop, env=wrapped(cluster, scratch, "squeue", "echo 'slurm 10.00 upgrade on Friday'"))["commands"]
    assert "%d.%02d" % tuple(cluster.version) in found["message"] and "Friday" not in found["message"]
    found = checks(sjtop, env=wrapped(cluster, scratch, "squeue", "echo Welcome; exit"))["commands"]
    assert found["status"] == "warning"
