"""`sjtop why` and the Waiting tab, on jobs that really wait, against Slurm's own figures."""

import re
import shlex
import time

import pytest
from harness import wait_until
from harness.system import execute
from site_limits import ME, add_accounts, add_qos, controller_limits
from test_brevity import before_tables

SLEEP = "sleep 600"


@pytest.fixture(autouse=True)
def every_answer_is_short(request, sjtop, monkeypatch):
    """Whatever wait a test has explained as JSON is also held to its limit as text."""
    ask = sjtop.json

    def checked(*words, **options):
        answer = ask(*words, **options)
        if words[0] == "why" and answer.get("outlook") and "array" not in answer and answer["reason"] not in seen:
            seen.add(answer["reason"])
            text = sjtop(*words, **options).stdout
            assert len(before_tables(text).split()) <= 40, text
        return answer

    seen = set()
    if "asks_little" not in request.node.name:
        monkeypatch.setattr(sjtop, "json", checked)


def wait_reason(cluster, job, reason):
    wait_until(
        lambda: re.search(reason, cluster.squeue(job, "Reason")),
        lambda: f"job {job} to wait for {reason}; it is {cluster.state(job)} {cluster.squeue(job, 'Reason')}",
    )


def running(cluster, *options, **more):
    job = cluster.sbatch(SLEEP, "-t", "30", *options, **more)
    cluster.wait_state(job, "RUNNING")
    return job


def waiting(cluster, reason, *options, **more):
    job = cluster.sbatch(SLEEP, *options, **more)
    wait_reason(cluster, job, reason)
    return job


def submit(cluster, *words, **more):
    return cluster.run(["sbatch", "--parsable", *words], **more).strip().split(";")[0]


def waiting_run(cluster, *words, **more):
    job = submit(cluster, *words, **more)
    wait_reason(cluster, job, "Priority")
    wait_until(lambda: cluster.sacct(job, "State"), "the job in accounting")
    return job


def run_twice(cluster, name, *options, arguments=()):
    """Writes the script NAME, which takes long once the file `long` exists, and runs it.
    A window of time finds a very short job only once its eligible time has reached accounting too."""
    (cluster.workdir / name).write_text("#!/bin/sh\n[ ! -e long ] || sleep 600\n")
    for _ in range(2):
        submit(cluster, *options, name, *arguments)
    listing = f"sacct -nX --name={name} -S now-1days -E now+1hours -o State".split()
    wait_until(lambda: cluster.run(listing).count("COMPLETED") >= 2, "the runs in accounting")
    (cluster.workdir / "long").touch()


def suggestion(answer, code):
    found = [each for each in answer["suggestions"] if each["code"] == code]
    assert found, answer
    return found[0]


def follow(cluster, answer, code, job):
    """Runs a suggested command, which must start the job."""
    argv = shlex.split(suggestion(answer, code)["command"])

    def is_accepted():
        result = execute(argv, env=cluster.env, cwd=cluster.workdir, check=False)
        # Slurm 26.05 now and then answers so to a change of partition.
        may_retry = "temporarily unavailable" in result.stderr and cluster.version >= (26, 5)
        assert not result.returncode or may_retry, result.stderr
        return not result.returncode

    wait_until(is_accepted, f"Slurm to accept {argv}", interval=1)
    cluster.wait_state(job, "RUNNING")


def limit_of(sjtop, job, reason):
    answer = sjtop.json("why", job)
    assert answer["reason"] == reason
    assert answer["limit"] == sjtop.json("why", job, "--source", "cli")["limit"]
    return answer, answer["limit"]


def figures(limit):
    return tuple(limit[key] for key in ("name", "resource", "owner", "owner_kind", "value", "used", "needed"))


