"""`sjtop why --log` on real programs that really fail, and on logs that are not what they should be."""
import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
SJTOP = Path(os.environ.get("SJTOP_BUILD", TOP / "build")) / "sjtop"
with open(TOP / "tests/data/failures/cases.tsv") as table:
    CASES = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
FAILURE = b"reading\njob.sh: line 4: bwa: command not found\n"


def why(*arguments, given=None):
    return subprocess.run([SJTOP, "why", *arguments], input=given, capture_output=True, timeout=60,
                          env={**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "en"})


def cause_of(log, *more, given=None):
    return json.loads(why("--json", "--log", log, *more, given=given).stdout)["cause"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_real_program(case, tmp_path):
    if not shutil.which(case["needs"]):
        pytest.skip(f"{case['needs']} is not installed")
    (tmp_path / "job.sh").write_text(f"#!/bin/bash\n{case['command']}\n")
    with open(tmp_path / "log", "w") as log:
        subprocess.run(["bash", "job.sh"], cwd=tmp_path, stdout=log, stderr=log, timeout=120,
                       env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"})
    cause = cause_of(tmp_path / "log") or {"code": "-", "brief": "-"}
    assert cause["code"] == case["cause"] and case["brief"] in cause["brief"], (tmp_path / "log").read_text()


@pytest.mark.parametrize("text", [FAILURE, FAILURE.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + FAILURE, FAILURE[:-1],
                                  b"\0" * 5000 + FAILURE, b"caf\xe9 " + FAILURE, FAILURE.replace(b" ", b"\xc2\xa0"),
                                  FAILURE.replace(b"bwa", b"\x1b[31mbwa\x1b[0m")], ids=range(8))
def test_a_log_as_it_is_really_saved(text):
    cause = cause_of("-", given=text)
    assert (cause["brief"], cause["evidence"][0]["line"]) == ("no command 'bwa'", 2)


def test_only_the_ends_of_a_huge_log_are_read(tmp_path):
    with open(tmp_path / "log", "wb") as log:
        log.write(b"start\n")
        log.seek(5 << 30)
        log.write(b"\n" + FAILURE)
    cause = cause_of(tmp_path / "log")
    assert (cause["code"], cause["evidence"][0]["line"]) == ("command-missing", None)
    assert cause_of("-", given=b"step\n" * 200000 + FAILURE)["evidence"][0]["line"] == 200002


def test_what_is_no_log_gives_the_reason(tmp_path):
    assert b"does not exist" in why("--log", tmp_path / "none").stderr
    assert b"not an ordinary file" in why("--log", tmp_path).stderr
    assert b"not plain text" in b" ".join(why("--log", SJTOP).stdout.split())
    assert b"is empty" in why("--log", "-", given=b"").stdout


def test_the_config_adds_a_cause(tmp_path):
    config = tmp_path / "sjtop.conf"
    config.write_text("[cause vault]\npattern = vault \\d+ is sealed\ncode = permission\nside = site\n"
                      "remedy = Ask the desk.\nlink = https://example.org/vault#open\n")
    cause = cause_of("-", "--config", config, given=b"vault 7 is sealed\n")
    assert [cause[key] for key in ("code", "side", "brief", "remedy", "link")] == [
        "permission", "site", "vault", "Ask the desk.", "https://example.org/vault#open"]
    config.write_text("[cause vault]\npattern = (vault\n")
    assert b"line 2" in why("--log", "-", "--config", config, given=b"").stderr
