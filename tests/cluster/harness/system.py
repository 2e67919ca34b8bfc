"""Paths, users and processes of the machine that runs the tests."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence

from .waiting import TIMEOUT, scaled

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("SJTOP_BUILD", ROOT / "build")).resolve()
CGROUPS = bool(os.environ.get("SJTOP_TEST_CGROUPS"))


@dataclass(frozen=True)
class User:
    """An account other than the one that runs the tests."""

    name: str
    uid: int
    gid: int


def public_directory(prefix: str) -> Path:
    """Makes a directory that every user can enter, with a path short enough for sockets."""
    path = Path(tempfile.mkdtemp(prefix=prefix, dir="/tmp"))
    path.chmod(0o755)
    return path


def base_environment() -> Dict[str, str]:
    """Nothing of the caller's Slurm, locale or terminal settings reaches a test."""
    return {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "TZ": "UTC"}


def as_user(user: Optional[User]) -> Dict[str, Any]:
    """The arguments that make subprocess start a program as that user."""
    return {"user": user.uid, "group": user.gid, "extra_groups": []} if user else {}


def execute(
    argv: Sequence[object],
    *,
    check: bool = True,
    user: Optional[User] = None,
    input: str = "",
    timeout: float = TIMEOUT,
    **options: Any,
) -> "subprocess.CompletedProcess[str]":
    """Runs a program to its end. Bytes that are not UTF-8 survive as surrogates."""
    __tracebackhide__ = True
    raw = subprocess.run(
        [str(word) for word in argv],
        input=input.encode(errors="surrogateescape"),
        capture_output=True,
        timeout=scaled(timeout),
        check=False,
        **as_user(user),
        **options,
    )
    # Text mode would turn CR LF into LF, which tests of CSV and mail must see.
    stdout, stderr = (data.decode(errors="surrogateescape") for data in (raw.stdout, raw.stderr))
    if check and raw.returncode != 0:
        raise AssertionError(f"{raw.args} exited with {raw.returncode}:\n{stdout}{stderr}")
    return subprocess.CompletedProcess(raw.args, raw.returncode, stdout, stderr)


def is_alive(pid: int) -> bool:
    """A zombie is not alive: some containers are slow to reap orphans."""
    try:
        status = Path(f"/proc/{pid}/status").read_bytes()
    except OSError:
        return False
    return not re.search(rb"^State:\s+[ZX]", status, re.MULTILINE)


def descendants(pid: int) -> List[int]:
    """The children of a process, their children and so on, zombies included."""
    children: Dict[int, List[int]] = {}
    for line in execute(["ps", "-e", "-o", "pid=,ppid="]).stdout.splitlines():
        child, parent = map(int, line.split())
        children.setdefault(parent, []).append(child)
    found = list(children.get(pid, []))
    for member in found:
        found.extend(children.get(member, []))
    return found
