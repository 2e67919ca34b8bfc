"""`sjtop record` in real jobs: it keeps their story, and does them no harm."""

import os
import shutil
import signal
import stat

import pytest

from harness import BUILD, CGROUPS, wait_until
from storytelling import QUICK, files_of, processes_with, recording, slice_counts, submit, wait_slices

UNTIL_STOP = "until [ -e stop ]; do sleep 0.2; done"


def finish(cluster, workdir, job):
    (workdir / "stop").touch()
    rows = cluster.wait_accounted(job, "JobName", "ExitCode", "DerivedExitCode")
    return rows[0], [row["JobName"] for row in rows[1:] if row["JobName"] not in ("batch", "extern")]


def wait_no_recorder(sjtop):
    wait_until(lambda: not processes_with(sjtop.home()), lambda: f"an end to {processes_with(sjtop.home())}")


@pytest.mark.vm
def test_one_node_needs_no_step_and_survives_set_e_and_wait(cluster, sjtop, workdir, load):
    script = f"""set -euo pipefail
        said=$(sjtop record 2>&1)
        {load} --busy 1 --mem 100 --ready ready --until stop &
        wait
        echo "done$said"
        """
    job = submit(sjtop, script, "-c4", "--mem=400M")
    wait_until((workdir / "ready").exists, "the memory to be taken")
    wait_slices(sjtop, job, 2 * sum(slice_counts(sjtop, job).values()) + 8)
    row, steps = finish(cluster, workdir, job)
    assert (row["State"], row["ExitCode"], row["DerivedExitCode"], steps) == ("COMPLETED", "0:0", "0:0", [])
    assert cluster.output(job) == "done\n"
    wait_no_recorder(sjtop)

    story = recording(sjtop, job)
    [node] = story["nodes"]
    assert story["notes"] == [] and story["covered_s"] >= 5
    assert 100 << 20 <= story["mem_peak_bytes"] <= 200 << 20
    assert len(node["cores"]) == 4 and node["pinned"] == bool(CGROUPS)
    assert 5 < sum(core["mean_pct"] for core in node["cores"]) < 160
    assert node["mem_limit_bytes"] == (400 << 20 if CGROUPS else None)
    assert 40 << 20 <= sum(core["mem_bytes"] for core in node["cores"]) <= 200 << 20
    [path] = files_of(sjtop, job)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [stat.S_IMODE(parent.stat().st_mode) for parent in list(path.parents)[:3]] == [0o700] * 3


@pytest.mark.vm
def test_two_nodes_with_parallel_steps_and_an_exit_code(cluster, sjtop, workdir):
    if cluster.version < (22, 5):
        pytest.skip("its steps cannot overlap")
    script = f"""sjtop record
        until [ -e go ]; do sleep 0.2; done
        for i in 1 2 3 4; do srun --exact -N1 -n1 -c2 --mem=100M -J part sh -c 'touch part$0; {UNTIL_STOP}' $i & done
        wait
        echo done
        exit 7
        """
    job = submit(sjtop, script, "-N2", "--ntasks-per-node=2", "-c2", "--mem=400M")
    wait_slices(sjtop, job, 2, nodes=2)
    (workdir / "go").touch()
    wait_until(lambda: len(list(workdir.glob("part?"))) == 4, "all four steps at once")
    row, steps = finish(cluster, workdir, job)
    assert (row["State"], row["ExitCode"], row["DerivedExitCode"]) == ("FAILED", "7:0", "0:0")
    assert sorted(steps) == ["part"] * 4 + ["sjtop-probe"]
    assert cluster.output(job) == "done\n"
    wait_no_recorder(sjtop)
    assert [node["name"] for node in recording(sjtop, job)["nodes"]] == ["n1", "n2"]


@pytest.mark.vm
def test_two_nodes_end_cleanly_or_record_the_first_on_old_slurm(cluster, sjtop, workdir):
    old = cluster.version < (22, 5)
    job = submit(sjtop, f"sjtop record; {UNTIL_STOP}; srun -J mine true", "-N2", "--mem=200M")
    wait_slices(sjtop, job, 2, nodes=1 if old else 2)
    row, steps = finish(cluster, workdir, job)
    assert (row["State"], row["ExitCode"], row["DerivedExitCode"]) == ("COMPLETED", "0:0", "0:0")
    assert ("sjtop-probe" in steps) != old and cluster.output(job) == ""
    assert ("Only the first node" in "".join(recording(sjtop, job)["notes"])) == old


@pytest.mark.vm
def test_a_warning_signal_and_a_cancel_leave_no_trace_of_it(cluster, sjtop, workdir):
    if cluster.version < (22, 5):
        pytest.skip("it starts no step")
    job = submit(sjtop, "trap 'touch warned' USR1; sjtop record; while :; do sleep 0.2 & wait; done", "-N2", "--mem=200M")
    wait_slices(sjtop, job, 2, nodes=2)
    cluster.run(["scancel", "--full", "--signal=USR1", job])
    wait_until((workdir / "warned").exists, "the signal")
    wait_slices(sjtop, job, max(slice_counts(sjtop, job).values()) + 2, nodes=2)
    cluster.run(["scancel", job])
    row, steps = finish(cluster, workdir, job)
    assert (row["DerivedExitCode"], steps) == ("0:0", ["sjtop-probe"])
    assert "STEP" not in cluster.output(job) and "srun" not in cluster.output(job)
    wait_no_recorder(sjtop)


