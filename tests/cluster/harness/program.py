"""Runs sjtop as a command, in a home directory of its own."""

import json
import os
import re
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict, List, Optional

from .cluster import Cluster
from .system import BUILD, User, as_user, base_environment, execute
from .waiting import TIMEOUT

PROGRAMS = ("sjtop", "sjtop-slurm", "sjtop-probe")
Environment = Dict[str, Optional[str]]


@dataclass
class Result:
    stdout: str
    stderr: str
    status: int

    def json(self) -> Any:
        return json.loads(self.stdout)


@dataclass
class Launch:
    """How to start the program once."""

    argv: List[str]
    env: Dict[str, str]
    cwd: Path
    user: Optional[User]


class Sjtop:
    """Calling it, json(), popen() and the `screen` fixture all take the options of prepare()."""

    def __init__(self, scratch: Path, workdir: Path, cluster: Optional[Cluster]) -> None:
        self.path = BUILD / "sjtop"
        self.cluster = cluster
        self.workdir = workdir
        self._scratch = scratch
        self._background: List["subprocess.Popen[str]"] = []
        self._making = threading.Lock()  # some tests run commands from several threads
        self._reports = scratch / "sanitizers"
        self._reports.mkdir()
        self._reports.chmod(0o1777)

    def home(self, user: Optional[User] = None) -> Path:
        """HOME, with the XDG directories at their usual places. It lasts for the test."""
        home = self._scratch / (f"home-{user.name}" if user else "home")
        with self._making:
            if not home.exists():
                (home / ".config" / "sjtop").mkdir(parents=True)
                (home / "run").mkdir(mode=0o700)
                if user:
                    for path in (home, *home.rglob("*")):
                        os.chown(path, user.uid, user.gid)
        return home

    def prepare(
        self,
        *args: object,
        config: Optional[str] = None,
        env: Optional[Environment] = None,
        cluster: Optional[Cluster] = None,
        user: Optional[User] = None,
        cwd: Optional[Path] = None,
        program: Optional[object] = None,
    ) -> Launch:
        """
        config   text for ~/.config/sjtop/sjtop.conf, which stays for later runs in the test
        env      more variables; None removes one
        cluster  one from new_cluster, in place of the shared one
        user     the `other_user` fixture
        program  something else to run in the same setting: an installed sjtop, the probe, a shell
        """
        home = self.home(user)
        if config is not None:
            (home / ".config" / "sjtop" / "sjtop.conf").write_text(config, encoding="utf-8")
        variables = {**self._environment(home, cluster or self.cluster), **(env or {})}
        if program is None:
            program = self._public_copy() if user else self.path
        return Launch(
            [str(word) for word in (program, *args)],
            {name: str(value) for name, value in variables.items() if value is not None},
            cwd or self.workdir,
            user,
        )

    def _environment(self, home: Path, cluster: Optional[Cluster]) -> Environment:
        log = f"log_path={self._reports}/report"
        return {
            **base_environment(),
            # With no SLURM_CONF, Slurm would look for the machine's own cluster.
            **(cluster.env if cluster else {"SLURM_CONF": str(self._empty_slurm_conf())}),
            "HOME": str(home),
            "XDG_CONFIG_HOME": str(home / ".config"),
            "XDG_CACHE_HOME": str(home / ".cache"),
            "XDG_DATA_HOME": str(home / ".local" / "share"),
            "XDG_STATE_HOME": str(home / ".local" / "state"),
            "XDG_RUNTIME_DIR": str(home / "run"),
            "ASAN_OPTIONS": log,
            "UBSAN_OPTIONS": f"{log}:print_stacktrace=1",
        }

    def _empty_slurm_conf(self) -> Path:
        path = self._scratch / "slurm.conf"
        path.touch()
        return path

    def _public_copy(self) -> Path:
        """The build tree may lie in a home directory that others cannot enter."""
        copy = self._scratch / "bin"
        with self._making:
            if not copy.exists():
                copy.mkdir()
                for name in PROGRAMS:
                    if (BUILD / name).exists():
                        shutil.copy(BUILD / name, copy)
        return copy / "sjtop"

    def __call__(self, *args: object, input: str = "", timeout: float = TIMEOUT, **options: Any) -> Result:
        """Runs sjtop to its end, whatever its exit status."""
        launch = self.prepare(*args, **options)
        done = execute(
            launch.argv, check=False, input=input, timeout=timeout,
            env=launch.env, cwd=launch.cwd, user=launch.user,
        )
        self.note_output(done.stderr)
        return Result(done.stdout, done.stderr, done.returncode)

    def json(self, *args: object, status: int = 0, **options: Any) -> Any:
        """Adds --json, checks the exit status and returns the parsed output."""
        __tracebackhide__ = True
        result = self(*args, "--json", **options)
        assert result.status == status, result
        return result.json()

    def popen(self, *args: object, **options: Any) -> "subprocess.Popen[str]":
        """Starts sjtop with three pipes. It is ended with the test."""
        launch = self.prepare(*args, **options)
        process = subprocess.Popen(
            launch.argv, env=launch.env, cwd=launch.cwd, encoding="utf-8", errors="surrogateescape",
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            start_new_session=True, **as_user(launch.user),
        )
        self._background.append(process)
        return process

    def close(self) -> None:
        for process in self._background:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def note_output(self, text: str) -> None:
        """Beside ASan, GCC's UBSan ignores log_path and writes to standard error."""
        if re.search(r":\d+:\d+: runtime error: |ERROR: \w+Sanitizer", text):
            with open(self._reports / "output", "a", encoding="utf-8", errors="replace") as log:
                log.write(text)

    def take_sanitizer_reports(self) -> str:
        """Returns and forgets them, for a test that crashes sjtop on purpose."""
        text = ""
        for path in sorted(self._reports.iterdir()):
            text += path.read_text(errors="replace")
            path.unlink()
        # The leak check says this, and no more, of a helper that sjtop kills as it exits.
        return re.sub(r"(?m)^==\d+==Unable to get registers from thread \d+\.\n", "", text)
