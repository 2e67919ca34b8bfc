"""A job in one file: `report --save`, and opening it where there is no Slurm."""

import re
import shutil
import stat

import pytest
from harness import ROOT, wait_until
from harness.wide import line as checked_line
from storytelling import QUICK, Mailbox, attachments, body, submit, wait_slices

NO_SLURM = {"PATH": "/nowhere", "SLURM_CONF": "/no/such/slurm.conf"}
SAMPLE = ROOT / "tests/data/promises/job-file-1.sjtop"
SAMPLE_2 = ROOT / "tests/data/promises/job-file-2.sjtop"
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
    saved = sjtop.json("report", "--from", path, env=NO_SLURM)
    masked, plain = (str(each["jobs"][0].pop("submission")) for each in (saved, report))
    assert saved == report and SECRETS[3] in plain and "fit.sh" in masked and "max_tokens=512" in masked
    assert [secret for secret in SECRETS if secret in masked] == []
    assert sjtop.json("why", "--from", path, env=NO_SLURM)["cause"] == report["jobs"][0]["cause"]
    s = screen("--from", path, env=NO_SLURM, size=(100, 30))
    s.wait_for("no Python package 'torch_9'")
    s.keys("o")
    s.wait_for(r"err.txt(.*\n)+ModuleNotFoundError")
    s.keys("E")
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


def test_a_secret_found_anywhere_is_in_nothing_that_is_sent(cluster, sjtop, workdir):
    in_script, in_environment = "plum-77-tree-" + "x" * 40, "pear-88-tree"
    mailbox = Mailbox(workdir)
    (workdir / "fit.sh").write_text(
        f"#!/bin/bash\nDBPASS={in_script}\nsh -c 'until [ -e stop ]; do sleep 0.2; done' $DBPASS {in_environment}\n"
        f"python3 -c \"raise RuntimeError('$DBPASS, {in_environment}')\"\n"
    )
    job = cluster.run(["sbatch", "--parsable", "-J", f"fit-{in_environment}", "fit.sh"]).strip()
    options = {"env": {"LAB_API_KEY": in_environment}, "config": QUICK + mailbox.config}
    wait_until(lambda: "until" in sjtop("live", job, "--json", "--save", "snapshot", **options).stdout, "its processes")
    assert sjtop("report", job, "--save", "running", **options).status == 0
    (workdir / "stop").touch()
    cluster.wait_accounted(job)
    assert sjtop("report", job, "--save", "ended", **options).status == sjtop("report", job, "--mail", "me", **options).status == 0
    (message,) = mailbox.messages()
    sent = {name: (workdir / name).read_text() for name in ("snapshot", "running", "ended")}
    sent.update(attachments(message), subject=message["Subject"], body=body(message), page=sjtop("report", job, "--html", **options).stdout)
    for name, text in sent.items():
        assert "plum" not in text and "pear-" not in text and ("fit-****" in text or name.endswith("cores.txt")), name
    assert "RuntimeError" in sent["subject"] and "until [ -e stop ]" in sent["running"]
    assert "until [ -e stop ]" in sjtop("--from", "snapshot", "--json", env=NO_SLURM).stdout