@pytest.mark.cgroups
def test_the_climb_to_an_oom_kill_is_kept_without_page_cache(cluster, sjtop, workdir, load):
    job = submit(sjtop, f"sjtop record; until [ -e go ]; do sleep 0.2; done; {load} --mem 400 --grow 15 --seconds 200", "--mem=200M")
    wait_slices(sjtop, job, 2)
    (workdir / "go").touch()
    assert "OUT_OF_MEMORY" in [row["State"] for row in cluster.wait_accounted(job)]
    assert 140 << 20 <= recording(sjtop, job)["mem_peak_bytes"] <= 200 << 20


def test_signals_meant_for_the_job_do_not_end_the_recording(cluster, sjtop, workdir):
    job = submit(sjtop, f"trap : USR1 TERM; sjtop record; {UNTIL_STOP}")
    wait_slices(sjtop, job, 1)
    for pid, command in processes_with(sjtop.home()):
        for number in (signal.SIGUSR1, signal.SIGHUP, signal.SIGTERM) if command == "sjtop record" else ():
            os.kill(pid, number)
    wait_slices(sjtop, job, slice_counts(sjtop, job).popitem()[1] + 3)


def test_it_is_readable_after_kill_9(cluster, sjtop, workdir):
    job = submit(sjtop, f"sjtop record; {UNTIL_STOP}")
    wait_slices(sjtop, job, 3)
    [pid] = [pid for pid, command in processes_with(sjtop.home()) if command == "sjtop record"]
    os.kill(pid, signal.SIGKILL)
    assert finish(cluster, workdir, job)[0]["State"] == "COMPLETED"
    wait_no_recorder(sjtop)
    story = recording(sjtop, job)
    assert story["covered_s"] >= 2 and story["notes"] == []


@pytest.mark.parametrize(
    "line, config, note",
    [
        ("sjtop record", "[history]\ndir = /dev/null/x", None),
        ("(ulimit -f 0; sjtop record)", "", "is empty"),
        ("sjtop record", "[history]\nmax_age = soon", "line 2"),
        ("sjtop record --mail 'a;b'", "", "not a mail address"),
        ("sjtop record --config /nonexistent", "", "/nonexistent"),
        ("sjtop record --mial x", "", None),
        ("sjtop record 99999999", "", None),
        ("HOME=/dev/null XDG_STATE_HOME= sjtop record", "", None),
        ("alone/sjtop record", "", "sjtop-probe is not installed"),
    ],
)
def test_whatever_is_wrong_the_job_goes_on_in_silence(cluster, sjtop, workdir, line, config, note):
    (workdir / "alone").mkdir()
    shutil.copy(BUILD / "sjtop", workdir / "alone")
    job = submit(sjtop, f"set -e; {line}; echo done; {UNTIL_STOP}", config=config)
    wait_until(lambda: files_of(sjtop, job) if note else cluster.output(job), "the recorder")
    row, _ = finish(cluster, workdir, job)
    assert (row["State"], row["DerivedExitCode"], cluster.output(job)) == ("COMPLETED", "0:0", "done\n")
    wait_no_recorder(sjtop)
    if note:
        [found] = sjtop.json("report", job, config="")["jobs"][0]["recording"]["notes"]
        assert note in found


def with_site_config(workdir, text):
    """A moved installation, whose site file lies beside it."""
    settings = dict(
        line.split(" = ", 1) for line in (BUILD / "Makefile").read_text().splitlines() if line.startswith("sysconfdir =")
    )
    if settings["sysconfdir"] != "${prefix}/etc":
        pytest.skip("the site's file is outside the prefix")
    for name in ("bin", "etc"):
        (workdir / name).mkdir()
    for name in ("sjtop", "sjtop-probe"):
        shutil.copy(BUILD / name, workdir / "bin")
    (workdir / "etc" / "sjtop.conf").write_text(f"[site]\n{text}\n")
    return workdir / "bin"


@pytest.mark.parametrize("setting, nodes", [("record = no", 0), ("probe = no", 0), ("max_probe_nodes = 1", 1)])
def test_the_site_has_the_last_word(cluster, sjtop, workdir, setting, nodes):
    programs = with_site_config(workdir, setting)
    job = submit(sjtop, f"set -e; sjtop record; echo done; {UNTIL_STOP}", "-N2", programs=programs)
    wait_until(lambda: cluster.output(job), "the script")
    wait_slices(sjtop, job, 2, nodes)
    outside = sjtop("record", job, program=programs / "sjtop")
    assert outside.status == 1 and "This site" in outside.stderr
    row, steps = finish(cluster, workdir, job)
    assert (row["State"], steps, cluster.output(job)) == ("COMPLETED", [], "done\n")
    wait_no_recorder(sjtop)
    assert len(slice_counts(sjtop, job)) == nodes


