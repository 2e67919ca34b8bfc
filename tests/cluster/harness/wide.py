"""A job of 1,000 nodes by 128 cores, for the real dashboard: squeue's answer about a real two-node job is
enlarged, and srun is replaced by this file, which writes what a thousand probes would.

cn0701 is idle, and cn0901 falls silent after its first sample. Orders are copied to the file `orders`.
"""

import functools
import os
import re
import select
import shutil
import sys
import time
from pathlib import Path
from typing import Any, Dict

NODES, CORES = 1000, 128


def install(cluster: Any, directory: Path) -> Dict[str, str]:
    """The environment for `sjtop --source cli`."""
    enlarge = rf"s/n\[1-2\]/cn[0001-{NODES}]/; s/cpu=2,/cpu={NODES * CORES},/; s/node=2/node={NODES}/"
    enlarge += "; s/mem=1000M/mem=250T/"
    scripts = {
        "squeue": f'{shutil.which("squeue", path=cluster.env["PATH"])} "$@" | sed \'{enlarge}\'',
        "srun": f'[ "$1" != --version ] || exec echo slurm 24.11.0\nexec {sys.executable} {__file__} {directory}',
    }
    for name, script in scripts.items():
        (directory / name).write_text(f"#!/bin/sh\n{script}\n")
        (directory / name).chmod(0o755)
    return {"PATH": f"{directory}{os.pathsep}{cluster.env['PATH']}"}


def line(node: str, words: str) -> bytes:
    text = f"@sjtop {node} {words}".encode()
    check = 2166136261
    for byte in text:
        check = (check ^ byte) * 16777619 & 0xFFFFFFFF
    return b"%s %08x\n" % (text, check)


@functools.lru_cache(maxsize=None)
def sample(number: int, with_processes: bool) -> bytes:
    pct = 0 if number == 701 else 97
    cores = [f"{core:04x}{core:04x}{pct:02x}0000" for core in range(CORES)]
    parts = [
        f"S at=1 span=400 cpus={CORES} pinned=1 busy={CORES * pct * 10} procs={CORES} threads={CORES} "
        f"run={CORES * pct // 97} blocked=0 mem={100 << 30} cache={1 << 30} limit={256 << 30} ir=0 iw=0",
        *("C " + "".join(cores[first : first + 48]) for first in range(0, CORES, 48)),
        *(f"P pid={1000 + n} core={n} rank={n} cpu={pct}000 state=R cmd=solver" for n in range(CORES * with_processes)),
    ]
    return b"".join(line(f"cn{number:04}", words) for words in ["V 1", *parts, f"E {len(parts)}"])


def main() -> None:
    interval, due, rounds, in_view = 0.0, 0.0, 0, 0
    while True:
        if select.select([0], [], [], max(due - time.time(), 0) if interval else None)[0]:
            orders = os.read(0, 4096).decode()
            if not orders:
                return
            with open(Path(sys.argv[1]) / "orders", "a") as log:
                log.write(orders)
            interval = int(re.findall(r"interval=(\d+)", orders)[-1]) / 1000
            named = re.search(r"processes=cn(\d+)", orders.splitlines()[-1])
            in_view = int(named[1]) if named else 0
            os.write(1, sample(in_view, True) if in_view else b"")
            continue
        for number in range(1, NODES + 1):
            if number != 901 or not rounds:
                sys.stdout.buffer.write(sample(number, number == in_view))
        sys.stdout.buffer.flush()
        due, rounds = time.time() + interval, rounds + 1


if __name__ == "__main__":
    main()