@pytest.mark.slow
def test_limits_of_a_qos(new_cluster, sjtop):
    cluster = new_cluster()
    add_qos(cluster, "gpus", "MaxTRESPerUser=gres/gpu=1")
    holder = running(cluster, "--qos=gpus", "--gres=gpu:1")
    job = waiting(cluster, "QOSMaxGRESPerUser", "--qos=gpus", "--gres=gpu:1")
    answer, limit = limit_of(sjtop, job, "QOSMaxGRESPerUser")
    assert figures(limit) == ("MaxTRESPU", "gres/gpu", "gpus", "qos", 1, 1, 1)
    assert re.search(r"MaxTRESPU=\S*gres/gpu=1\(1\)", controller_limits(cluster))
    end = cluster.run(["squeue", "-hj", holder, "-o%e"], env={"SLURM_TIME_FORMAT": "%s"})
    assert (limit["freed_by"], limit["freed_at"]) == (holder, int(end))
    assert answer["outlook"] == "will-start"
    assert "QOS gpus allows you 1 GPU and you use 1." in answer["explanation"]
    assert f"Your job {holder} frees 1 GPU by" in answer["explanation"]
    cluster.run(["scancel", holder])
    cluster.wait_state(job, "RUNNING")

    # More than the limit at once: the same reason, and the opposite outlook.
    job = waiting(cluster, "QOSMaxGRESPerUser", "--qos=gpus", "--gres=gpu:2")
    assert sjtop.json("why", job)["outlook"] == "never"

    add_qos(cluster, "single", "MaxJobsPerUser=1")
    holder = running(cluster, "--qos=single")
    job = waiting(cluster, "QOSMaxJobsPerUserLimit", "--qos=single")
    _, limit = limit_of(sjtop, job, "QOSMaxJobsPerUserLimit")
    assert figures(limit) == ("MaxJobsPU", None, "single", "qos", 1, 1, 1)
    assert limit["freed_by"] == holder

    add_qos(cluster, "lean", "GrpTRES=mem=1500")
    running(cluster, "--qos=lean", "--mem=1000")
    job = waiting(cluster, "QOSGrpMemLimit", "--qos=lean", "--mem=600")
    _, limit = limit_of(sjtop, job, "QOSGrpMemLimit")
    assert figures(limit) == ("GrpTRES", "mem", "lean", "qos", 1500 << 20, 1000 << 20, 600 << 20)
    assert "mem=1500(1000)" in controller_limits(cluster)

    add_qos(cluster, "brief", "MaxWall=10")
    job = waiting(cluster, "QOSMaxWallDurationPerJobLimit", "--qos=brief", "-t", "60")
    answer, limit = limit_of(sjtop, job, "QOSMaxWallDurationPerJobLimit")
    assert figures(limit) == ("MaxWallPJ", None, "brief", "qos", 10, None, 60)
    assert answer["outlook"] == "never"
    follow(cluster, answer, "fit-limit", job)

    add_qos(cluster, "area", "MaxTRESMins=cpu=100")
    job = waiting(cluster, "QOSMaxCpuMinutesPerJobLimit", "--qos=area", "-c2", "-t", "60")
    answer, limit = limit_of(sjtop, job, "QOSMaxCpuMinutesPerJobLimit")
    assert figures(limit) == ("MaxTRESMinsPJ", "cpu", "area", "qos", 100, None, 120)
    follow(cluster, answer, "fit-limit", job)
    assert cluster.squeue(job, "TimeLimit") == "50:00"

    add_qos(cluster, "wide", "MinTRESPerJob=cpu=4")
    job = waiting(cluster, "QOSMinCpuNotSatisfied", "--qos=wide")
    answer, limit = limit_of(sjtop, job, "QOSMinCpuNotSatisfied")
    assert (limit["value"], limit["needed"], answer["outlook"]) == (4, 1, "never")


