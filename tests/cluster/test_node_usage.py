"""Running jobs' figures, asked of their nodes instead of the controller."""

import os
import re
import signal
import socketserver
import sys
import threading

import pytest

from harness import BUILD, wait_until
from harness.live import codes, follow
from harness.wrappers import installed, wrapped

EAGER = "[findings]\nmin_runtime = 1s\n[refresh]\nusage = 2s\n"


def running(cluster, script, *options, steps=1):
    """A job whose steps accounting knows, the batch step included."""
    job = cluster.sbatch(script, *options)
    known = lambda: [row for row in cluster.sacct(job) if re.search(r"\.(batch|\d)", row["JobID"])]
    wait_until(lambda: len(known()) >= steps, "its steps")
    wait_until(lambda: cluster.sacct(job)[0]["State"] != "PENDING", "its own record, which 20.11 writes later")
    return job


def listed(sjtop, job, **options):
    return next(each for each in sjtop.json("list", **options)["jobs"] if each["id"] == job)


def noting_sstat(cluster, scratch):
    return wrapped(cluster, scratch, "sstat", f"touch {scratch}/sstat-ran")


def table(text, separator):
    titles, *rows = (line.split(separator)[:-1] for line in text.splitlines())
    return [dict(zip(titles, row)) for row in rows]


def amount(text):
    if ":" in text:
        return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
    return float(text.rstrip("KMG")) * 1024 ** (" KMG".index(text[-1]) if text[-1] in "KMG" else 0)


@pytest.mark.vm
def test_the_figures_are_those_of_sstat(cluster, sjtop, scratch, workdir, load):
    """The tasks are stopped first, so that both read the same counters."""
    task = f"exec {load} --busy 1 --mem $((30 + 20 * SLURM_PROCID)) --ready ready$SLURM_PROCID"
    job = running(cluster, f"srun -n3 sh -c 'echo $$ >pid$SLURM_PROCID; {task}'", "-N2", "-n3", steps=2)

    def sstat():
        columns = "MaxRSS,MaxVMSize,NTasks,MinCPU,TRESUsageInTot,TRESUsageOutTot,TRESUsageInMax"
        (row,) = table(cluster.run(["sstat", "-p", "--noconvert", "-j", f"{job}.0", "-o", columns]), "|")
        lists = {key: dict(item.split("=") for item in row[key].split(",") if item) for key in row if "TRES" in key}
        return {**row, **lists}

    wait_until(lambda: len(list(workdir.glob("ready?"))) == 3 and amount(sstat()["MinCPU"]) >= 1, "some work")
    for pid in workdir.glob("pid?"):
        os.kill(int(pid.read_text()), signal.SIGSTOP)
    theirs = wait_until(lambda: (first := sstat()) == sstat() and first, "the counters to rest")
    *nodes, end = table(cluster.run([BUILD / "sjtop-slurm", "|", "usage", 60000, job, "0", "n[1-2]"]), "|")
    assert ([node["node"] for node in nodes], end["outcome"]) == (["n1", "n2"], "1")
    ours = {key: [int(node[key]) for node in nodes] for key in nodes[0] if nodes[0][key].isdigit()}
    total = theirs["TRESUsageInTot"]
    assert sum(ours["tasks"]) == int(theirs["NTasks"]) == 3
    assert sum(ours["cpu_ms"]) // 1000 == amount(total["cpu"])
    assert min(ours["least_task_cpu_ms"]) // 1000 == int(amount(theirs["MinCPU"]))
    assert max(ours["most_task_cpu_ms"]) // 1000 == amount(theirs["TRESUsageInMax"]["cpu"])
    assert sum(ours["mem_bytes"]) == amount(total["mem"]) > 150 << 20
    assert max(ours["task_peak_bytes"]) == amount(theirs["MaxRSS"])
    assert max(ours["task_peak_vm_bytes"]) == amount(theirs["MaxVMSize"])
    assert sum(ours["read_bytes"]) == amount(total["fs/disk"])
    assert sum(ours["write_bytes"]) == amount(theirs["TRESUsageOutTot"]["fs/disk"])

    direct = listed(sjtop, job, env=noting_sstat(cluster, scratch))
    assert not (scratch / "sstat-ran").exists()
    (by_sstat,) = sjtop.json("list", "-j", job, "--source", "cli")["jobs"]
    assert direct["mem_used_bytes"] == pytest.approx(by_sstat["mem_used_bytes"], rel=0.02)
    assert 0 <= direct["cpu_s"] - by_sstat["cpu_s"] < 2  # sstat drops the fractions


