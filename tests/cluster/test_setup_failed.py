"""An error in a job's set-up that it survives is a warning, and no failure."""

from harness import wait_until

NO_MODULE = "echo \"ERROR: Unable to locate a modulefile for 'cuda/9'\" >&2"


def codes(answer):
    return [finding["code"] for finding in answer["findings"]]


def test_it_is_raised_while_the_job_runs_and_stays_a_warning(cluster, sjtop, workdir, load):
    job = cluster.sbatch(f"{NO_MODULE}; {load} --until go; echo 42")
    cluster.wait_state(job, "RUNNING")
    wait_until(lambda: "setup-failed" in codes(sjtop("why", job, "--json").json()), "the warning")
    (workdir / "go").touch()
    cluster.wait_accounted(job)
    answer = sjtop.json("why", job)
    (warning,) = (finding for finding in answer["findings"] if finding["code"] == "setup-failed")
    assert warning["severity"] == "warning" and "cuda/9" in warning["message"]
    assert answer["cause"] is None and "hidden-failure" not in codes(answer)


def test_it_is_the_cause_of_what_is_missing_later(cluster, sjtop):
    job = cluster.sbatch(f"{NO_MODULE}; nvcc9 --version")
    cluster.wait_accounted(job)
    answer = sjtop("why", job, "--json").json()
    assert answer["cause"]["code"] == "module-error" and "setup-failed" not in codes(answer)


def test_a_job_that_names_no_error_has_its_last_lines_quoted(cluster, sjtop):
    job = cluster.sbatch("echo 'the grid is empty'; exit 4")
    cluster.wait_accounted(job)
    shown = sjtop("why", job).stdout
    assert "Exit code 4" in shown and "| the grid is empty" in shown and "To do" not in shown
