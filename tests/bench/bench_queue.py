"""How long `sjtop nodes` and `sjtop check` take on a large cluster."""

import statistics
import time

from harness import ROOT

# Cloud nodes have no address until they are started, so the controller contacts none of them.
LARGE = (
    "PrivateData=cloud\nSuspendTime=600\nSuspendExcNodes=n[1-2]\nSuspendProgram=/bin/true\n"
    "ResumeProgram=/bin/true\nNodeName=c[00001-10000] State=CLOUD CPUs=64 RealMemory=256000\n"
    "PartitionName=big Nodes=c[00001-10000]"
)


def test_ten_thousand_nodes(new_cluster, sjtop, workdir, figure):
    """The median of five whole runs, on a controller with 10,000 powered-down nodes."""
    new_cluster(LARGE, accounting=False)
    (workdir / "solver").touch(0o755)
    script = ROOT / "tests/data/scripts/mpi.sbatch"
    for name, words in [
        ("sjtop nodes, 10,000 nodes, libslurm", ["nodes"]),
        ("sjtop nodes, 10,000 nodes, commands", ["nodes", "--source", "cli"]),
        ("sjtop check, 10,000 nodes", ["check", script]),
    ]:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            assert sjtop(*words).status == 0
            times.append((time.perf_counter() - start) * 1000)
        figure(name, statistics.median(times), "ms")
