"""A job in one file: `report --save`, and opening it where there is no Slurm."""

import shutil
import stat

import pytest
from harness import ROOT, wait_until
from storytelling import QUICK, submit, wait_slices

NO_SLURM = {"PATH": "/nowhere", "SLURM_CONF": "/no/such/slurm.conf"}
SAMPLE = ROOT / "tests/data/promises/job-file-1.sjtop"
SECRETS = ["hunter2-Xq", "hf_AbCdEfGhIjKlMnOpQrStUvWxYz012345", "pw-in-address", "exported-value", "in-the-environment"]
SCRIPT = f"""#!/bin/bash
#SBATCH -J fit -e err.txt --mem=100M
export DB_PASSWORD='{SECRETS[0]}'
echo "token {SECRETS[1]} for https://me:{SECRETS[2]}@example.org, max_tokens=512"
seq 200000
python3 -c 'import torch_9'
"""


def test_a_failed_job_opens_whole_without_slurm_or_its_files(cluster, sjtop, screen, workdir):
    (workdir / "fit.sh").write_text(SCRIPT)
    job = cluster.run(["env", f"HIDDEN={SECRETS[4]}", "sbatch", "--parsable", f"--export=ALL,X={SECRETS[3]}", "fit.sh"]).strip()
    cluster.wait_accounted(job)
    report = sjtop.json("report", job)
    s = screen(job)
    s.wait_for("torch_9")
    s.keys("F")
    s.wait_for(f"job-{job}.sjtop")
    s.keys("Enter")
    s.wait_for(r"the\s+batch\s+script(.*\n)*.*masked")
    path = workdir / f"job-{job}.sjtop"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [secret for secret in SECRETS if secret in path.read_text()] == [] and "max_tokens=512" in path.read_text()

    for name in ("fit.sh", "err.txt", f"slurm-{job}.out"):
        (workdir / name).write_text("#!/bin/sh\nerror: on the reader's machine\n")
    assert sjtop.json("report", "--from", path, env=NO_SLURM) == report
    assert sjtop.json("why", "--from", path, env=NO_SLURM)["cause"] == report["jobs"][0]["cause"]
    s = screen("--from", path, env=NO_SLURM, size=(100, 30))
    s.wait_for("no Python package 'torch_9'")
    s.keys("o")
    s.wait_for(r"err.txt(.*\n)+ModuleNotFoundError")
    s.keys("e")
    s.wait_for(r"^200000$")
    s.keys("Home")
    s.wait_for(r"token hf_\*+ for")
    s.keys("Tab")
    s.wait_for(r"export DB_PASSWORD='\*+'")
    s.keys("Tab")
    s.wait_for(r"Name +fit")


def test_a_waiting_job_keeps_its_reason(cluster, sjtop, screen):
    first = cluster.sbatch("true", "--hold")
    job = cluster.sbatch("true", f"--dependency=afterok:{first}")
    wait_until(lambda: cluster.squeue(job, "Reason") == "Dependency", "its reason")
    assert any("why it waits" in item for item in sjtop.json("report", job, "--save", "saved")["included"])
    here, there = sjtop.json("why", job), sjtop.json("why", "--from", "saved", env=NO_SLURM)
    for key in ("id", "reason", "explanation", "dependencies", "suggestions"):
        assert here[key] == there[key], key
    assert first in sjtop("report", "--from", "saved", env=NO_SLURM).stdout
    assert "Run" not in screen("--from", "saved", env=NO_SLURM).wait_for(rf"\[Waiting\](.*\n)+.*{first}").string


@pytest.mark.slow
def test_a_running_job_brings_its_processes_progress_and_recording(cluster, sjtop, screen, load):
    job = submit(sjtop, f"sjtop record\nseq -f 'Epoch %g/40' 10\nsh -c '{load} --mem 30; true' --token {SECRETS[0]}", config=QUICK)
    wait_slices(sjtop, job, 2)
    assert sjtop("report", job, "--save", "saved").status == 0
    assert SECRETS[0] not in (cluster.workdir / "saved").read_text()
    shutil.rmtree(sjtop.home() / ".local/state/sjtop/recordings")
    (saved,) = sjtop.json("report", "--from", "saved", env=NO_SLURM)["jobs"]
    assert saved["recording"] and saved["progress"]["line"] == "Epoch 10/40"
    s = screen("--from", "saved", env=NO_SLURM, size=(120, 35))
    s.wait_for(r"\[Live\](.*\n)+.*load --mem 30(.*\n)+ Epoch 10/40")


def test_the_first_format_opens_for_ever(sjtop):
    (job,) = sjtop.json("report", "--from", SAMPLE, env=NO_SLURM)["jobs"]
    assert (job["name"], job["state"], job["cause"]["code"], job["cause"]["evidence"][-1]["line"]) == ("fit", "FAILED", "package-missing", 4)
    assert job["recording"] and job["mem_alloc_bytes"] == 200 * 2**20


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n") + "\r\n-- \r\nSent from my desk\r\n", None),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "".join(line for line in text.splitlines(True) if " u " not in line), "cut short"),
        (lambda text: text.replace("name=fit", "name=fat"), "damaged"),
        (lambda text: text.replace("job file 1", "job file 2"), "newer sjtop"),
    ],
)
def test_a_file_that_was_changed_on_its_way(sjtop, change, words):
    result = sjtop("report", "--from", "-", input=change(SAMPLE.read_text()), env=NO_SLURM)
    if words:
        assert (result.status, result.stdout) == (1, "") and words in result.stderr
    else:
        assert result.stdout == sjtop("report", "--from", SAMPLE, env=NO_SLURM).stdout != ""
