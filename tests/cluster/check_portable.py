"""The portable tarball, on this machine and in a bare root of an old Debian.

It fetches a compiler and a Debian root, and needs root, so it runs only when named:
    scripts/test --no-unit-tests -n0 tests/cluster/check_portable.py
"""

import os
import shutil
from pathlib import Path

import pytest

from harness import ROOT
from test_install import assert_main_job_works, run
from test_jobstats import GIB, comment, node, save

CACHE = Path(os.environ.get("SJTOP_PORTABLE_CACHE") or Path.home() / ".cache/sjtop-portable")
OLDEST_DEBIAN = os.environ.get("SJTOP_OLDEST_DEBIAN", "bullseye")


def make_tarball(arch, directory):
    env = {**os.environ, "SJTOP_PORTABLE_CACHE": str(CACHE)}
    return run(ROOT / "scripts/portable", "--arch", arch, directory, env=env).splitlines()[-1]


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    return make_tarball("x86_64", tmp_path_factory.mktemp("portable"))


def unpack(tarball, place):
    shutil.rmtree(place, ignore_errors=True)
    place.mkdir()
    run("tar", "-xf", tarball, "-C", place, "--strip-components=1")
    return place


@pytest.fixture
def bare_root(tarball):
    root = CACHE / OLDEST_DEBIAN
    if not (root / "bootstrapped").exists():
        run(ROOT / "scripts/deps", "vm")
        mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[:1]
        run("unshare", "--mount", "debootstrap", "--variant=minbase", OLDEST_DEBIAN, root, *mirror)
        (root / "bootstrapped").touch()
    unpack(tarball, root / "opt/any name")
    return root


def test_live_bars_and_then_libslurm_is_added(tarball, scratch, cluster, sjtop, screen, load):
    tree = unpack(tarball, scratch / "unpacked")
    program = tree / "bin/sjtop"
    assert_main_job_works(cluster, screen, load, program)
    assert "sjtop-add-libslurm" in sjtop("doctor", program=program).stdout
    assert sjtop("list", "--source", "libslurm", program=program).status != 0
    run(tree / "bin/sjtop-add-libslurm")
    assert sjtop("list", "--source", "libslurm", program=program).status == 0


def test_the_arm_tarball_under_qemu(scratch, cluster, sjtop, screen, workdir):
    run(ROOT / "scripts/deps", "arm")
    tree = unpack(make_tarball("aarch64", scratch), scratch / "unpacked")
    arm = "-L", next(CACHE.glob("aarch64/compiler/*/sysroot"))
    save(workdir, comment(n1=node(12960, 4 * GIB)))
    saved = sjtop.json(*arm, tree / "bin/sjtop", "report", "--from", "saved.txt", program="qemu-aarch64")
    assert (saved["jobs"][0]["cpu_pct"], saved["jobs"][0]["mem_pct"]) == (90, 50)
    job = cluster.sbatch("#!/bin/sh\nno-such-solver\n")
    cluster.wait_accounted(job)
    screen(*arm, tree / "bin/sjtop", program="qemu-aarch64").wait_for(f"{job} .*no-such-solver")
    env = {"SLURM_JOB_ID": "1", "SLURMD_NODENAME": "n1"}
    probe = sjtop.popen(*arm, tree / "libexec/sjtop/sjtop-probe", program="qemu-aarch64", env=env)
    assert any(line.startswith("@sjtop n1 S ") for line in probe.stdout)


def inside(root):
    """Arguments for unshare. The root gets a /proc of its own, which goes with it."""
    return "--pid", "--fork", "--kill-child", f"--mount-proc={root}/proc", "chroot", root


def test_it_runs_with_nothing_but_glibc_2_17(tarball, scratch, sjtop):
    root = unpack(tarball, scratch / "root")
    libraries = next(CACHE.glob("x86_64/compiler/*/sysroot/lib64/ld-2.17.so")).parent
    for directory in ("proc", "lib64"):
        (root / directory).mkdir()
    for name in ("ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1"):
        shutil.copy(libraries / name, root / "lib64")
    (root / "saved.txt").write_text("JobID|State|Elapsed|AllocCPUS|TotalCPU\n7|COMPLETED|01:00:00|4|01:00:00\n")
    report = sjtop(*inside(root), "/bin/sjtop", "report", "--from", "/saved.txt", "--json", program="unshare")
    assert report.json()["jobs"][0]["cpu_pct"] == 25
    job = {"SLURM_JOB_ID": "1", "SLURMD_NODENAME": "n1"}
    probe = sjtop.popen(*inside(root), "/libexec/sjtop/sjtop-probe", program="unshare", env=job)
    assert any(line.startswith("@sjtop n1 S ") for line in probe.stdout)


@pytest.mark.parametrize("terminal", ["xterm-256color", "rxvt-unicode"], ids=["built in", "from the root's terminfo"])
def test_the_screen_opens_in_a_bare_root(bare_root, cluster, sjtop, screen, terminal):
    assert not list(bare_root.glob("**/libncursesw*")) and not (bare_root / "usr/bin/cc").exists()
    job = cluster.sbatch("#!/bin/sh\nno-such-solver\n")
    cluster.wait_accounted(job)
    (bare_root / "tmp/job.sjtop").unlink(missing_ok=True)
    assert sjtop("report", job, "--save", bare_root / "tmp/job.sjtop").status == 0
    s = screen(*inside(bare_root), "env", f"TERM={terminal}", "/opt/any name/bin/sjtop", "--from", "/tmp/job.sjtop", program="unshare")
    s.wait_for("no-such-solver")
