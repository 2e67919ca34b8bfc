"""Slurm as the judge: draw a request, have `sjtop check` foretell what it gets, submit it, and compare."""

import random
import re
import time
from dataclasses import dataclass, field
from typing import Dict, List

from harness import scaled, wait_until
from harness.system import execute
from harness.wrappers import wrapped

UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
#: With these a job may be about to start. On idle nodes any other reason is for ever.
PASSING_REASONS = {"None", "Resources", "Priority", "InvalidAccount", "Nodes", "ReqNodeNotAvail", "SchedDefer"}
VARIABLES = {"partition": "PARTITION", "time": "TIMELIMIT", "exclusive": "EXCLUSIVE", "mem": "MEM_PER_NODE", "gres": "GRES"}


@dataclass
class Request:
    options: List[str]
    env: Dict[str, str] = field(default_factory=dict)

    @property
    def script(self):
        return "".join(["#!/bin/sh\n", *(f"#SBATCH {option}\n" for option in self.options), ": >started\nexec sleep 600\n"])

    def __str__(self):
        return " ".join([*(f"{name}={value}" for name, value in self.env.items()), *self.options])


def draw_options(rng, conf):
    """Mostly what people ask for, and about a third more than the site has."""
    options = []

    def maybe(chance, *choices):
        if rng.random() >= chance:
            return False
        name, *values = rng.choice(choices)
        options.append(f"--{name}={rng.choice(values)}" if values else f"--{name}")
        return True

    nodes = re.findall(r"^NodeName=(n\d)", conf, re.M)
    maybe(0.15, ("partition", *re.findall(r"^PartitionName=(\S+)", conf, re.M)))
    maybe(0.4, ("nodes", 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, "1-2"))
    maybe(0.55, *[("ntasks", 1, 1, 2, 2, 2, 3, 4, 4, 5, 6, 8, 12)] * 2, ("ntasks-per-node", 1, 1, 2, 2, 3, 4, 8))
    if options and options[-1].startswith("--ntasks="):
        maybe(0.1, ("ntasks-per-node", 1, 2, 4))
    threaded = maybe(0.5, ("cpus-per-task", 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 6, 8, 12))
    has_gpus = maybe(
        0.25, ("gres", "gpu:1", "gpu:1", "gpu:1", "gpu:2", "gpu:2", "gpu:3", "gpu:a100:1", "gpu:v100:1"), ("gpus", 1, 1, 2, 2, 3), ("gpus-per-node", 1, 2)
    )
    if not has_gpus and any(option.startswith("--ntasks") for option in options):
        has_gpus = maybe(0.08, ("gpus-per-task", 1))
    if not has_gpus:
        maybe(0.4 if "scratch" in conf else 0.01, ("gres", "scratch:10G", "scratch:50G", "scratch:200G", "shard:2", "shard:12", "mps:50", "mps:300"))
    if has_gpus and not threaded:
        maybe(0.25, ("cpus-per-gpu", 1, 2, 3, 4, 6))
    if not (has_gpus and maybe(0.2, ("mem-per-gpu", "1G", "3000M", "6G"))):
        maybe(
            0.15 if "RealMemory=1 " in conf.replace("\n", " ") else 0.65,
            ("mem", "300M", "1G", "1G", "2G", "2500M", "4000M", "4G", "7G", "10G", 0),
            ("mem-per-cpu", "100M", "250M", "500M", "900M", "1G", "2000", "3000M"),
        )
    maybe(0.12, ("exclusive",))
    maybe(0.15, ("hint", "nomultithread"), ("hint", "nomultithread"), ("threads-per-core", 1), ("ntasks-per-core", 1))
    maybe(0.2 if "Features" in conf else 0.01, ("constraint", "intel", "amd", "amd&big", "intel|big"))
    maybe(0.08, ("nodelist", *nodes), ("exclude", *nodes))
    maybe(0.03, ("mincpus", 2, 3, 6))
    maybe(0.8, ("time", 5, 10, 15, "10:00", 20, "12:00:00"))
    return options


def draw(seed, site, conf, count):
    rng = random.Random(f"{seed} {site}")
    for _ in range(count):
        request = Request(draw_options(rng, conf))
        if rng.random() < 0.15:  # a variable, in place of the script's line or over it
            for option in draw_options(rng, conf):
                name, _, value = option[2:].partition("=")
                if name in VARIABLES and not any(o.startswith(("--gpus", "--mem-")) for o in request.options):
                    request.env[f"SBATCH_{VARIABLES[name]}"] = value
        yield request