def test_many_jobs_cost_the_controller_no_more_than_one(cluster, sjtop, other_user):
    array = cluster.sbatch("exec sleep 600", "--array=1-12", "--mem=100M", user=other_user)
    wait_until(lambda: sum(".batch" in row["JobID"] for row in cluster.sacct(array)) == 12, "all to run")
    before = cluster.rpc_count(other_user)
    jobs = sjtop.json("list", user=other_user)["jobs"]
    assert cluster.rpc_count(other_user) - before <= 5  # the list, and the site's settings
    assert [job["mem_used_bytes"] > 0 for job in jobs] == [True] * 12


def test_a_dead_node_holds_up_no_other_job(cluster, sjtop, screen):
    stuck = running(cluster, "exec sleep 600", "-w", "n1", "-J", "stuck")
    well = running(cluster, "exec sleep 600", "-w", "n2", "-J", "well")
    cluster.freeze("slurmd-n1")
    s = screen(config="[slurm]\ntimeout = 2h", size=(120, 24))  # and so it waits minutes for n1
    s.wait_for(r"well .*\d%.*\d%")
    assert "%" not in next(line for line in s.lines() if "stuck" in line)
    config = "[slurm]\ntimeout = 30s"
    figures = {job["id"]: job["mem_used_bytes"] for job in sjtop.json("list", config=config)["jobs"]}
    assert figures[well] > 0 and figures[stuck] is None


def conf_with(cluster, scratch, pattern, replacement):
    """The variables of a client that has another idea of the nodes than the cluster has."""
    text, count = re.subn(pattern, replacement, cluster.conf.read_text(), flags=re.M)
    assert count
    (scratch / "slurm.conf").write_text(text)
    return {"SLURM_CONF": str(scratch / "slurm.conf")}


