"""Completion, typed into a real bash, zsh and fish."""

import re

import pytest
from harness import BUILD, ROOT

FILES = ROOT / "data/completions"
SHELLS = {
    "bash": (["--norc", "-i"], f". {FILES}/sjtop"),
    "zsh": (["-f", "-i"], f"PS1='> '; fpath=({FILES} $fpath); autoload compinit; compinit -u -D"),
    "fish": (
        ["--no-config", "-i"],
        f"function fish_prompt; echo -n '> '; end; set fish_autosuggestion_enabled 0; source {FILES}/sjtop.fish",
    ),
}


@pytest.fixture(params=SHELLS)
def completes(request, cluster, screen):
    """completes(TYPED, LINE) types into a fresh line, and waits for it to read LINE."""
    options, setup = SHELLS[request.param]
    s = screen(*options, program=request.param, size=(200, 50), env={"PS1": "> ", "PATH": f"{BUILD}:/usr/bin:/bin"})
    s.wait_for("[>#%$]")
    s.type(f"{setup}; echo set''up\r")
    s.wait_for("^setup")

    def check(typed, line):
        s.type(typed)
        s.wait_for(rf"^> {re.escape(line)} *$")
        s.keys("C-e", "C-u")

    return check


def test_values_complete_by_their_kind(cluster, workdir, completes):
    job = cluster.sbatch("true", "--hold")
    (workdir / "job.sbatch").touch()
    completes("sjtop rep\t--sef\t--sou\tc\t", "sjtop report --seff --source cli")
    completes("sjtop report -p de\t--sinc\t30\t-A phy\t", "sjtop report -p debug --since 30d -A physics")
    completes("sjtop che\tjob.\t", "sjtop check job.sbatch")
    completes("sjtop nodes n2\tx", "sjtop nodes n2 x")
    completes("sjtop why --log job.\t", "sjtop why --log job.sbatch")
    completes(f"sjtop adv\t{job}\tjob.\t", f"sjtop advise {job} job.sbatch")
    completes(f"sjtop resu\t--dry\t{job}\tx", f"sjtop resubmit --dry-run {job} x")


def test_every_command_completes_with_its_own_options(sjtop, completes):
    commands = re.findall(r"^  sjtop ([a-z]+)", sjtop("--help").stdout, re.M)
    assert {"list", "resubmit", "stacks"} <= set(commands)
    for command in commands:
        options = re.findall(r"^  (?:-., )?(--[a-z-]+)", sjtop(command, "--help").stdout, re.M)
        # The first that a shell can finish, which is the command's own if it has any.
        option = next(each for each in options if sum(other.startswith(each[:-1]) for other in options) == 1)
        completes(f"sjtop {command[:-1]}\t{option[:-1]}\t", f"sjtop {command} {option}")
