"""The job list: its sections, what is loud, dismissing, workflows, the preview, and copying."""


import pytest
from harness import wait_until

QUICK = "[refresh]\njobs = 1s\nusage = 1s\n[findings]\nmin_runtime = 1s\n"


def clipboard(s):
    return s.tmux("show-buffer", check=False)


@pytest.mark.slow
def test_running_jobs_stay_in_view_and_failures_can_be_dismissed(cluster, screen):
    failed = [cluster.sbatch("exit 3", f"-Jbad{i}", "--mem=10M") for i in range(14)]
    held = [cluster.sbatch("true", "--hold") for _ in range(14)]
    for job in failed:
        cluster.wait_state(job, "FAILED")
    running = cluster.sbatch("echo alive; sleep 600", "-Jalive")
    cluster.wait_state(running, "RUNNING")
    s = screen(config=QUICK)
    s.wait_for(rf"14 new failures(.*\n)+ Running\n.*{running} +alive.*\n Waiting +\d+ more below\n(.*\n)+ Ended +\d+ more below\n!! ")
    s.keys("End")
    s.wait_for(rf"Ended +\d+ more above")
    assert running in s.text() and held[0] in s.text()
    s.wait_for("d Dismiss")
    s.keys("d")
    s.wait_for("13 new failures")
    s.keys("q")
    s.wait_exit()
    s = screen(config=QUICK)
    s.wait_for("13 new failures")
    s.keys("D")
    s.wait_gone("new failure|!!")
    later = cluster.sbatch("sleep 2; exit 3", "-Jlater")
    s.wait_for(rf"1 (new failure|failed)(.*\n)+!! {later}")


def test_small_waste_is_quiet_and_keeps_its_severity_in_json(cluster, sjtop, screen):
    job = cluster.sbatch("sleep 2", "-c4", "-Jidle")
    cluster.wait_accounted(job)
    (finding,) = [item for item in sjtop.json("report", job, config=QUICK)["jobs"][0]["findings"] if item["code"] == "cpu-low"]
    assert finding["severity"] == "critical"
    screen(config=QUICK, size=(120, 30)).wait_for(rf"^   {job} +idle .*CPUs underused")


def test_a_workflow_folds_and_its_driver_leads_to_the_failed_job(cluster, screen, workdir):
    lines = [f"sbatch -J snakejob.{rule}.{i}.sh --mem=10M --wrap=true" for i, rule in enumerate(["map", "sort", "call"])]
    lines += ["sbatch --wait -J snakejob.plot_all_the_samples.3.sh --wrap='cat absent.csv'"]
    driver = cluster.sbatch("\n".join(lines), "-Jsnakemake")
    cluster.wait_accounted(driver)
    s = screen(config=QUICK)
    s.wait_for(rf"!!\+{driver} +snakemake .*4 jobs .*plot_all")
    s.keys("/")
    s.type("snakejob\r")
    s.keys("F5")
    s.wait_for(r"^!! +\d+ +snake.*\.3\.sh ")
    s.keys("Down", "/")
    s.type("snakemake\r")
    s.wait_for(r"Its job \d+ \(snakejob.plot")
    s.keys("c")
    s.wait_for("absent.csv: No such file")


def test_the_preview_takes_the_room_there_is_and_starts_no_step(cluster, screen):
    job = cluster.sbatch("echo first line; echo last line; sleep 600", "-Jtalks")
    wait_until(lambda: "last" in cluster.output(job), "its output")
    s = screen(config=QUICK, size=(200, 20))
    s.wait_for(rf"│── {job} (.*\n)+.*│ Time +\[(.*\n)+.*│ first line\n.*│ last line")
    s.resize(100, 50)
    s.wait_for(rf"^── {job} (.*\n)+ last line")
    assert list(cluster.steps(job).values()) == ["batch"]


def test_a_notebook_shows_its_tunnel_and_its_token_stays_on_the_screen(cluster, sjtop, screen):
    token = "9f8e7d6c5b4a39281706f5e4d3c2b1a0" + "0a1b2c3d4e5f6071"
    lines = ["[I 12:00:01.001 ServerApp] Jupyter Server 2.14.0 is running at:"]
    lines += [f"[I 12:00:01.001 ServerApp] http://{host}:8899/lab?token={token}" for host in ("cn1", "127.0.0.1")]
    job = cluster.sbatch("".join(f"echo '{line}'\n" for line in lines) + "sleep 600", "-Jjupyter", "-wn1")
    wait_until(lambda: token in cluster.output(job), "its output")
    s = screen(config=QUICK, size=(120, 35))
    s.tmux("set", "-s", "set-clipboard", "on")
    s.wait_for(rf"ssh -N -L 8899:n1:8899 \S+@\S+\n http://localhost:8899/lab\?token={token}")
    s.keys("y", "Down", "Enter")
    wait_until(lambda: clipboard(s) == f"http://localhost:8899/lab?token={token}", "the address on the clipboard")
    s.keys("y", "End", "Enter")
    wait_until(lambda: clipboard(s) == job, "the id on the clipboard")
    screen(job).wait_for(rf"http://localhost:8899/lab\?token={token[:-2]}\n {token[-2:]}$")
    for command in (["list", "--json"], ["report", job, "--json"], ["report", job, "--html"], ["report", job]):
        assert token not in sjtop(*command).stdout


def test_a_suggestion_runs_after_it_was_shown(cluster, screen):
    job = cluster.sbatch("true", "--hold")
    s = screen(job, config=QUICK)
    s.wait_for("! Run")
    s.keys("!")
    s.wait_for(rf"Run this command\?\n scontrol release {job}")
    assert cluster.state(job) == "PENDING"
    s.keys("y")
    cluster.wait_state(job, "COMPLETED")


@pytest.mark.slow
def test_the_selected_job_can_leave_the_list(new_cluster, screen, workdir):
    """The sanitizers show whether its row is looked at afterwards. A low screen has no preview to hold on to the job."""
    cluster = new_cluster("MinJobAge=2")
    job = cluster.sbatch("until [ -e stop ]; do sleep 0.2; done; exit 3")
    s = screen(size=(80, 12), config="[refresh]\njobs = 1s\n[jobs]\nfinished = 0")
    s.wait_listed("Running", job)
    (workdir / "stop").touch()
    s.wait_for("You have no jobs in the queue", timeout=120)
    s.keys("q")
    assert s.wait_exit() == 0