@pytest.mark.slow
def test_limits_of_accounts_and_partitions(new_cluster, sjtop):
    cluster = new_cluster("AccountingStorageEnforce=associations,limits,qos,safe")
    add_accounts(cluster, "faculty", "lab")
    cluster.sacctmgr("modify", "account", "faculty", "set", "GrpTRES=cpu=4")
    cluster.sacctmgr("modify", "account", "lab", "set", "GrpTRES=cpu=6")
    wait_until(lambda: "GrpTRES=cpu=6(" in controller_limits(cluster), "the limit")
    first = running(cluster, "-A", "lab", "-c1", "-t", "10")
    second = running(cluster, "-A", "lab", "-c2", "-t", "20")
    job = waiting(cluster, "AssocGrpCpuLimit", "-A", "lab", "-c3")
    answer, limit = limit_of(sjtop, job, "AssocGrpCpuLimit")
    assert figures(limit) == ("GrpTRES", "cpu", "faculty", "parent-account", 4, 3, 3)
    assert "GrpTRES=cpu=4(3)" in controller_limits(cluster)
    assert limit["freed_by"] == second, f"job {first} ends sooner, but frees too little"
    cluster.cancel_all(set())

    add_accounts(cluster, "grant")
    cluster.sacctmgr("modify", "account", "grant", "set", "GrpTRESMins=cpu=100")
    wait_until(lambda: "GrpTRESMins=cpu=100(" in controller_limits(cluster), "the limit")
    job = waiting(cluster, "AssocGrpCPUMinutesLimit", "-A", "grant", "-c4", "-t", "60")
    answer, limit = limit_of(sjtop, job, "AssocGrpCPUMinutesLimit")
    assert figures(limit) == ("GrpTRESMins", "cpu", "grant", "account", 100, 0, 240)
    assert answer["outlook"] == "never"
    follow(cluster, answer, "fit-limit", job)

    add_accounts(cluster, "booked")
    cluster.sacctmgr("modify", "account", "booked", "set", "GrpTRESRunMins=cpu=50")
    wait_until(lambda: "GrpTRESRunMins=cpu=50(" in controller_limits(cluster), "the limit")
    running(cluster, "-A", "booked")
    job = waiting(cluster, "AssocGrpCPURunMinutesLimit", "-A", "booked", "-t", "40")
    answer, limit = limit_of(sjtop, job, "AssocGrpCPURunMinutesLimit")
    assert figures(limit) == ("GrpTRESRunMins", "cpu", "booked", "account", 50, 30, 40)
    follow(cluster, answer, "fit-limit", job)

    add_accounts(cluster, "solo")
    cluster.sacctmgr("modify", "user", ME, "account=solo", "set", "MaxJobs=1")
    wait_until(lambda: "MaxJobs=1(" in controller_limits(cluster), "the limit")
    holder = running(cluster, "-A", "solo")
    job = waiting(cluster, "AssocMaxJobsLimit", "-A", "solo")
    _, limit = limit_of(sjtop, job, "AssocMaxJobsLimit")
    assert figures(limit) == ("MaxJobs", None, "solo", "user", 1, 1, 1)
    assert limit["freed_by"] == holder
    cluster.cancel_all(set())

    add_qos(cluster, "tests", "MaxTRESPerUser=cpu=2")
    cluster.run(["scontrol", "update", "PartitionName=debug", "QOS=tests"])
    running(cluster, "-p", "debug", "-c2", "-t", "10")
    job = waiting(cluster, "QOSMaxCpuPerUserLimit", "-p", "debug", "-t", "10")
    answer, limit = limit_of(sjtop, job, "QOSMaxCpuPerUserLimit")
    assert figures(limit) == ("MaxTRESPU", "cpu", "tests", "partition-qos", 2, 2, 1)
    assert "QOS tests of partition debug" in answer["explanation"]
    follow(cluster, answer, "other-partition", job)


@pytest.mark.slow
@pytest.mark.vm
def test_flags_and_factors_of_a_qos(new_cluster, sjtop, workdir):
    """The judge is the controller: `check` finds a limit exactly where the job does not start."""
    cluster = new_cluster("PartitionName=one Nodes=n[1-2] MaxNodes=1\nPartitionName=two Nodes=n[1-2] MinNodes=2")
    add_qos(cluster, "tight", "MaxTRESPerJob=cpu=1")
    add_qos(cluster, "roomy", "MaxTRESPerJob=cpu=4")
    add_qos(cluster, "over", "MaxTRESPerJob=cpu=4", "Flags=OverPartQOS")
    add_qos(cluster, "lifts", "Flags=PartitionTimeLimit,PartitionMaxNodes,PartitionMinNodes")
    add_qos(cluster, "half", "MaxTRESMins=cpu=100", "UsageFactor=0.5", "Flags=UsageFactorSafe")
    add_qos(cluster, "double", "MaxTRESMins=cpu=100", "UsageFactor=2", "Flags=UsageFactorSafe")
    add_qos(cluster, "billed", "MaxTRESMins=cpu=100", "UsageFactor=2")
    cluster.run(["scontrol", "create", "PartitionName=capped", "Nodes=n1", "QOS=tight"])
    cases = {
        "-p capped -q roomy -c2": "QOSMaxCpuPerJobLimit",
        "-p capped -q over -c2": None,
        "-p debug -q roomy -t60": "PartitionTimeLimit",
        "-p debug -q lifts -t60": None,
        "-p one -q lifts -N2": None,
        "-p two -q lifts -N1": None,
        "-q half -c2 -t100": None,
        "-q half -c2 -t102": "QOSMaxCpuMinutesPerJobLimit",
        "-q billed -c2 -t50": None,
        "-q double -c2 -t26": "QOSMaxCpuMinutesPerJobLimit",
    }
    if cluster.version >= (21, 8):
        add_qos(cluster, "more", "LimitFactor=2")
        add_accounts(cluster, "small")
        cluster.sacctmgr("modify", "user", ME, "account=small", "set", "GrpTRES=cpu=2", "qos=normal,more")
        wait_until(lambda: "GrpTRES=cpu=2(" in controller_limits(cluster), "the limit")
        cases.update({"-A small -q more -c4": None, "-A small -q more -c6": "AssocGrpCpuLimit"})

    for options, reason in cases.items():
        (workdir / "job.sh").write_text(f"#!/bin/sh\n#SBATCH {options}\n{SLEEP}\n")
        findings = sjtop("check", "job.sh", "--json").json()["findings"]
        severities = [each["severity"] for each in findings if each["code"] == "over-limit"]
        assert severities == (["critical"] if reason else []), (options, findings)
        if reason is None:
            running(cluster, *options.split())
        else:
            job = waiting(cluster, reason, *options.split())
            answer = sjtop.json("why", job)
            assert answer["outlook"] == "never", answer
            if "Minutes" in reason:
                assert "counts each minute as" in answer["explanation"]
                follow(cluster, answer, "fit-limit", job)
                assert cluster.squeue(job, "TimeLimit") == ("1:40:00" if "half" in options else "25:00")
            elif "Assoc" in reason:
                assert figures(answer["limit"]) == ("GrpTRES", "cpu", "small", "user", 4, 0, 6)
        cluster.cancel_all(set())


