"""What a site may put between sjtop and Slurm: wrappers of its commands, and its own config."""

import os
import shutil
from pathlib import Path
from typing import Dict, Optional

from .cluster import Cluster
from .system import BUILD


def wrapped(cluster: Cluster, directory: Path, command: str, script: str) -> Dict[str, Optional[str]]:
    """An environment whose command runs those lines of bash first."""
    real = shutil.which(command, path=cluster.env["PATH"])
    wrapper = directory / command
    wrapper.write_text(f'#!/bin/bash\n{script}\nexec {real} "$@"\n')
    wrapper.chmod(0o755)
    return {"PATH": f"{directory}{os.pathsep}{cluster.env['PATH']}"}


def installed(prefix: Path, site: str = "") -> Path:
    """A copy of the programs, with those lines under [site]. Returns its sjtop, for program=."""
    for directory in "bin", "etc":
        (prefix / directory).mkdir(parents=True, exist_ok=True)
    for name in "sjtop", "sjtop-slurm", "sjtop-probe":
        shutil.copy(BUILD / name, prefix / "bin")
    (prefix / "etc/sjtop.conf").write_text(f"[site]\n{site}\n")
    return prefix / "bin/sjtop"
