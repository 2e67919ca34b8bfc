"""Which bytes of a log are a run's, where jobs share the file."""

import time

from harness import wait_until

FAILS = "echo first-run; python3 -c '{}[\"old\"]'"
APPEND = ("-o", "run.log", "--open-mode=append")


def run(cluster, script, state, *options):
    job = cluster.sbatch(script, *options)
    cluster.wait_state(job, state)
    cluster.wait_accounted(job)
    ended = time.time()
    wait_until(lambda: time.time() > ended + 1.3, "a second that is not the job's")
    return job


def output_tab(screen, job):
    s = screen(job, size=(100, 24))
    s.wait_for("Output")
    s.click_on("Output")
    s.wait_for(r"\[Output\]")
    return s


def cause(sjtop, job):
    return sjtop("why", job, "--json").json()["cause"]


def test_each_appended_run_keeps_its_own_error_and_output(cluster, sjtop, screen):
    first = run(cluster, FAILS, "FAILED", *APPEND)
    assert "old" in cause(sjtop, first)["brief"]
    second = run(cluster, "echo second-run; python3 -c '1/0'", "FAILED", *APPEND)
    found = cause(sjtop, second)
    assert "ZeroDivisionError" in found["brief"]
    assert "old" in cause(sjtop, first)["brief"]
    for job, own, other in ((first, "first-run", "second-run"), (second, "second-run", "first-run")):
        s = output_tab(screen, job)
        s.wait_for(own)
        assert other not in s.text() and "not known" not in s.text()


def test_an_unseen_earlier_run_is_not_blamed(cluster, sjtop, screen):
    run(cluster, FAILS, "FAILED", *APPEND)
    second = run(cluster, "echo fine", "COMPLETED", *APPEND)
    assert cause(sjtop, second) is None
    assert "hidden-failure" not in sjtop("report", second, "--json").stdout
    output_tab(screen, second).wait_for("where this one starts is not known")


def test_a_later_jobs_results_are_not_shown_as_the_old_ones(cluster, sjtop, screen):
    first = run(cluster, "echo first-run; exit 1", "FAILED", "-o", "run.log")
    second = run(cluster, "echo second-run; python3 -c '1/0'", "FAILED", "-o", "run.log")
    assert cause(sjtop, first) is None
    assert "ZeroDivisionError" in cause(sjtop, second)["brief"]
    s = output_tab(screen, first)
    s.wait_for("may be another run's")
    assert "second-run" not in s.text()
