"""The live view and `sjtop live` on real jobs: what they show, and that watching does no harm."""

import os
import re
import signal
import time

import pytest

from harness import wait_until, wide
from harness.live import QUICK, bars, codes, follow, probe_sruns, probe_steps, probes, start, wait_clean

IDLE = "touch ready; while [ ! -e stop ]; do sleep 0.2; done"
TWO_NODES = ("-N2", "--ntasks-per-node=4")


def busy_cores(node):
    return [core["id"] for core in node["cores"] if core["busy_pct"] >= 10]


def wait_both_nodes(s):
    """Either node's first sample may come first."""
    for node in "n1", "n2":
        s.wait_for(rf"{node} +CPU")


def test_one_busy_thread_on_two_nodes(cluster, screen, load, workdir):
    job = start(cluster, f"{load} --busy 1 --mem 100 --ready ready --until stop", *TWO_NODES, "-J", "serial")
    s = screen(config=QUICK)
    s.wait_for(rf"{job} +serial")
    s.keys("/")
    s.type("serial")
    s.keys("Enter", "Enter")
    s.wait_for(r"7 of 8 cores are idle \(n1: 1-3; n2: 0-3\)")
    s.wait_for(r"1 of 2 nodes is idle \(n2\)")
    s.wait_for(r"n1 +CPU.* 10\dM/2G\]")
    wait_until(lambda: [pct >= 10 for pct in bars(s.text())] == [True] + [False] * 7, lambda: f"one busy bar:\n{s}")
    assert len(probe_steps(cluster, job)) == 1

    s.keys("Enter")
    s.wait_for(r"SLOT +USER +SYS +WAIT +MEAN +DEV")
    s.wait_for(r"^ +0 +[1-9]\d+% .* 10\dM +\S*load")
    s.keys("Escape")
    s.wait_for(r"n2 +CPU")

    s.wait_for(r" (1[5-9]s|[2-5]\ds|\dm\S*) of 2d")  # so that most of the run has been watched
    (workdir / "stop").touch()
    s.wait_for(r"\[Efficiency\]", timeout=60)
    s.wait_for("COMPLETED")
    s.wait_for(r"of 8 cores \w+ idle")
    wait_clean(cluster, job)


def test_json_has_the_findings_at_the_first_look(cluster, sjtop, load):
    job = start(cluster, f"{load} --busy 1 --mem 100 --ready ready --until stop", *TWO_NODES)

    def look():
        report = sjtop.json("live", job, config="[findings]\nmin_runtime = 2s")
        return {"cores-idle", "nodes-idle"} <= codes(report) and busy_cores(report["nodes"][0]) and report

    report = wait_until(look, "the findings")
    assert (report["schema"], report["id"], report["source"], report["reason"]) == (1, job, "probe", None)
    first, second = report["nodes"]
    assert (first["name"], len(first["cores"]), busy_cores(first)) == ("n1", 4, [0])
    assert (second["name"], len(second["cores"]), busy_cores(second), second["processes"]) == ("n2", 4, [], [])
    assert 100 << 20 < first["mem_used_bytes"] < 120 << 20
    assert first["mem_limit_bytes"] == 2000 << 20
    assert first["mem_cache_bytes"] is None and first["gpus"] == []
    (worker,) = [process for process in first["processes"] if "--busy" in process["command"]]
    assert (worker["step"], worker["rank"], worker["threads"]) == ("batch", None, 2)


def test_other_work_on_the_same_cores_is_not_counted(cluster, sjtop, load):
    start(cluster, f"{load} --busy 1 --ready ready --until stop", "-w", "n1")
    quiet = start(cluster, "touch ready; exec sleep 300", "-w", "n1", "-c2")
    (node,) = sjtop.json("live", quiet)["nodes"]
    assert [core["busy_pct"] for core in node["cores"]] == [0, 0]
    assert [process["command"] for process in node["processes"]] == ["sleep 300"]


def test_short_lived_and_orphaned_processes_count(cluster, sjtop, load):
    script = f"(setsid {load} --until stop &); touch ready; while [ ! -e stop ]; do {load} --busy 1 --cpu 0.02; done"
    job = start(cluster, script, "-c2")
    try:
        report = follow(sjtop, job, lambda report: report["cpu_pct"] > 10, "the short processes' CPU time")
        assert report["cpu_pct"] < 70
        assert any(process["command"].endswith("load --until stop") for process in report["nodes"][0]["processes"])
    finally:
        (cluster.workdir / "stop").touch()


