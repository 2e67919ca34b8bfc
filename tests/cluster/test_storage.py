"""Quotas: a site's own command anywhere, and real ones in the virtual machine."""

import contextlib
import os
import subprocess

import pytest

from harness import wait_until
from harness.system import execute

MIB = 1 << 20
SCRIPT = "#!/bin/sh\n#SBATCH -t 5\ntrue\n"


def storage_full(answer):
    return [(each["severity"], each["message"]) for each in answer["findings"] if each["code"] == "storage-full"]


def rows_of(answer, path):
    keys = "scope", "state", "bytes_used", "bytes_limit", "files_used", "files_limit"
    return [tuple(row[key] for key in keys) for row in answer["storage"] if row["path"] == str(path)]


def site_command(workdir, cases, settings=""):
    """The options that make a command of these cases of sh, over the directory, the site's."""
    (workdir / "quota").write_text(f'#!/bin/sh\ncase "$1" in\n{cases}\nesac\n')
    (workdir / "quota").chmod(0o755)
    (workdir / "site.conf").write_text(f"[storage]\ncommand = {workdir}/quota\n{settings}\n")
    return "--config", workdir / "site.conf"


def test_a_full_directory_is_told_wherever_its_jobs_are(cluster, sjtop, screen, workdir):
    full = workdir / "full"
    full.mkdir()
    config = site_command(workdir, "*/full) echo group 3G 10G 500 500;;\n*) echo user 1G 10G - -;;")
    failed = cluster.sbatch(f"echo \"OSError: [Errno 122] Disk quota exceeded: '{full}/out.h5'\"; exit 1")
    running = cluster.sbatch("sleep 600", "--chdir", full)
    waiting = cluster.sbatch("true", "--hold", "--chdir", "/", "-o", full / "%j.out")
    elsewhere = cluster.sbatch("true", "--hold")
    cluster.wait_state(running, "RUNNING")
    cluster.wait_accounted(failed)
    limit = f"Your group's quota in {full} is used up: 500 of 500 files."
    told = [("critical", f"{limit} Delete files there, or write elsewhere.")]
    assert [storage_full(sjtop.json(*config, "why", job)) for job in (running, waiting, elsewhere)] == [told, told, []]
    assert limit in sjtop.json(*config, "why", failed)["cause"]["message"]
    listed = {job["id"]: storage_full(job) for job in sjtop.json(*config, "list")["jobs"]}
    assert [listed[job] for job in (running, waiting, elsewhere)] == [told, told, []]
    (workdir / "job.sh").write_text(SCRIPT.replace("true", "#SBATCH -e full/%j.err\ntrue"))
    assert storage_full(sjtop.json(*config, "check", "job.sh", status=3)) == told
    for command in "usage", "doctor":
        answer = sjtop.json(*config, command)
        assert rows_of(answer, full) == [("group", "full", 3 << 30, 10 << 30, 500, 500)]
        assert rows_of(answer, sjtop.home()) == [("user", "ok", 1 << 30, 10 << 30, None, None)]
    dashboard = screen(*config)
    dashboard.wait_for(rf"{waiting} .*file quota is full")
    dashboard.wait_for(rf"{running} .*file quota is full")


def test_a_directory_that_hangs_costs_only_its_own_quota(cluster, sjtop, workdir):
    for name in "hung", "after":
        (workdir / name).mkdir()
    settings = f"directories = {workdir}/hung {workdir}/missing {workdir}/after\ntimeout = 2s"
    config = site_command(workdir, "*/hung) sleep 600;;\n*/after) echo project 1K 2K 3 4;;", settings)
    answer = sjtop.json(*config, "usage")
    assert rows_of(answer, workdir / "hung") == [(None,) * 6]
    assert rows_of(answer, workdir / "missing") == []
    assert rows_of(answer, workdir / "after") == [("project", "ok", 1024, 2048, 3, 4)]


@contextlib.contextmanager
def mounted(path, *how):
    path.mkdir()
    execute(["mount", *how, path])
    try:
        yield path
    finally:
        execute(["umount", "--lazy", path])


