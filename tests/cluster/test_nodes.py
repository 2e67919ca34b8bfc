"""`sjtop nodes` and the Cluster screen."""

import getpass
import re

import pytest
from harness import BUILD, wait_until


def without_load(answer):
    return {**answer, "nodes": [{**node, "load": None} for node in answer["nodes"]]}


@pytest.mark.vm
def test_free_resources_match_slurm(cluster, sjtop):
    job = cluster.sbatch("sleep 600", "-w", "n1", "-c4", "--mem=1000", "--gres=gpu:a100:1")
    cluster.wait_state(job, "RUNNING")
    answer = sjtop.json("nodes")
    assert without_load(answer) == without_load(sjtop.json("nodes", "--source", "cli"))
    main, debug = answer["partitions"]
    _, idle, _, total = cluster.run(["sinfo", "-hp", "main", "-o", "%C"]).split("/")
    assert (main["cpus_free"], main["cpus"]) == (int(idle), int(total)) == (12, 16)
    assert main["mem_free_bytes"] == 15000 << 20
    assert main["gpus"] == [{"type": "a100", "total": 2, "free": 1}]
    assert (main["default"], main["max_time_s"], debug["max_time_s"]) == (True, 2 * 86400, 1200)
    (node,) = sjtop.json("nodes", "n1")["nodes"]
    assert (node["state"], node["cpus_alloc"], node["jobs"]) == ("mixed", 4, [job])
    assert [each["name"] for each in sjtop.json("nodes", "-p", "debug")["nodes"]] == ["n2"]


def test_cpus_without_memory_are_not_free(cluster, sjtop):
    cluster.wait_state(cluster.sbatch("sleep 600", "-w", "n2", "--mem=8000"), "RUNNING")
    assert sjtop.json("nodes", "-p", "debug")["partitions"][0]["cpus_free"] == 0
    assert [line.split()[0] for line in sjtop("nodes", "--free").stdout.splitlines()] == ["NODE", "n1"]


@pytest.mark.parametrize("option,words,key", [("-c8", "CPUs full", "cpus"), ("--mem=8000", "memory full", "memory")])
def test_unreserved_gpus_that_cannot_be_had_say_why(cluster, sjtop, option, words, key):
    cluster.wait_state(cluster.sbatch("sleep 600", "-w", "n1", option), "RUNNING")
    for form in [], ["--long"], ["-p", "main"]:
        assert f"a100 0/2 ({words})" in sjtop("nodes", *form, env={"COLUMNS": "80"}).stdout
    answer = sjtop.json("nodes")
    for each in answer["partitions"][0], answer["nodes"][0]:
        assert (each["gpus"][0]["free"], each[f"gpus_lacking_{key}"]) == (0, 2)
    assert "no job can get its other GPUs" in sjtop("nodes", "n1").stdout


def test_the_layout_is_in_words(cluster, sjtop):
    sockets, cores, threads = map(int, cluster.run(["sinfo", "-hNn", "n1", "-p", "main", "-o", "%z"]).split(":"))
    titles, first, _ = sjtop("nodes", "--long", env={"COLUMNS": "160"}).stdout.splitlines()
    assert re.search("SOCKETS +CORES +THREADS A CORE", titles)
    assert first.split()[-3:] == [str(sockets), str(sockets * cores), str(threads)]


@pytest.mark.slow
@pytest.mark.vm
def test_gpus_that_shards_have_taken_are_not_free(new_cluster, sjtop):
    cluster = new_cluster(accounting=False)
    if cluster.version < (22, 5):
        pytest.skip("Slurm has shards from 22.05")
    for daemon in "slurmctld", "slurmd-n1", "slurmd-n2":
        cluster.stop(daemon)
    conf, gres = cluster.dir / "slurm.conf", cluster.dir / "gres.conf"
    conf.write_text(conf.read_text().replace("GresTypes=gpu", "GresTypes=gpu,shard").replace("a100:2", "a100:2,shard:8"))
    gres.write_text(gres.read_text() + "NodeName=n1 Name=shard Count=8\n")
    cluster.heal()

    def free():
        (count,) = {sjtop.json("nodes", *source)["partitions"][0]["gpus"][0]["free"] for source in ([], ["--source", "cli"])}
        return count

    assert free() == 2
    first = cluster.sbatch("sleep 600", "--gres=shard:3")
    cluster.wait_state(first, "RUNNING")
    assert free() == 1
    second = cluster.sbatch("sleep 600", "--gres=shard:2")
    cluster.wait_state(second, "RUNNING")
    assert free() == 0
    whole = cluster.sbatch("sleep 600", "--gres=gpu:1", "-t5")
    wait_until(lambda: cluster.squeue(whole, "Reason") == "Resources", "Slurm to find no GPU either")
    cluster.run(["scancel", whole, first, second])
    wait_until(lambda: free() == 2, "both GPUs")


