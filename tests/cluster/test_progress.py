"""Whether a running job will finish, by its log."""

import json
import re

import pytest
from harness import wait_until

QUICK = "[refresh]\njobs = 1s\nusage = 2s\n[findings]\nmin_runtime = 1h\n"


def counts(total, line="sample $i/{}"):
    return f'for i in $(seq {total}); do echo "{line.format(total)}"; sleep 1; done'


def job_of(sjtop, job):
    return next(item for item in sjtop.json("list", config=QUICK)["jobs"] if item["id"] == job)


@pytest.mark.slow(40)
def test_only_the_job_that_will_not_finish_is_warned_of(cluster, sjtop, screen):
    late = cluster.sbatch(counts(3000), "-Jlate", "-t10")
    fine = cluster.sbatch(counts(150), "-Jfine", "-t10")
    silent = cluster.sbatch("echo reading the mesh; sleep 600", "-Jsilent", "-t10")
    watch = sjtop.popen("watch", late, "--json", config=QUICK)
    s = screen(size=(120, 24))
    s.wait_for(rf"^!! {late} .*needs ~\d+m more time", timeout=120)
    s.wait_for(rf"^   {fine} .*\d+% +ends ~(\w+ )?\d\d:\d\d")
    event = next(event for event in map(json.loads, watch.stdout) if "will-time-out" in str(event))
    assert re.search(r"--time=0[12]:\d\d:00", str(event))
    progress = job_of(sjtop, fine)["progress"]
    assert progress["line"].startswith("sample") and 0 < progress["pct"] < 100 and progress["remaining_s"] > 0
    progress = job_of(sjtop, silent)["progress"]
    assert (progress["line"], progress["pct"], progress["remaining_s"]) == ("reading the mesh", None, None)
    assert sjtop.json("live", fine)["progress"]["pct"] > 0


@pytest.mark.slow(100)
def test_a_log_that_grew_to_the_limit_disproves_a_hang(cluster, sjtop):
    grew, hung = cluster.sbatch(counts(900), "-t1"), cluster.sbatch("echo connecting; sleep 600", "-t1")
    others = [cluster.sbatch(counts(900, line), "-t1") for line in ("downloaded $i/{}", "got file $i.dat")]
    for job in (grew, hung, *others):
        cluster.wait_accounted(job, timeout=240)
    for job in others:
        (report,) = sjtop.json("report", job, config=QUICK)["jobs"]
        assert "still at work" in report["cause"]["remedy"] and "--time=00:02:00" <= report["advice"][0] <= "--time=00:04:00"
    (report,) = sjtop.json("report", grew, config=QUICK)["jobs"]
    assert "still at work" in report["cause"]["remedy"] and "by-progress" in report["advice_notes"]
    assert re.fullmatch(r"--time=00:[123]\d:00", report["advice"][0])
    assert "More time would not help" in sjtop.json("why", hung)["cause"]["remedy"]


def test_a_job_that_crashed_and_keeps_its_nodes(cluster, sjtop):
    job = cluster.sbatch("echo reading; until [ -e go ]; do sleep 0.2; done; srun -n1 python3 -c '1/0' & sleep 600", "-n2")
    config = QUICK + "window = 3s\n"
    wait_until(lambda: "reading" in cluster.output(job), "its first line")
    sjtop("report", job)  # so that the error is a change since the last look
    (cluster.workdir / "go").touch()
    codes = lambda: [item["code"] for item in sjtop.json("report", job, config=config)["jobs"][0]["findings"]]  # noqa: E731
    wait_until(lambda: "crashed-running" in codes(), "the finding", interval=1)
    why = sjtop.json("why", job)
    assert why["cause"]["code"] == "program-error" and why["activity"] == "asleep"


@pytest.mark.slow(35)
def test_each_command_starts_from_the_earlier_looks(cluster, sjtop):
    job = cluster.sbatch('for i in $(seq 2000); do echo "sample $i of 2000"; sleep 0.5; done', "-t10")
    codes = lambda answer: [item["code"] for item in answer["findings"]]  # noqa: E731
    wait_until(lambda: "will-time-out" in codes(sjtop.json("report", job)["jobs"][0]), "the finding", interval=2, timeout=90)
    why = sjtop.json("why", job)
    assert why["progress"]["pct"] < 10, "one look alone would have shown it"
    assert "will-time-out" in codes(why) and "stalled" not in codes(why) and why["activity"] != "asleep"