@contextlib.contextmanager
def filesystem(kind, scratch):
    execute(["modprobe", "-a", "loop", "quota_v2", kind])
    image = scratch / "image"
    execute(["truncate", "-s", "320M", image])
    execute([f"mkfs.{kind}", "-q", *(["-I", "256", "-O", "quota,project"] if kind == "ext4" else []), image])
    with mounted(scratch / kind, "-o", "loop,usrquota,grpquota,prjquota", image) as path:
        path.chmod(0o1777)
        yield path


def fill(path, user):
    with pytest.raises(Exception, match="quota exceeded|No space left"):
        execute(["dd", "if=/dev/zero", f"of={path}/big", "bs=4k", "count=5000", "conv=fsync"], user=user)


@pytest.mark.cgroups
@pytest.mark.parametrize("kind", ["ext4", "xfs"])
def test_real_quotas(cluster, sjtop, other_user, scratch, workdir, kind):
    with filesystem(kind, scratch) as root:
        project = root / "project"
        project.mkdir()
        project.chmod(0o1777)
        execute(["xfs_io", "-c", "chproj 7", "-c", "chattr +P", project])  # chattr cannot on an older XFS
        execute(["setquota", "-P", "7", "0", "2048", "0", "50", root])
        execute(["setquota", "-u", other_user.name, "0", "8192", "0", "100", root])
        execute(["setquota", "-g", other_user.gid, "4096", "20480", "0", "0", root])
        (workdir / "site.conf").write_text(f"[storage]\ndirectories = {root} {project}\ntimeout = 60s\n")
        (workdir / "job.sh").write_text(SCRIPT.replace("true", f"#SBATCH -D {project}\ntrue"))
        config = "--config", workdir / "site.conf"
        assert storage_full(sjtop.json(*config, "check", "job.sh", user=other_user)) == []
        fill(project, other_user)
        [(severity, message)] = storage_full(sjtop.json(*config, "check", "job.sh", user=other_user, status=3))
        assert severity == "critical" and message.startswith(f"The project's quota in {project} is used up")

        job = cluster.sbatch(f"dd if=/dev/zero of={root}/big bs=4k count=5000", user=other_user)
        cluster.wait_accounted(job)
        cause = sjtop.json(*config, "why", job, user=other_user)["cause"]
        assert cause["code"] == "disk-full" and f"Your quota in {root} is used up" in cause["message"]
        answer = sjtop.json(*config, "usage", user=other_user)
        user, group = rows_of(answer, root)
        assert user == ("user", "full", pytest.approx(8 * MIB, rel=0.01), 8 * MIB, 2, 100)
        assert group == ("group", "grace", user[2], 4 * MIB, 2, None)
        assert rows_of(answer, project) == [("project", "full", pytest.approx(2 * MIB, rel=0.01), 2 * MIB, 2, 50)]


@pytest.mark.cgroups
def test_a_real_quota_over_nfs(cluster, sjtop, other_user, scratch, workdir):
    with contextlib.ExitStack() as stack:
        root = stack.enter_context(filesystem("ext4", scratch))
        execute(["setquota", "-u", other_user.name, "0", "1024", "0", "100", root])
        fill(root, other_user)
        execute(["modprobe", "-a", "nfsd", "nfsv3"])
        execute(["mount", "-t", "nfsd", "nfsd", "/proc/fs/nfsd"])
        os.makedirs("/run/rpcbind", exist_ok=True)
        for daemon, service in ("rpcbind -f", "portmapper"), ("rpc.mountd -F", "mountd"), ("rpc.rquotad -F", "rquotad"):
            process = stack.enter_context(subprocess.Popen(daemon.split()))
            stack.callback(process.kill)
            wait_until(lambda: service in subprocess.getoutput("rpcinfo -p 127.0.0.1"), service)
        execute(["exportfs", "-o", "rw,fsid=1,no_subtree_check", f"127.0.0.1:{root}"])
        execute(["rpc.nfsd", "--no-nfs-version", "4", "1"])
        stack.callback(execute, ["rpc.nfsd", "0"])
        remote = stack.enter_context(mounted(scratch / "nfs", "-o", "vers=3,nolock", f"127.0.0.1:{root}"))
        (workdir / "site.conf").write_text(f"[storage]\ndirectories = {remote}\ntimeout = 60s\n")
        answer = sjtop.json("--config", workdir / "site.conf", "usage", user=other_user)
        assert rows_of(answer, remote) == [("user", "full", pytest.approx(MIB, rel=0.01), MIB, 1, 100)]