def test_planned_nodes_are_not_free(cluster, sjtop):
    if cluster.version < (21, 8):
        pytest.skip("Slurm marks planned nodes from 21.08")
    cluster.wait_state(cluster.sbatch("sleep 600", "-w", "n1", "-c8", "-t30"), "RUNNING")
    cluster.sbatch("sleep 600", "-N2", "-n16", "-t30")
    wait_until(lambda: sjtop.json("nodes")["nodes"][1]["state"] == "planned", "backfill to plan")
    assert sjtop.json("nodes")["partitions"][0]["cpus_free"] == 0


@pytest.mark.parametrize("words,status", [(["n9"], 1), (["-p", "nope"], 1), (["n[1-"], 2)])
def test_wrong_names(cluster, sjtop, words, status):
    result = sjtop("nodes", *words)
    assert (result.status, result.stdout) == (status, "")
    assert words[-1] in result.stderr


def open_cluster_screen(s):
    s.wait_for("Cluster")
    s.keys("3")
    s.wait_for("FREE CPUS")


@pytest.mark.skipif(not (BUILD / "sjtop-slurm").exists(), reason="squeue loads the whole queue for the list")
def test_screen_asks_only_while_it_is_open(new_cluster, screen):
    cluster = new_cluster(accounting=False)
    job = cluster.sbatch("sleep 600", "-w", "n1", "-c2", "-J", "tenant")
    cluster.wait_state(job, "RUNNING")
    cluster.run(["scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=DIMM Slot=3 \x1b[31m"])
    words = f"ReservationName=upgrade StartTime=now+3days Duration=60 Users={getpass.getuser()} Flags=MAINT"
    cluster.run(["scontrol", "create", "reservation", "Nodes=ALL", *words.split()])

    def asked(kind):
        return cluster.rpc_counts().get(kind, 0)

    nodes, queue = asked("REQUEST_NODE_INFO"), asked("REQUEST_JOB_INFO")
    s = screen(size=(80, 24))
    s.wait_for("tenant")
    assert (asked("REQUEST_NODE_INFO"), asked("REQUEST_JOB_INFO")) == (nodes, queue)
    open_cluster_screen(s)
    s.wait_for(r"main\*\s+2d\s+0/2\s+6/16")
    s.wait_for(r"(?s)n1 +mixed.*n2 +drained")
    s.wait_for(r"n2\s+drained\s+DIMM Slot=3 \?\[31m")
    s.wait_for(r"upgrade.*maintenance")
    s.keys("Enter")
    s.wait_for("main: 2 of 2 nodes")
    s.wait_for("Esc Back")
    s.keys("i")
    s.wait_for("main: 1 of 2 nodes")
    assert (asked("REQUEST_NODE_INFO"), asked("REQUEST_JOB_INFO")) == (nodes + 1, queue)
    s.keys("Enter")
    s.wait_for("2 of 8 reserved")
    s.wait_for(rf"{job}\s+\S+\s+tenant")
    assert asked("REQUEST_JOB_INFO") == queue + 1
    s.keys("Escape")
    s.wait_for("main: 1 of 2 nodes")
    s.keys("Escape")
    s.resize(40, 8)
    s.wait_for("MAX TIME")
    s.resize(200, 50)
    s.wait_for("ON ONE NODE")


@pytest.mark.slow
def test_ten_thousand_nodes(new_cluster, sjtop, screen):
    # Cloud nodes have no address until they are started, so the controller contacts none of them.
    new_cluster(
        "PrivateData=cloud\nSuspendTime=600\nSuspendExcNodes=n[1-2]\nSuspendProgram=/bin/true\n"
        "ResumeProgram=/bin/true\nNodeName=c[00001-10000] State=CLOUD CPUs=64 RealMemory=256000\n"
        "PartitionName=big Nodes=c[00001-10000]",
        accounting=False,
    )
    (big,) = sjtop.json("nodes", "-p", "big")["partitions"]
    assert (big["node_states"]["powered-down"], big["cpus_free"]) == (10000, 640000)
    s = screen("-p", "big", size=(80, 24))
    open_cluster_screen(s)
    s.wait_for(r"c00001 z{70}$")
    s.wait_for("asleep 10000")
    s.wait_for(r"commonest state of \d+ nodes")
    s.keys("Enter", "G")
    s.wait_for(r"c10000\s+asleep")