def test_a_large_array_asks_the_controller_nothing(cluster, sjtop):
    recorded = '[ -s "$XDG_STATE_HOME"/sjtop/recordings/lab/${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID/*.sjr ]'
    before = cluster.rpc_counts()
    job = submit(sjtop, f"set -e; sjtop record; until {recorded}; do sleep 0.5; done", "--array=1-100", "--mem=100M", "-oall", "--open-mode=append")
    wait_until(lambda: len(files_of(sjtop)) == 100, lambda: f"100 recordings, not {len(files_of(sjtop))}", timeout=240)
    wait_no_recorder(sjtop)
    after = cluster.rpc_counts()
    asked = {name for name in after if after[name] != before.get(name)}
    assert not {name for name in asked if "JOB_INFO" in name or "USER_INFO" in name or "STEP_CREATE" in name}
    cluster.wait_state(job, "COMPLETED")
    assert (cluster.workdir / "all").read_text() == ""
    assert all(slice_counts(sjtop, f"{job}_{task}") for task in range(1, 101))


def test_a_heterogeneous_job_is_recorded_part_by_part(cluster, sjtop, workdir):
    job = submit(sjtop, f"#SBATCH -w n1\n#SBATCH hetjob\n#SBATCH -w n2\nsjtop record; {UNTIL_STOP}")
    wait_slices(sjtop, f"{job}+0", 2)
    wait_slices(sjtop, f"{job}+1", 2)
    assert [node["name"] for node in recording(sjtop, f"{job}+1")["nodes"]] == ["n2"]


def test_from_a_login_node_it_waits_for_the_start_and_ends_with_the_job(cluster, sjtop, workdir):
    job = cluster.sbatch(UNTIL_STOP, "-N2", "--hold")
    result = sjtop("record", job, config=QUICK)
    assert (result.status, result.stdout, result.stderr) == (0, "", "")
    cluster.run(["scontrol", "release", job])
    wait_slices(sjtop, job, 3, nodes=2)
    row, steps = finish(cluster, workdir, job)
    assert (row["DerivedExitCode"], steps, cluster.output(job)) == ("0:0", ["sjtop-probe"], "")
    wait_no_recorder(sjtop)
    assert len(recording(sjtop, job)["nodes"]) == 2
    again = sjtop("record", job)
    assert again.status == 1 and "has ended" in again.stderr


def test_from_a_login_node_refusals_are_explained(cluster, sjtop, other_user):
    def refusal(*args, **options):
        result = sjtop("record", *args, **options)
        return result.status, result.stderr

    status, words = refusal()
    assert status == 2 and "not inside a job" in words
    status, words = refusal(cluster.sbatch("true", "--hold", user=other_user))
    assert status == 1 and "someone else's job" in words
    status, words = refusal(cluster.sbatch("true", "--hold", "--array=1-50"))
    assert status == 1 and "in its script" in words
    status, words = refusal("--prune")
    assert status == 1 and "No limit is set" in words
    status, words = refusal(cluster.sbatch("true", "--hold"), config="[history]\ndir = /dev/null/x")
    assert status == 1 and "Cannot write recordings to /dev/null/x" in words


def test_a_second_record_does_nothing(cluster, sjtop, workdir):
    job = submit(sjtop, f"for i in 1 2 3; do sjtop record; done; {UNTIL_STOP}", "-N2")
    wait_slices(sjtop, job, 2, nodes=2)
    outside = sjtop("record", job)
    assert outside.status == 0 and "being recorded already" in outside.stderr
    assert finish(cluster, workdir, job)[1] == ["sjtop-probe"]
    assert len(files_of(sjtop, job)) == 1


@pytest.mark.parametrize("line", ["sjtop record", "sjtop --source cli record --mail me"])
def test_a_home_that_hangs_does_not_hold_up_the_script(cluster, sjtop, workdir, line):
    config = sjtop.home() / ".config/sjtop/sjtop.conf"
    os.mkfifo(config)
    job = submit(sjtop, f"{line}; echo done; {UNTIL_STOP}")
    wait_until(lambda: cluster.output(job) == "done\n", "the script")
    config.write_text("[mail]\ncommand = none\n")
    config.unlink()
    wait_slices(sjtop, job, 1)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2 or CGROUPS, reason="needs two CPUs, and any of them")
def test_ranks_that_were_bound_to_one_core_keep_their_cpus(cluster, sjtop, workdir, load):
    script = f"sjtop record; srun taskset -c {min(os.sched_getaffinity(0))} {load} --busy 1 --until stop"
    job = submit(sjtop, script, "-N1", "-n2", config=QUICK)
    wait_until(lambda: "bound to the same" in sjtop("report", job).stdout, "the finding", interval=2)
    wait_slices(sjtop, job, 10)
    finish(cluster, workdir, job)
    findings = {each["code"]: each["message"] for each in sjtop.json("report", job)["jobs"][0]["findings"]}
    assert "bound to the same cores" in findings["cpu-starved"] and "cores-idle" not in findings
    assert "--ntasks=1" not in sjtop("advise", job).stdout