def test_watching_changes_nothing(cluster, sjtop, workdir):
    script = f"echo before; {IDLE}; srun --immediate=5 -n8 true && echo after"
    job = start(cluster, script, *TWO_NODES)
    watcher = sjtop.popen("live", job, "--follow", config=QUICK)
    before = wait_until(lambda: len(probes(cluster)) == 2 and probes(cluster), "the probes")
    cluster.run(["scancel", "--signal=USR1", probe_steps(cluster, job)[0]])
    assert watcher.stdout.readline() and probes(cluster) == before
    (workdir / "stop").touch()
    rows = cluster.wait_accounted(job, "ExitCode", "DerivedExitCode", "JobName")
    assert cluster.output(job) == "before\nafter\n"
    assert (rows[0]["State"], rows[0]["ExitCode"], rows[0]["DerivedExitCode"]) == ("COMPLETED", "0:0", "0:0")
    assert [row["JobName"] for row in rows].count("sjtop-probe") == 1
    assert watcher.communicate(timeout=60)[1] == "" and watcher.returncode == 0
    assert "failed" not in codes(sjtop.json("report", job)["jobs"][0])
    wait_clean(cluster, job)


@pytest.mark.parametrize("end", ["quit", "hang-up", "SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_is_left_however_sjtop_ends(cluster, screen, workdir, end):
    job = start(cluster, IDLE, *TWO_NODES)
    s = screen(job, leak_check=False)
    wait_both_nodes(s)
    assert len(probes(cluster)) == 2 and probe_sruns(cluster)
    if end == "quit":
        s.keys("q")
        assert s.wait_exit() == 0
    elif end == "hang-up":
        s.hang_up()
    else:
        s.signal(getattr(signal, end))
    wait_clean(cluster, job)
    (workdir / "stop").touch()
    assert cluster.wait_accounted(job, "DerivedExitCode")[0]["DerivedExitCode"] == "0:0"


def test_the_step_outlives_the_view_for_a_while(cluster, screen):
    job = start(cluster, IDLE, *TWO_NODES)
    s = screen(job, config="[live]\nlinger = 6s")
    s.wait_for(r"n2 +CPU")
    step = probe_steps(cluster, job)
    s.keys("Tab")
    s.wait_for(r"\[Processes\]")
    s.keys("Tab")
    s.wait_for(r"\[Steps\]")
    s.keys("BTab", "BTab")
    s.wait_for(r"n2 +CPU")
    assert probe_steps(cluster, job) == step
    s.keys("Escape")
    wait_clean(cluster, job)


def test_its_own_step_is_not_the_jobs_without_accounting(new_cluster, screen):
    cluster = new_cluster(accounting=False)
    job = start(cluster, f"srun -N1 -n1 sh -c '{IDLE}'", *TWO_NODES)
    s = screen(job, size=(120, 24), config="[refresh]\nusage = 1s\n[live]\nlinger = 10m")
    s.wait_for(r"n2 +CPU")
    s.keys("Tab", "Tab")
    s.wait_for(r"^ 0 +- .* n1\n 1 +sjtop-probe .* n\[1-2\]")


def test_the_step_stops_when_nobody_is_at_the_keys(cluster, screen):
    job = start(cluster, IDLE, *TWO_NODES)
    s = screen(job, config="[refresh]\nidle_after = 2s")
    s.wait_for(r"\[Live\]")

    def shows_bars_while_at_the_keys():
        s.keys("Down")
        return re.search(r"n2 +CPU", s.text())

    wait_until(shows_bars_while_at_the_keys, lambda: f"the bars:\n{s}")
    s.wait_for("stopped while you were away")
    wait_clean(cluster, job)
    wait_until(shows_bars_while_at_the_keys, lambda: f"the bars again:\n{s}")


@pytest.mark.slow
@pytest.mark.parametrize("victims", [["n2"], ["n1", "n2"]])
def test_a_killed_probe_is_replaced(cluster, screen, victims):
    job = start(cluster, IDLE, *TWO_NODES)
    s = screen(job, config=QUICK)
    wait_both_nodes(s)
    before = probes(cluster)
    for node in victims:
        os.kill(before[node], signal.SIGKILL)
    if len(victims) == 1:
        s.wait_for(r"n2 +stale")
        assert re.search(r"n1 +CPU", s.text())
    wait_until(lambda: probes(cluster).get("n2") not in (None, before["n2"]), "a new probe", 60)
    s.wait_for(r"n2 +CPU")
    assert (probes(cluster)["n1"] == before["n1"]) == ("n1" not in victims)
    s.keys("q")
    wait_clean(cluster, job)


@pytest.mark.slow
def test_a_node_whose_slurmd_is_killed(cluster, screen):
    job = start(cluster, IDLE, *TWO_NODES)
    s = screen(job, config=QUICK)
    wait_both_nodes(s)
    lost = probes(cluster)["n2"]
    cluster.stop("slurmd-n2", kill=True)
    os.kill(lost, signal.SIGTERM)
    s.wait_for(r"n2 +stale: no sample for")
    s.wait_for(r"n1 +CPU")
    cluster.start("slurmd-n2")
    s.wait_for(r"n2 +CPU", timeout=120)
    s.keys("q")
    wait_clean(cluster, job)


def test_processes_across_nodes(cluster, screen, load):
    job = start(cluster, f"srun sh -c '{load} --sleepers 2 --ready ready --until stop; true'", "-N2", "-n2")
    s = screen(job, size=(160, 40), config=QUICK)
    s.wait_for(r"n2 +CPU")
    s.keys("Tab")
    for node, rank in ("n1", 0), ("n2", 1):
        s.wait_for(rf"^ {node} +\d+ +0 +{rank} S +3 .*/load --sleepers")
    s.wait_for(r"^ n1 +\d+ +batch +S .* srun sh")
    assert "sjtop-probe" not in s.text()
    s.keys("b", "H")
    wait_until(lambda: len(re.findall(r"   [├└]─ load$", s.text(), re.M)) == 6, lambda: f"six threads:\n{s}")
    s.keys("F4")
    s.type("slurm_script")
    s.wait_gone("--sleepers")
    s.wait_for(r"batch .*slurm_script")


def test_a_command_cannot_reach_the_terminal(cluster, sjtop):
    script = "#!/bin/bash\ntouch ready; exec -a $'\\e]0;owned\\a\\n@sjtop é' sleep 300\n"
    job = start(cluster, script)
    assert "?]0;owned??@sjtop é 300" in sjtop("live", job).stdout
    assert sjtop.json("live", job)["nodes"][0]["processes"][0]["command"] == "\x1b]0;owned\a\n@sjtop é 300"


def test_a_snapshot_shows_what_the_user_saw(cluster, sjtop, screen, load, workdir):
    job = start(cluster, f"{load} --busy 1 --ready ready --until stop", *TWO_NODES, "-J", "my run")
    seen = sjtop("live", job, "--for", "4s", "--save", "ticket", config=QUICK)
    (workdir / "stop").touch()
    assert seen.status == 0 and "7 of 8 cores are idle" in seen.stdout
    no_slurm = {"SLURM_CONF": "/dev/null"}
    assert sjtop("--from", "ticket", env=no_slurm).stdout == seen.stdout
    s = screen("--from", "ticket", env=no_slurm)
    s.wait_for(r"7 of 8 cores are idle")
    assert bars(s.text()) == bars(seen.stdout) and "my run" in s.text()
    s.keys("Tab")
    s.wait_for(r"load --busy")
    s.keys("q")
    assert s.terminal_faults() == []

    (workdir / "cut").write_bytes((workdir / "ticket").read_bytes()[:-40])
    refused = sjtop("--from", "cut")
    assert refused.status == 1 and "cut short" in refused.stderr


def test_bad_requests_are_explained(cluster, sjtop):
    held = cluster.sbatch("true", "--hold")
    running = start(cluster, IDLE)
    for args, status, words in [
        ([held], 1, f"sjtop why {held}"),
        (["99999"], 1, "99999"),
        ([running, "--for", "soon"], 2, "--for takes a time"),
        ([running, "--save", "no/such/file"], 1, "No such file or directory"),
    ]:
        result = sjtop("live", *args)
        assert result.status == status and words in result.stderr, result


@pytest.mark.slow
def test_a_thousand_nodes(cluster, screen, scratch):
    job = start(cluster, IDLE, "-N2")
    s = screen(job, "--source", "cli", env=wide.install(cluster, scratch), config="[history]\nkeep_watched = no")
    s.wait_for(r"1000 nodes, worst first")
    s.wait_for(r">cn0701 +CPU\[ +0%\]")
    assert re.search(r"interval=10000 threads=0", (scratch / "orders").read_text())
    s.keys("Enter")
    s.wait_for(r"^ +0 +0% .* solver")
    assert "processes=cn0701" in (scratch / "orders").read_text()
    s.keys("Escape")
    s.wait_for("worst first")
    s.wait_for(r"^ \?▁█+$", timeout=60)
    s.keys("g")
    s.wait_for(r">cn0901 stale")


def test_follow_is_quiet_between_runs_and_a_completing_job_is_explained(new_cluster, sjtop, workdir):
    epilog = workdir / "epilog"
    epilog.write_text(f"#!/bin/sh\nwhile [ -e {workdir}/hold ]; do sleep 0.2; done\n")
    epilog.chmod(0o755)
    cluster = new_cluster(f"Epilog={epilog}", accounting=False)
    job = start(cluster, IDLE, "--requeue")
    frames = workdir / "frames"
    frames.touch()
    began = time.monotonic()
    sjtop.popen("-c", f"exec {sjtop.path} live {job} --follow --json >frames", program="/bin/sh", config=QUICK)
    wait_until(frames.read_text, "a frame")
    (workdir / "hold").touch()
    cluster.run(["scontrol", "requeue", job])
    cluster.wait_state(job, "COMPLETING")
    result = sjtop("live", job)
    assert result.status == 1 and "Slurm is cleaning up" in result.stderr
    (workdir / "hold").unlink()
    cluster.wait_state(job, "PENDING")
    looks = cluster.rpc_count()
    wait_until(lambda: cluster.rpc_count() >= looks + 2, "sjtop to see it wait")
    before = frames.read_text().count("\n")
    cluster.run(["scontrol", "update", f"job={job}", "StartTime=now"])
    wait_until(lambda: frames.read_text().count("\n") > before, "a frame of the second run")
    assert frames.read_text().count("\n") <= 2 * (time.monotonic() - began) + 1
