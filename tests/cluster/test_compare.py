"""sjtop compare, and = in the list."""

import re

import pytest

HEAD = "JobID|JobName|State|AllocCPUS|NNodes|Elapsed\n"


def saved(workdir, name, *runs):
    rows = [f"{id}|md|{state}|{cpus}|1|00:{seconds // 60:02}:{seconds % 60:02}\n" for id, cpus, seconds, state in runs]
    (workdir / name).write_text(HEAD + "".join(rows))
    return "--from", name


def series(*pairs):
    return [(100 + cpus, cpus, seconds, "COMPLETED") for cpus, seconds in pairs]


@pytest.mark.parametrize("runs, best", [
    ([(1, 441), (2, 141), (4, 75), (8, 41), (16, 27), (64, 46), (128, 127)], 16),
    ([(4, 300), (8, 200), (16, 140)], 8),  # 1.5 times is enough
    ([(1, 900), (4, 400), (16, 200)], 4),  # two doublings must give 2.25
    ([(1, 100), (2, 90), (4, 10)], 1),  # nothing past the first doubling that fails
])
def test_the_size_is_the_largest_up_to_which_each_doubling_pays(sjtop, workdir, runs, best):
    source = saved(workdir, "runs", *series(*runs))
    assert sjtop.json("compare", *source)["recommended"] == str(100 + best)
    assert re.match(rf"Use {best} CPU", sjtop("compare", *source).stdout)


def test_files_are_joined_and_a_failed_run_is_no_evidence(sjtop, workdir):
    one = saved(workdir, "one", *series((1, 400), (2, 200)), (7, 2, 220, "COMPLETED"))
    other = saved(workdir, "other", (8, 4, 3, "FAILED"))
    answer = sjtop.json("compare", "8", "102", "101", *one, *other)
    assert [(run["id"], run["speedup"], run["efficiency_pct"], run["excluded"]) for run in answer["runs"]] == [
        ("8", None, None, "failed"), ("102", 2, 100, None), ("101", 1, 100, None)]
    assert [each["what"] for each in answer["differences"]] == ["state", "cpus", "elapsed", "billing_hours"]
    text = sjtop("compare", *one, *other).stdout
    assert "3m30s (3m20s to 3m40s)" in text and "did not complete: 8." in text
    assert "No file holds job 9" in sjtop("compare", "9", "7", *one).stderr
    assert sjtop("compare", "7", *one).status == 2


def test_a_size_is_chosen_from_real_runs(cluster, sjtop, screen, workdir):
    losses = 'for i in $(seq 9); do echo "step $i loss=0.$((10 - i))$SLURM_CPUS_PER_TASK"; done\n'

    def submit(cpus, seconds, problem="melt.in"):
        (workdir / f"time-{cpus}").write_text(str(seconds))
        (workdir / f"run{cpus}.sh").write_text(f"#!/bin/sh\n#SBATCH -J size -c {cpus} --mem=10M\nsleep $(cat time-{cpus})\n{losses}")
        return cluster.run(["sbatch", "--parsable", f"run{cpus}.sh", problem]).strip()

    jobs = [submit(1, 16), submit(2, 6), submit(4, 6), submit(6, 7), submit(3, 1, "tiny.in")]
    for job in jobs:
        cluster.wait_accounted(job)
    answer = sjtop.json("compare", *jobs)
    assert answer["recommended"] == jobs[1] and [run["excluded"] for run in answer["runs"]] == [None] * 4 + ["other-input"]
    differences = {each["what"]: each["values"] for each in answer["differences"]}
    assert differences["arguments"] == ["melt.in"] * 4 + ["tiny.in"] and differences["script"] == list("ABCDE")
    assert not {"name", "partition", "memory"} & set(differences)

    assert re.search(rf"^loss\n(.*\n)+.*{jobs[0]}.*{jobs[1]}", sjtop("compare", *jobs[:2]).stdout, re.M)

    s = screen()
    s.wait_for(jobs[0])
    s.keys("=")
    s.wait_for("Tag 2 to 100 jobs")
    s.keys("F4", "size", "Enter")
    s.wait_for("Filter: size")
    s.keys("Home", *["Space"] * 5)
    s.wait_for(r"5 tagged(.*\n)+.*= Compare")
    s.keys("=")
    s.wait_for(rf"Use 2 CPUs(.*\n)+.*other input or commands: {jobs[4]}")