@pytest.mark.slow
def test_running_jobs_book_a_budget_by_the_factor_of_their_qos(new_cluster, sjtop):
    cluster = new_cluster("AccountingStorageEnforce=associations,limits,qos,safe")
    add_qos(cluster, "dear", "UsageFactor=3")
    add_accounts(cluster, "grant")
    cluster.sacctmgr("modify", "user", ME, "account=grant", "set", "qos=normal,dear")
    cluster.sacctmgr("modify", "account", "grant", "set", "GrpTRESMins=cpu=150")
    wait_until(lambda: "GrpTRESMins=cpu=150(" in controller_limits(cluster), "the limit")
    running(cluster, "-A", "grant", "-q", "dear")
    job = waiting(cluster, "AssocGrpCPUMinutesLimit", "-A", "grant", "-q", "normal", "-t", "100")
    follow(cluster, sjtop.json("why", job), "fit-limit", job)


@pytest.mark.slow
def test_a_spent_budget_comes_back_only_where_it_decays(new_cluster, sjtop):
    cluster = new_cluster()
    add_qos(cluster, "fading", "GrpTRESMins=cpu=1")
    add_qos(cluster, "lasting", "GrpTRESMins=cpu=1", "Flags=NoDecay")
    add_qos(cluster, "closed", "GrpTRESMins=cpu=0")
    for job in [cluster.sbatch("sleep 10", "-c8", "-q", qos) for qos in ("fading", "lasting")]:
        cluster.wait_state(job, "COMPLETED", "TIMEOUT")
    for qos, outlook in ("fading", "will-start"), ("lasting", "needs-action"), ("closed", "needs-action"):
        answer = sjtop.json("why", waiting(cluster, "QOSGrpCPUMinutesLimit", "-q", qos))
        assert (answer["outlook"], "fades" in answer["explanation"]) == (outlook, qos == "fading"), answer


def test_holds_and_begin_times(cluster, sjtop):
    job = waiting(cluster, "JobHeldUser", "--hold")
    answer = sjtop.json("why", job)
    assert (answer["outlook"], answer["limit"]) == ("needs-action", None)
    follow(cluster, answer, "release", job)

    job = waiting(cluster, "BeginTime", "--begin=now+2hours")
    answer = sjtop.json("why", job)
    assert "joins the line at" in answer["explanation"]
    follow(cluster, answer, "begin-now", job)
    assert sjtop.json("why", job)["reason"] is None
    assert "RUNNING" in sjtop("why", job).stdout


def test_held_by_an_administrator(cluster, sjtop, other_user):
    cluster.add_user(other_user)
    job = cluster.sbatch(SLEEP, "--begin=now+2hours", user=other_user)
    cluster.run(["scontrol", "hold", job])
    wait_reason(cluster, job, "JobHeldAdmin")
    answer = sjtop.json("why", job, user=other_user)
    assert "An administrator holds" in answer["explanation"]
    assert [each["command"] for each in answer["suggestions"]] == [None]
    assert f'{other_user.name}, who is "you" here' in sjtop("why", job).stdout
    assert "belongs to" not in sjtop("why", job, user=other_user).stdout


