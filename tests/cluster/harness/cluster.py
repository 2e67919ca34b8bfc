"""A real Slurm cluster, as scripts/cluster starts it. Job ids are strings.

The daemons are munge, mariadb, slurmdbd, slurmctld, slurmd-n1 and slurmd-n2.
"""

import os
import re
import signal
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence, Set

from .system import CGROUPS, ROOT, User, base_environment, execute
from .waiting import TIMEOUT, wait_until

SCRIPT = ROOT / "scripts" / "cluster"
UNFINISHED = {"PENDING", "RUNNING", "SUSPENDED", "COMPLETING", "REQUEUED"}
#: The profiles of scripts/cluster-sites, for new_cluster(site="threads,exclusive").
SITES = execute([SCRIPT, "sites"]).stdout.split()


def site_needs_accounting(site: str) -> bool:
    return "sacctmgr:" in execute([SCRIPT, "sites", site]).stdout


class Cluster:
    def __init__(self, directory: Path) -> None:
        self.dir = directory
        self.conf = directory / "slurm.conf"
        #: Where commands run, and so where jobs run and write their output.
        self.workdir = directory
        #: All that a program needs to reach the cluster.
        self.env = {**base_environment(), "SLURM_CONF": str(self.conf)}
        if (directory / "bin").is_dir():
            self.env["PATH"] = f"{directory / 'bin'}:{self.env['PATH']}"
        self._frozen: Set[str] = set()
        self._stopped: List[str] = []

    @classmethod
    def up(
        cls, directory: Path, conf: str = "", accounting: bool = True, own_processes: bool = False, site: str = "plain"
    ) -> "Cluster":
        wanted = {"--no-accounting": not accounting, "--own-processes": own_processes, "--cgroups": CGROUPS}
        options = [option for option, is_wanted in wanted.items() if is_wanted]
        env = {**os.environ, "SJTOP_CLUSTER_CONF": conf}
        execute([SCRIPT, "up", directory, "--own-job-ids", "--site", site, *options], env=env, timeout=400)
        return cls(directory)

    def down(self) -> None:
        execute([SCRIPT, "down", self.dir], timeout=120)

    # Commands

    def run(self, argv: Sequence[object], env: Optional[Dict[str, str]] = None, **options: Any) -> str:
        """Returns a command's output. Options: check=False, user=, input=, timeout=, cwd=."""
        __tracebackhide__ = True
        options.setdefault("cwd", self.workdir)
        return execute(argv, env={**self.env, **(env or {})}, **options).stdout

    def sacctmgr(self, *words: str, **options: Any) -> str:
        """Changes last as long as the cluster: undo them, or use new_cluster."""
        return self.run(["sacctmgr", "--immediate", "--noheader", "--parsable2", *words], **options)

    def add_user(self, user: User, account: str = "physics") -> None:
        if not self.sacctmgr("list", "assoc", f"user={user.name}", f"account={account}"):
            self.sacctmgr("add", "user", user.name, f"account={account}")
        show = ["scontrol", "show", "assoc_mgr", "flags=assoc", f"users={user.name}"]
        wait_until(lambda: f"UserName={user.name}(" in self.run(show), "the new association")

    @property
    def version(self) -> Sequence[int]:
        """Slurm's release, such as (22, 5)."""
        return tuple(int(part) for part in re.findall(r"\d+", self.run(["sinfo", "-V"]))[:2])

    # Jobs

    def sbatch(self, script: str, *options: object, **run_options: Any) -> str:
        """Submits the text of a script, under /bin/sh unless it names its own interpreter."""
        __tracebackhide__ = True
        if not script.startswith("#!"):
            script = f"#!/bin/sh\n{script}\n"
        reply = self.run(["sbatch", "--parsable", *options], input=script, **run_options)
        return reply.strip().split(";")[0]

    def output(self, job: str) -> str:
        """What the job has written to its default log so far."""
        log = self.workdir / f"slurm-{job}.out"
        return log.read_text(errors="replace") if log.exists() else ""

    def squeue(self, job: str, field: str) -> str:
        """One `squeue -O` field, a line for each task of an array; "" for an unknown job."""
        argv = ["squeue", "-ahr", "-t", "all", "-j", job, "-O", f"{field}:1000"]
        return "\n".join(line.strip() for line in self.run(argv, check=False).splitlines())

    def state(self, job: str) -> str:
        return self.squeue(job, "State")

    def wait_state(self, job: str, *states: str, timeout: float = TIMEOUT) -> None:
        """Waits until the job, or every task of an array, is in one of the states."""
        __tracebackhide__ = True
        wait_until(
            lambda: set(self.state(job).split("\n")) <= set(states),
            lambda: f"job {job} to be {' or '.join(states)}; it is {self.state(job)!r} "
            f"({self.squeue(job, 'Reason')}) and wrote {self.output(job)!r}",
            timeout,
        )

    def steps(self, job: str) -> Dict[str, str]:
        """The names of the steps that run now, by id: {"7.batch": "batch", "7.0": "load"}."""
        lines = self.run(["squeue", "-h", "-s", "-j", job, "-o", "%i %j"], check=False).splitlines()
        return dict(line.split(" ", 1) for line in lines)

    def sacct(self, job: str, *fields: str) -> List[Dict[str, str]]:
        """The rows of a job and its steps, keyed by JobID, State and the fields as spelled here."""
        names = list(dict.fromkeys(["JobID", "State", *fields]))
        argv = ["sacct", "-anP", "--noconvert", "--delimiter=\x1f", "-j", job, "-o", ",".join(names)]
        lines = self.run([*argv, "-S", "now-1days", "-E", "now+1days"]).split("\n")
        return [dict(zip(names, line.split("\x1f"))) for line in lines if line]

    def wait_accounted(self, job: str, *fields: str, timeout: float = 2 * TIMEOUT) -> List[Dict[str, str]]:
        """Waits until accounting has the start and the end of the job, its tasks and its steps. Returns sacct()."""
        __tracebackhide__ = True

        def final_rows() -> Optional[List[Dict[str, str]]]:
            if UNFINISHED & set(self.state(job).split()) or self._unsent_records() or self._unsent_starts(job):
                return None
            rows = self.sacct(job, *fields)
            return None if any(row["State"] in UNFINISHED for row in rows) else rows

        return wait_until(
            final_rows, lambda: f"job {job} to end in sacct: {self.sacct(job)}", timeout, 0.25
        )

    def _unsent_records(self) -> bool:
        return bool(re.search(r"DBD Agent queue size:\s*[1-9]", self.run(["sdiag"])))

    def _unsent_starts(self, job: str) -> bool:
        """New jobs' records go apart from that queue, every 5 s. Until then accounting has a short job's
        end alone: with no name, partition or request, and outside its array."""
        known = self.run(["squeue", "-ahr", "-t", "all", "-j", job, "-o", "%A %N"], check=False)
        ran = {words[0] for words in map(str.split, known.splitlines()) if len(words) == 2}
        rows = [row for row in self.sacct(job, "JobIDRaw", "Partition") if "." not in row["JobID"]]
        return not all(row["Partition"] for row in rows) or not ran <= {row["JobIDRaw"] for row in rows}

    def queued_jobs(self) -> Set[str]:
        """Every unfinished job, an array by its own id."""
        return set(self.run(["squeue", "-ah", "-o", "%F"]).split())

    def cancel_all(self, keep: Set[str]) -> None:
        def all_gone() -> bool:
            jobs = sorted(self.queued_jobs() - keep)
            if jobs:
                self.run(["scancel", "--quiet", *jobs], check=False)
            return not jobs

        wait_until(all_gone, lambda: f"jobs to end:\n{self.run(['squeue', '-a'])}", 2 * TIMEOUT)

    # Load on the controller

    def rpc_counts(self) -> Dict[str, int]:
        """RPCs so far by type, less sdiag's own. Methods that wait for a job make RPCs too."""
        counts = self._sdiag_table("message type")
        counts.pop("REQUEST_STATS_INFO", None)
        return counts

    def rpc_count(self, user: Optional[User] = None) -> int:
        """RPCs so far in all, or of one user, which leaves out the daemons' and the harness's."""
        if user:
            return self._sdiag_table("user").get(user.name, 0)
        return sum(self.rpc_counts().values())

    def _sdiag_table(self, title: str) -> Dict[str, int]:
        table = self.run(["sdiag"]).split(f"statistics by {title}\n")[1].split("\n\n")[0]
        rows = re.findall(r"^\s*(\S+)\s*\(\s*\d+\) count:(\d+)", table, re.MULTILINE)
        return {name: int(count) for name, count in rows}

    # Faults

    def pid(self, daemon: str) -> int:
        return int(execute([SCRIPT, "pid", self.dir, daemon]).stdout)

    def freeze(self, daemon: str) -> None:
        """The daemon still takes connections, and answers none."""
        os.kill(self.pid(daemon), signal.SIGSTOP)
        self._frozen.add(daemon)

    def thaw(self, daemon: str) -> None:
        os.kill(self.pid(daemon), signal.SIGCONT)
        self._frozen.discard(daemon)

    def stop(self, daemon: str, kill: bool = False) -> None:
        """Ends the daemon in good order, or with SIGKILL."""
        if kill:
            os.kill(self.pid(daemon), signal.SIGKILL)
        execute([SCRIPT, "stop", self.dir, daemon])
        self._frozen.discard(daemon)
        self._stopped.append(daemon)

    def start(self, daemon: str) -> None:
        execute([SCRIPT, "start", self.dir, daemon], timeout=120)
        self._stopped = [name for name in self._stopped if name != daemon]

    def heal(self) -> None:
        """Undoes every freeze() and stop()."""
        for daemon in list(self._frozen):
            self.thaw(daemon)
        for daemon in ("munge", "mariadb", "slurmdbd", "slurmctld", "slurmd-n1", "slurmd-n2"):
            if daemon in self._stopped:
                self.start(daemon)