def test_what_stayed_can_be_found_and_edited_out(cluster, sjtop, screen, workdir):
    word = "Zoë's 100% @home"
    (workdir / "fit.sh").write_text(f'#!/bin/bash\nprintf "1\\r2\\n@sjtop - z\\n"\npython3 -c "raise OSError(\\"{word}\\")"\n')
    job = cluster.run(["sbatch", "--parsable", "-J", word, "--comment", word, "fit.sh", word]).strip()
    cluster.wait_accounted(job)
    assert sjtop("report", job, "--save", "saved").status == 0
    text = (workdir / "saved").read_text()
    assert (workdir / "fit.sh").read_text() in text and f"\nOSError: {word}\n" in text
    edited = text.replace(word, "gone")
    assert "Zo" not in edited
    (workdir / "saved").write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))
    (saved,) = sjtop.json("report", "--from", "saved", env=NO_SLURM)["jobs"]
    assert (saved["name"], saved["cause"]["evidence"][-1]["text"]) == ("gone", "OSError: gone")
    s = screen("--from", "saved", env=NO_SLURM)
    s.wait_for("OSError")
    s.keys("o")
    s.wait_for(r"^2\n@sjtop - z\n(.*\n)+OSError: gone")
    (workdir / "saved").write_text("".join(line for line in text.splitlines(True) if word not in line))
    assert sjtop.json("report", "--from", "saved", env=NO_SLURM)["jobs"][0]["state"] == "FAILED"


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n") + "\r\n-- \r\nSent from my desk\r\n", None),
        (lambda text: "\n".join(line.rstrip() for line in text.splitlines()), None),
        (lambda text: text.replace("\n  ", "\n\t", 5), None),
        (lambda text: text.replace("\n", " \n"), None),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace("exit_code=1", "exit_code=0"), "damaged"),
    ],
)
def test_the_second_format_as_editors_save_it(sjtop, change, words):
    result = sjtop("report", "--from", "-", input=change(SAMPLE_2.read_text()), env=NO_SLURM)
    if words:
        assert (result.status, result.stdout) == (1, "") and words in result.stderr
    else:
        assert result.stdout == sjtop("report", "--from", SAMPLE_2, env=NO_SLURM).stdout != ""


def test_the_large_job_numbers_of_a_federation_are_kept(sjtop):
    text = (ROOT / "tests/data/jobs/failed.sjtop").read_text()
    record = re.search(r"(?m)^@sjtop - (r .*) \w{8}\n", text)
    words = re.sub(r"work_id=0 (.*) work_superseded_by=0 work_kind=0", r"work_id=4000000001 \1 work_superseded_by=4000000002 work_kind=1", record[1])
    (job,) = sjtop.json("report", "--from", "-", input=text.replace(record[0], checked_line("-", words).decode()), env=NO_SLURM)["jobs"]
    assert (job["work"]["id"], job["work"]["superseded_by"]) == ("4000000001", "4000000002")


def test_a_cause_by_the_senders_own_rule_is_told_to_a_reader_who_lacks_it(cluster, sjtop, workdir):
    rule = "[cause vault]\npattern = vault \\d+ is sealed\nmessage = The vault is shut at night.\nremedy = Submit it again after 06:00.\n"
    job = cluster.run(["sbatch", "--parsable", "--wrap", "echo vault 7 is sealed; exit 1"]).strip()
    cluster.wait_accounted(job)
    assert sjtop("report", job, "--save", workdir / "vault.sjtop", config=rule).status == 0
    for command in ("why", "report"):
        text = " ".join(sjtop(command, "--from", workdir / "vault.sjtop", env=NO_SLURM, config="").stdout.split())
        assert "The vault is shut at night." in text and "after 06:00" in text


@pytest.mark.parametrize("sample", [SAMPLE, SAMPLE_2])
def test_every_format_opens_for_ever(sjtop, sample):
    (job,) = sjtop.json("report", "--from", sample, env=NO_SLURM)["jobs"]
    assert (job["name"], job["state"], job["cause"]["code"], job["cause"]["evidence"][-1]["line"]) == ("fit", "FAILED", "package-missing", 4)
    assert job["recording"] and job["mem_alloc_bytes"] == 200 * 2**20


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n") + "\r\n-- \r\nSent from my desk\r\n", None),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "".join(line for line in text.splitlines(True) if " u " not in line), "cut short"),
        (lambda text: text.replace("name=fit", "name=fat"), "damaged"),
        (lambda text: text.replace("job file 1", "job file 3"), "newer sjtop"),
    ],
)
def test_a_file_that_was_changed_on_its_way(sjtop, change, words):
    result = sjtop("report", "--from", "-", input=change(SAMPLE.read_text()), env=NO_SLURM)
    if words:
        assert (result.status, result.stdout) == (1, "") and words in result.stderr
    else:
        assert result.stdout == sjtop("report", "--from", SAMPLE, env=NO_SLURM).stdout != ""