def test_more_nodes_than_the_partition_has(cluster, sjtop):
    if cluster.version >= (24, 11):
        pytest.skip("sbatch refuses such a job")
    job = waiting(cluster, "PartitionNodeLimit|PartitionConfig", "-p", "debug", "-N2", "-t", "10")
    answer = sjtop.json("why", job)
    assert answer["outlook"] == "never"
    assert "the job needs 2, and partition debug has 1" in answer["explanation"]
    follow(cluster, answer, "other-partition", job)


def test_dependency_chain(cluster, sjtop):
    first = running(cluster, "-J", "prepare")
    second = waiting(cluster, "Dependency", f"--dependency=afterok:{first}")
    third = waiting(cluster, "Dependency", f"--dependency=afterany:{second}")
    answer = sjtop.json("why", third)
    chain = [(each["id"], each["type"], each["state"], each["depth"]) for each in answer["dependencies"]]
    assert chain == [(second, "afterany", "PENDING", 0), (first, "afterok", "RUNNING", 1)]
    assert answer["outlook"] == "will-start"

    cluster.run(["scancel", first])
    wait_reason(cluster, second, "DependencyNeverSatisfied")
    assert sjtop.json("why", third)["outlook"] == "never"
    answer = sjtop.json("why", second)
    assert (answer["dependencies"][0]["state"], answer["dependencies"][0]["failed"]) == ("CANCELLED", True)
    follow(cluster, answer, "drop-dependency", second)


def test_array_throttle(cluster, sjtop):
    array = waiting(cluster, "JobArrayTaskLimit", "--array=0-4%1", "-t", "10")
    cluster.wait_state(f"{array}_0", "RUNNING")
    answer = sjtop.json("why", array)
    assert "throttle is 1 at a time" in answer["explanation"]
    follow(cluster, answer, "raise-throttle", f"{array}_1")


def test_an_array_gets_the_verdict_of_its_report(cluster, sjtop):
    script = 'if [ "$SLURM_ARRAY_TASK_ID" -lt 3 ]; then cat no-such-input; exit 1; fi; sleep 600'
    array = cluster.sbatch(script, "--array=0-4", "-t", "10", "--hold")
    cluster.run(["scontrol", "release", f"{array}_[0-3]"])
    cluster.wait_state(f"{array}_3", "RUNNING")
    for task in range(3):
        cluster.wait_accounted(f"{array}_{task}")
    for state, words in ("PENDING", "scontrol release"), ("RUNNING", f"{array}_3 sbatch  RUNNING"):
        (report,) = sjtop.json("report", array)["arrays"]
        answer = sjtop.json("why", array)
        assert (answer["array"]["failures"], answer["array"]["findings"]) == (report["failures"], report["findings"])
        assert (answer["state"], answer["cause"]["code"], answer["findings"][0]["code"]) == (state, "file-missing", "failed")
        text = sjtop("why", array).stdout
        assert re.search(r"^ +3 .* 0-2 ", text, re.M) and words in text and text.count("RUNNING") == (state == "RUNNING")
        cluster.run(["scancel", "--state=PENDING", array])
    assert "array" not in sjtop.json("why", f"{array}_1")


def test_too_long_for_the_partition_leaves_running_tasks_alone(cluster, sjtop):
    array = waiting(cluster, "PartitionTimeLimit", "-p", "debug", "-t", "60", "--array=0-8:2")
    cluster.run(["scontrol", "update", f"JobId={array}_0", "Partition=main"])
    cluster.wait_state(f"{array}_0", "RUNNING")
    answer = sjtop.json("why", array)
    assert answer["outlook"] == "never"
    assert "Partition=main" in suggestion(answer, "other-partition")["command"]
    follow(cluster, answer, "fit-limit", array)
    assert cluster.squeue(f"{array}_0", "TimeLimit") == "1:00:00"