@pytest.mark.vm
def test_an_older_slurmd_is_left_to_sstat(cluster, sjtop, scratch):
    """It closes on a newer protocol without a word, as the stand-in here does on all but sstat."""

    class Close(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(1 << 16)

    job = running(cluster, "exec sleep 600", "-w", "n2")
    with socketserver.TCPServer(("127.0.0.1", 0), Close) as older:
        threading.Thread(target=older.serve_forever, daemon=True).start()
        env = conf_with(cluster, scratch, r"^(NodeName=n2 .*Port=)\d+", rf"\g<1>{older.server_address[1]}")
        env.update(wrapped(cluster, scratch, "sstat", f"touch {scratch}/sstat-ran; export SLURM_CONF={cluster.conf}"))
        result = sjtop("list", "--json", env=env)
        older.shutdown()
    (figure,) = (each["mem_used_bytes"] for each in result.json()["jobs"] if each["id"] == job)
    assert figure > 0 and (scratch / "sstat-ran").exists() and "no answer" not in result.stderr


@pytest.mark.vm
def test_a_dynamic_node_costs_the_controller_nothing_uncounted(cluster, scratch):
    if cluster.version < (23, 11):
        pytest.skip("libslurm asks for addresses from 23.11")
    job = running(cluster, "exec sleep 600", "-w", "n2")
    env = conf_with(cluster, scratch, r"^NodeName=n2 ", "NodeName=other ")
    before = cluster.rpc_counts().get("REQUEST_NODE_ALIAS_ADDRS")
    (end,) = table(cluster.run([BUILD / "sjtop-slurm", "|", "usage", 60000, job, "batch", "n2"], env=env), "|")
    assert end["outcome"] == "3" and cluster.rpc_counts().get("REQUEST_NODE_ALIAS_ADDRS") == before


@pytest.mark.parametrize("fault", ["locked", "unreadable", "crash"])
def test_sstat_stands_in(cluster, sjtop, scratch, fault):
    job = running(cluster, "exec sleep 600")
    program = installed(scratch / "site", "ask_nodes = no" if fault == "locked" else "")
    bridge = program.with_name("sjtop-slurm")
    bridge.rename(bridge.with_name("real"))
    misdeed = {
        "locked": f"touch {scratch}/asked",
        "unreadable": """"$0.real" "$@" | sed "s/^0$1[0-9]$1/0${1}4$1/"; exit""",  # outcome 4 of wire/node_usage.h
        "crash": "kill -KILL $$",
    }[fault].replace("$0.real", str(bridge.with_name("real")))
    bridge.write_text(f'#!/bin/sh\nif [ "$2" = usage ]; then {misdeed}; fi\nexec {bridge.with_name("real")} "$@"\n')
    bridge.chmod(0o755)
    assert listed(sjtop, job, program=program, env=noting_sstat(cluster, scratch))["mem_used_bytes"] > 0
    assert (scratch / "sstat-ran").exists() and not (scratch / "asked").exists()
    (check,) = (each for each in sjtop.json("doctor", program=program)["checks"] if each["name"] == "sampling")
    assert ("switched off" if fault == "locked" else "cannot read") in check["message"]


@pytest.mark.vm
def test_the_work_of_a_task_that_has_ended_is_not_taken_for_idleness(cluster, sjtop, load, workdir):
    """Slurm's answer leaves that task out."""
    work = f"[ $SLURM_PROCID = 0 ] && exec sleep 600; exec {load} --busy 1 --until stop"
    job = running(cluster, f"srun --wait=0 sh -c '{work}'", "-N1", "-n2", steps=2)
    strict = EAGER + "[findings]\ncpu_low = 99"
    wait_until(lambda: (each := listed(sjtop, job, config=strict))["cpu_pct"] and codes(each), "a verdict on both tasks")
    (workdir / "stop").touch()
    after = wait_until(lambda: not (each := listed(sjtop, job, config=strict))["cpu_pct"] and each, "the task to end")
    assert after["cpu_pct"] is None and after["state"] == "RUNNING" and not {"cpu-low", "cpu-serial"} & codes(after)


@pytest.mark.alone
def test_the_list_sees_an_idle_node_among_many_tasks(cluster, sjtop, load):
    """sstat cannot: it names one quiet task, and its node has another."""
    script = f"""srun sh -c '[ $SLURM_PROCID = 0 ] && exec {load} --busy 1; exec sleep 600'"""
    job = running(cluster, script, "-N2", "--ntasks-per-node=2", steps=2)
    found = wait_until(lambda: "nodes-idle" in codes(each := listed(sjtop, job, config=EAGER)) and each, "the finding")
    (finding,) = (each for each in found["findings"] if each["code"] == "nodes-idle")
    assert "Node n2 did next to nothing while n1 worked" in finding["message"]
    assert "nodes-idle" in codes(sjtop.json("report", job)["jobs"][0])


def test_without_a_probe_the_live_view_has_each_node_now(cluster, sjtop, screen, scratch, workdir):
    # The task itself works, since Slurm need not count a child that has ended.
    (workdir / "work.py").write_text("import os, time\nrank = os.environ['SLURM_PROCID']\n"
                                     "while rank == '0' and time.process_time() < 1: pass\nopen('done' + rank, 'w')\ntime.sleep(600)")
    script = f"srun {sys.executable} work.py"
    job = running(cluster, script, "-N2", steps=2)
    program = installed(scratch / "site", "probe = no")
    wait_until((workdir / "done0").exists, "the work to end")

    def has_rested(report):
        return [node["cpus_busy_now"] is not None and node["cpus_busy_now"] < 0.02 for node in report["node_usage"]] == [True] * 2

    report = follow(sjtop, job, has_rested, "two samples", program=program, config=EAGER)
    assert [(node["name"], node["cpu_s"] > 0.5) for node in report["node_usage"]] == [("n1", True), ("n2", False)]
    s = screen(job, program=program, size=(100, 40))
    s.wait_for(r"NODE +BUSY CPUS NOW +SO FAR.*\nn1 +0\.0 .*\nn2 +0\.0 ")
