"""What the tests of the live view share."""

import json
import re
import threading
from pathlib import Path
from typing import Any, Dict, List, Optional, Set

from .cluster import Cluster
from .waiting import wait_until
from .wrappers import wrapped

#: Open MPI 5 needs a HOME, and would not know the test cluster's node for this machine.
MPIRUN = (
    "HOME=$PWD PRTE_MCA_ras=^slurm PRTE_MCA_plm=ssh PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"
    " mpirun --allow-run-as-root --bind-to none"
)
#: Verdicts after seconds, and two samples a second.
QUICK = "[findings]\nmin_runtime = 2s\n[refresh]\nlive = 0.5s\njobs = 2s\n"
BAR = r"(\d+)\[[|▇ ]*(\d+)%\]"


def start(cluster: Cluster, script: str, *options: object, **run_options: Any) -> str:
    """Submits a script that makes the file `ready` when it is, and waits for that."""
    (cluster.workdir / "ready").unlink(missing_ok=True)
    job = cluster.sbatch(script, *options, **run_options)
    wait_until((cluster.workdir / "ready").exists, lambda: f"the job to be ready: {cluster.output(job)!r}", 60)
    return job


def probe_consent(cluster: Cluster) -> List[str]:
    return ["--probe"] if cluster.version < (22, 5) else []


def codes(report: Dict[str, Any]) -> Set[str]:
    return {finding["code"] for finding in report["findings"]}


def follow(sjtop: Any, job: str, condition: Any, what: str, *args: str, **options: Any) -> Dict[str, Any]:
    """Runs `sjtop live --follow --json` until a report meets the condition, and returns that."""
    __tracebackhide__ = True
    options.setdefault("config", QUICK)
    process = sjtop.popen("live", job, "--follow", "--json", *probe_consent(sjtop.cluster), *args, **options)
    reports: List[Dict[str, Any]] = []
    reader = threading.Thread(target=lambda: reports.extend(map(json.loads, process.stdout)), daemon=True)
    reader.start()
    try:
        return wait_until(
            lambda: next(filter(condition, reports[:]), None), lambda: f"{what}; the last was {reports[-1:]}", 60
        )
    finally:
        process.terminate()
        process.wait(60)
        sjtop.note_output(process.stderr.read())


def bars(text: str) -> List[int]:
    """The percentages of the core bars on a screen."""
    return [int(pct) for _, pct in re.findall(r"(?<![A-Z])" + BAR, text)]


def _processes(cluster: Cluster, name: str) -> Dict[int, Dict[str, str]]:
    found = {}
    for path in Path("/proc").glob("[0-9]*"):
        try:
            if (path / "comm").read_text().strip() != name:
                continue
            pairs = (path / "environ").read_text(errors="replace").split("\0")
        except OSError:
            continue
        variables = dict(pair.split("=", 1) for pair in pairs if "=" in pair)
        if variables.get("SLURM_CONF") == str(cluster.conf):
            found[int(path.name)] = variables
    return found


def probes(cluster: Cluster, job: Optional[str] = None) -> Dict[str, int]:
    """The process of this cluster's probe on each node."""
    return {
        variables["SLURMD_NODENAME"]: pid
        for pid, variables in _processes(cluster, "sjtop-probe").items()
        if job in (None, variables["SLURM_JOB_ID"])
    }


def probe_sruns(cluster: Cluster) -> List[int]:
    return [pid for pid, variables in _processes(cluster, "srun").items() if "SLURM_JOB_ID" not in variables]


def probe_steps(cluster: Cluster, job: str) -> List[str]:
    return [step for step, name in cluster.steps(job).items() if name == "sjtop-probe"]


def wait_clean(cluster: Cluster, job: str) -> None:
    __tracebackhide__ = True
    wait_until(
        lambda: not (probes(cluster) or probe_sruns(cluster) or probe_steps(cluster, job)),
        lambda: f"nothing to be left: {probes(cluster)} {probe_sruns(cluster)} {cluster.steps(job)}",
    )


def wrapped_srun(cluster: Cluster, directory: Path, script: str) -> Dict[str, Optional[str]]:
    """An environment whose srun runs those lines of bash first, as a site's wrapper would."""
    return wrapped(cluster, directory, "srun", script)