@pytest.mark.slow
def test_maintenance_and_nodes_out_of_service(new_cluster, sjtop):
    cluster = new_cluster(accounting=False)
    cluster.run(["scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=bad fan"])
    job = waiting(cluster, "ReqNodeNotAvail", "-w", "n1", "-t", "10")
    answer = sjtop.json("why", job)
    assert answer["outlook"] == "needs-action"
    assert '"bad fan"' in answer["explanation"]
    follow(cluster, answer, "any-node", job)
    cluster.run(["scontrol", "update", "NodeName=n1", "State=RESUME"])
    cluster.cancel_all(set())

    cluster.run(["scontrol", "update", "PartitionName=debug", "State=DOWN"])
    job = waiting(cluster, "PartitionDown", "-p", "debug", "-t", "10")
    follow(cluster, sjtop.json("why", job), "other-partition", job)
    cluster.cancel_all(set())

    words = f"ReservationName=upgrade StartTime=now+2hours Duration=60 Users={ME} Flags=MAINT Nodes=ALL"
    cluster.run(["scontrol", "create", "reservation", *words.split()])
    job = waiting(cluster, "ReqNodeNotAvail", "-t", "5:00:00")
    answer = sjtop.json("why", job)
    assert answer["reservation"]["name"] == "upgrade"
    assert 6600 <= answer["reservation"]["longest_time_s"] < 7200
    assert "cannot raise" in suggestion(answer, "before-reservation")["message"]
    follow(cluster, answer, "before-reservation", job)

    job = waiting(cluster, "Reservation", "--reservation=upgrade", "-t", "10")
    assert "Reservation upgrade runs from" in sjtop.json("why", job)["explanation"]


@pytest.mark.slow
def test_priority_place_and_ways_to_start_sooner(new_cluster, sjtop, screen):
    cluster = new_cluster("PriorityWeightJobSize=5000\nPartitionName=narrow Nodes=n1 MaxTime=1-0")
    run_twice(cluster, "quick", "-c2")
    running(cluster, "-p", "narrow", "-c8")
    first = waiting(cluster, "Resources", "-p", "narrow", "-c8", "-t", "30")
    job = waiting_run(cluster, "-p", "narrow", "-c2", "--nice=70", "quick")
    assert sjtop.json("why", first)["priority"]["place"] == 1
    answer = sjtop.json("why", job)
    priority = answer["priority"]
    slurm = cluster.run(["sprio", "-hj", job, "-o", "%F %J %N %Y"]).split()
    assert [priority[key] for key in ("fairshare", "size", "nice", "total")] == [int(each) for each in slurm]
    assert (priority["place"], priority["in_line"]) == (2, 2)
    shares = cluster.run(["sshare", "-UnP", "-o", "Account,FairShare"]).split()
    assert {each["account"]: each["factor"] for each in answer["fairshare"]} == {
        line.split("|")[0]: pytest.approx(float(line.split("|")[1]), abs=0.01) for line in shares
    }
    assert answer["half_life_s"] == 7 * 86400
    assert codes(answer) == {"no-time", "earlier-runs", "other-partition", "job-size"}
    assert suggestion(answer, "earlier-runs")["command"].endswith(("=00:01:00", "=00:02:00"))
    assert {each["code"] for each in sjtop.json("why", first)["suggestions"]} == {"other-partition"}
    wait_until(lambda: sjtop.json("why", first)["start_estimate"], "backfill's estimate")

    s = screen(job, size=(200, 50))
    s.wait_for(r"will start by waiting \(Priority\)")
    s.wait_for(r"\[#+\++-*\]")
    s.wait_for(r"2 of 2 in line for partition narrow")
    s.wait_for(rf"scontrol update JobId={job} Partition=main")
    test_partition = [each for each in answer["suggestions"] if "=debug" in (each["command"] or "")]
    assert test_partition[0]["command"].endswith("Partition=debug TimeLimit=00:20:00")
    follow(cluster, {"suggestions": test_partition}, "other-partition", job)


def test_backfill_takes_the_suggested_time(cluster, sjtop):
    run_twice(cluster, "gap-filler")
    running(cluster, "-w", "n1", "-c8")
    waiting(cluster, "Resources", "-N2", "-n16", "-t", "30")
    job = waiting_run(cluster, "--nice=5000", "./gap-filler")
    follow(cluster, sjtop.json("why", job), "earlier-runs", job)