def amount(text, unit=""):
    number, suffix = re.fullmatch(r"([\d.]+)([KMGT]?)", text).groups()
    return round(float(number) * UNITS[suffix or unit])


def figures_of(record, conf):
    tres = dict(item.split("=") for item in re.search(r" (?:Alloc)?TRES=(\S+)", record)[1].split(","))
    gres = " ".join(re.findall(r" GRES=(\S*)", record))
    memory = amount(tres.get("mem", "0"), "M")
    figures = {
        "nodes": int(tres["node"]),
        "cpus": int(tres["cpu"]),
        "mem_bytes": memory if re.search("^SelectTypeParameters=.*Memory", conf, re.M) else None,
        "gpus": sum(int(count) for count in re.findall(r"\bgpu(?::[a-z]\w*)?(?::|\(CNT:)(\d+)", gres)),
        "billing": int(tres.get("billing", 0)),
    }
    if "select/linear" in conf:  # whose record shows no GPU, even for a job that asked for some
        del figures["gpus"]
    return figures


def slurm_gives(cluster, request):
    """The figures of the job, run alone on the cluster, or Slurm's words where it never starts."""
    marker = cluster.dir / "started"
    marker.unlink(missing_ok=True)
    argv = ["sbatch", "--parsable", "--output=/dev/null"]
    reply = execute(argv, input=request.script, env={**cluster.env, **request.env}, cwd=cluster.dir, check=False)
    if reply.returncode:
        return reply.stderr.strip().splitlines()[-1]
    job = reply.stdout.strip()
    show = lambda: cluster.run(["scontrol", "-do", "show", "job", job])  # noqa: E731
    for _ in range(int(scaled(8))):
        deadline = time.monotonic() + 1.2  # the scheduler comes round each second
        while not marker.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        record = show()
        state, reason = re.search(r"JobState=(\w+) Reason=([A-Za-z]+)", record).groups()
        if state != "PENDING" or reason not in PASSING_REASONS:
            break
    cluster.run(["scancel", job])
    if state != "PENDING":
        time.sleep(0.2)
        wait_until(lambda: not re.search("JobState=(RUNNING|COMPLETING|CONFIGURING)", show()), f"job {job} to end", 120, 0.3)
    return reason if state == "PENDING" else figures_of(record, cluster.conf.read_text())


def remembering(cluster):
    """An environment in which scontrol asks the controller each question once."""
    directory = cluster.dir / "answers"
    directory.mkdir(exist_ok=True)
    script = f'''saved="{directory}/$*"
[ -f "$saved" ] || {{ PATH={cluster.env["PATH"]} scontrol "$@" >"$saved.part" && mv "$saved.part" "$saved"; }}
exec cat "$saved"'''
    return wrapped(cluster, directory, "scontrol", script)


def verdict(check, truth):
    """"exact", "in range", "cannot tell", "refused" for one that Slurm runs, or "wrong"."""
    reserves = check["reserves"]
    # Counts that disagree are only a warning, since the command line may mend them.
    clashes = not reserves["least"] and any(finding["code"] == "bad-value" for finding in check["findings"])
    if clashes or any(finding["severity"] == "critical" for finding in check["findings"]):
        return "exact" if isinstance(truth, str) else "refused"
    if not reserves["least"]:
        return "cannot tell"
    if isinstance(truth, str):
        return "wrong"
    if all(reserves[name] == truth[name] for name in truth):
        return "exact"
    within = lambda name: reserves[name] == truth[name] or None not in (truth[name], reserves["least"][name]) and reserves["least"][name] <= truth[name] <= reserves["most"][name]  # noqa: E731
    return "in range" if all(map(within, truth)) else "wrong"


def trials(sjtop, cluster, site, seed, count):
    """Gives each request's verdict, with a line on it."""
    slurm_gives(cluster, Request(["--time=1"]))  # Slurm shows a limit on each user only once someone has met it
    env = remembering(cluster)
    conf = cluster.conf.read_text()
    for request in draw(seed, site, conf, count):
        check = sjtop("check", "-", "--json", "--source=cli", input=request.script, cluster=cluster, env={**env, **request.env}, timeout=120).json()
        truth = slurm_gives(cluster, request)
        said = verdict(check, truth)
        if said == "cannot tell" and "State=CLOUD" in conf and cluster.version < (23, 2):
            said = "hidden node"
        refusals = [finding["message"] for finding in check["findings"] if finding["severity"] == "critical"]
        yield said, f"{said}: {site}: {request}\n  Slurm: {truth}\n  sjtop: {refusals or check['reserves']}"