def test_only_runs_of_the_same_script_directory_and_arguments_cut_the_time(cluster, sjtop, workdir):
    run_twice(cluster, "sized.sh", arguments=["small"])
    running(cluster, "-N2", "-n16")
    waiting(cluster, "Resources", "-N2", "-n16")
    (workdir / "b").mkdir()
    (workdir / "b/sized.sh").write_text("#!/bin/sh\nsleep 600\n")

    def cuts(job):
        answer = sjtop.json("why", job)
        return "earlier-runs" in codes(answer), any("TimeLimit=0" in (each["command"] or "") for each in answer["suggestions"])

    late = ["--nice=9000", "-t", "8:00:00"]
    same = waiting_run(cluster, *late, "sized.sh", "small")
    others = [
        waiting_run(cluster, *late, "sized.sh", "small", cwd=workdir / "b"),
        waiting_run(cluster, *late, "b/sized.sh", "small"),
        waiting_run(cluster, *late, "--chdir", workdir, "sized.sh", "small", cwd=workdir / "b"),
        waiting_run(cluster, *late, "../sized.sh", "small", cwd=workdir / "b"),
        waiting_run(cluster, *late, "sized.sh", "large"),
        waiting_run(cluster, *late, "--export=ALL,SIZE=large", "sized.sh", "small"),
        waiting(cluster, "Priority", *late, "-J", "sized.sh"),
    ]
    assert cuts(same) == (True, True)
    sjtop("report", same, "--save", "same.sjtop")
    assert "earlier-runs" in codes(sjtop.json("why", same, "--from", "same.sjtop"))
    assert [cuts(job) for job in others] == [(False, False)] * len(others)
    (workdir / "sized.sh").write_text("#!/bin/sh\nsleep 600\n")
    assert cuts(waiting_run(cluster, *late, "sized.sh", "small")) == (False, False)


def crowded(cluster, **more):
    running(cluster, "-N2", "-n16")
    waiting(cluster, "Resources", "-N2", "-n16")
    return waiting(cluster, "Priority", "--nice=9000", **more)


def test_without_accounting(new_cluster, sjtop):
    job = crowded(new_cluster(accounting=False))
    result = sjtop("why", job)
    assert (result.status, result.stderr) == (0, "")
    answer = sjtop.json("why", job)
    assert (answer["priority"]["place"], answer["fairshare"]) == (2, [])
    assert suggestion(answer, "no-time")


def test_basic_priority(new_cluster, sjtop):
    cluster = new_cluster("PriorityType=priority/basic")
    job = crowded(cluster)
    result = sjtop("why", job)
    assert "order of their submission" in result.stdout and not result.stderr
    priority = sjtop.json("why", job)["priority"]
    assert (priority["place"], priority["age"]) == (2, None)
    assert priority["total"] == int(cluster.squeue(job, "PriorityLong"))


def test_private_data(new_cluster, sjtop, other_user):
    cluster = new_cluster("PrivateData=jobs,usage,users,nodes,reservations")
    cluster.add_user(other_user)
    job = crowded(cluster, user=other_user)
    answer = sjtop.json("why", job, user=other_user)
    assert (answer["reason"], answer["priority"]["place"]) == ("Priority", None)
    assert answer["priority"]["nice"] == 9000
    assert [each["account"] for each in answer["fairshare"]] == ["physics"]
    assert "hides other users' jobs" in sjtop("why", job, user=other_user).stdout
    main = sjtop.json("nodes", user=other_user)["partitions"][0]
    assert (main["name"], main["cpus"], main["cpus_free"]) == ("main", 16, None)
    cluster.cancel_all(set())

    cluster.sacctmgr("modify", "account", "physics", "set", "GrpTRES=cpu=2")
    wait_until(lambda: "GrpTRES=cpu=2(" in controller_limits(cluster), "the limit")
    job = waiting(cluster, "AssocGrpCpuLimit", "-c4", user=other_user)
    answer = sjtop.json("why", job, user=other_user)
    assert (answer["limit"], answer["outlook"]) == (None, "unknown")
    assert "PrivateData" in answer["explanation"]


def test_the_tab_asks_little(cluster, sjtop, screen, other_user):
    cluster.add_user(other_user)
    job = crowded(cluster, user=other_user)
    start = cluster.rpc_count(other_user)
    sjtop("why", job, user=other_user)
    before = cluster.rpc_count(other_user)
    assert before - start <= 14
    s = screen(job, "-v", size=(120, 50), user=other_user)
    s.wait_for("Past use counts half")
    s.wait_for("nice -9000")
    s.wait_gone("Asking Slurm")
    assert cluster.rpc_count(other_user) - before <= 25, "the opening burst, with the job and the list"


def codes(answer):
    return {each["code"] for each in answer["suggestions"]}


def test_only_the_nodes_that_it_may_get_count(cluster, sjtop):
    running(cluster, "-w", "n1", "-c8")
    job = waiting(cluster, "Resources", "-x", "n2", "-t", "10")
    for source in [], ["--source", "cli"]:
        answer = sjtop.json("why", job, *source)
        assert "It excludes n2. No node of partition main that could take it has room" in answer["explanation"]
        assert codes(answer) == set(), "partition debug has only n2"
    cluster.run(["scancel", job])

    job = waiting(cluster, "Resources", "-w", "n1", "-t", "10")
    answer = sjtop.json("why", job)
    assert "No node of partition main" in answer["explanation"] and codes(answer) == {"any-node"}
    follow(cluster, answer, "any-node", job)


def test_no_move_to_nodes_that_are_kept_for_another_job(cluster, sjtop):
    running(cluster, "-w", "n1", "-c8", "-t", "5")
    running(cluster, "-w", "n2", "-t", "5")
    first = waiting(cluster, "Resources", "-N2", "-n16")
    job = waiting(cluster, "Priority", "-t", "20", "--nice=5000")
    assert codes(sjtop.json("why", first)) == set(), "a shorter limit is no help to the first in line"
    assert "other-partition" not in codes(sjtop.json("why", job))


def test_of_several_partitions_it_describes_one_that_can_run_the_job(new_cluster, sjtop):
    cluster = new_cluster("PartitionName=closed Nodes=n1 State=DOWN\nPartitionName=brief Nodes=n1 MaxTime=2", accounting=False)
    running(cluster, "-w", "n2", "-c8")
    for other, words in ("closed", "Partition closed is closed"), ("brief", "partition brief allows 00:02:00"):
        job = waiting(cluster, "Resources|Priority|Partition", "-p", f"{other},debug", "-t", "10")
        answer = sjtop.json("why", job)
        assert answer["outlook"] == "will-start" and "fit-limit" not in codes(answer)
        assert words in answer["explanation"] and "No node of partition debug" in answer["explanation"]
        assert "in line for partition debug" in " ".join(sjtop("why", job).stdout.split())
        cluster.run(["scancel", job])
    job = waiting(cluster, "PartitionTimeLimit", "-p", "brief,debug", "-t", "60")
    assert suggestion(sjtop.json("why", job), "fit-limit")["command"].endswith("=00:20:00")


def test_commands_for_an_array_with_a_stride(cluster, sjtop):
    array = waiting(cluster, "BeginTime", "--array=0-100:5%1", "--begin=now+2hours", "-t", "10")
    follow(cluster, sjtop.json("why", array), "begin-now", f"{array}_0")
    array = waiting(cluster, "JobHeldUser", "--array=0-100:5%1", "--hold", "-t", "10")
    follow(cluster, sjtop.json("why", array), "release", f"{array}_0")


def test_a_delay_after_another_job(cluster, sjtop):
    first = running(cluster)
    job = waiting(cluster, "Dependency", f"--dependency=after:{first}+60")
    answer = sjtop.json("why", job)
    assert [(each["id"], each["delay_s"]) for each in answer["dependencies"]] == [(first, 3600)]
    start = int(cluster.run(["squeue", "-hj", first, "-o%S"], env={"SLURM_TIME_FORMAT": "%s"}))
    assert time.strftime("%H:%M.", time.localtime(start + 3600)) in answer["explanation"]


def test_a_partition_that_refuses_its_qos(new_cluster, sjtop):
    cluster = new_cluster()
    add_qos(cluster, "special")
    job = cluster.sbatch(SLEEP, "-p", "debug", "-t", "10", "--hold")
    cluster.run(["scontrol", "update", "PartitionName=debug", "AllowQos=special"])
    cluster.run(["scontrol", "release", job])
    wait_reason(cluster, job, "not.permitted|QOSNotAllowed")
    answer = sjtop.json("why", job)
    assert (answer["reason"], answer["outlook"]) == ("QOSNotAllowed", "never")
    assert "Partition debug is only for QOS special" in answer["explanation"]
    follow(cluster, answer, "other-partition", job)


def test_a_command_names_the_cluster_that_was_asked(cluster, sjtop):
    name = cluster.run(["sacctmgr", "-nP", "show", "cluster", "format=Cluster"]).strip()
    job = waiting(cluster, "JobHeldUser", "--hold")
    answer = sjtop.json("why", job, "-M", name)
    assert suggestion(answer, "release")["command"] == f"scontrol --clusters={name} release {job}"
    follow(cluster, answer, "release", job)
