"""From the tarball to a working installation, as a user and as a centre would do it."""

import fcntl
import os
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT

pytestmark = pytest.mark.slow(120)

MISSING_TOOLS = "autoreconf autoconf autoheader aclocal aclocal-1.16 automake automake-1.16 msgfmt xgettext pkg-config".split()


def run(*argv, **options):
    result = subprocess.run([str(word) for word in argv], text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert result.returncode == 0, result.stdout[-4000:]
    return result.stdout


@pytest.fixture
def tarball(scratch):
    with open(BUILD / "config.status") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # `make dist` has one place to work in
        run("make", "-s", "-C", BUILD, "dist")
        return shutil.copy(max(BUILD.glob("sjtop-*.tar.gz"), key=os.path.getmtime), scratch)


def install(tarball, place, *options, env):
    """Builds out of tree, installs, and removes all else. Returns configure's output."""
    (place / "source/build").mkdir(parents=True)
    run("tar", "-xf", tarball, "-C", place / "source", "--strip-components=1")
    build = {"cwd": place / "source/build", "env": env}
    summary = run("../configure", f"--prefix={place}/prefix", "CFLAGS=-O0 -pipe", "--disable-dependency-tracking", *options, **build)
    run("nice", "make", "-s", f"-j{os.cpu_count()}", "install", **build)
    shutil.rmtree(place / "source")
    return summary


def package_and_install(tarball, place):
    """One build serves both. Returns its output and the RPM. --nodeps, since this machine's packages are not RPMs."""
    folders = {"_topdir": "rpm", "_prefix": "prefix", "_datadir": "prefix/share", "_sysconfdir": "prefix/etc"}
    macros = {"optflags": "-O0 -pipe", **{name: place / folder for name, folder in folders.items()}}
    output = run("nice", "rpmbuild", "-tb", "--nodeps", "--noclean", *(f"--define={name} {value}" for name, value in macros.items()), tarball)
    (status,) = (place / "rpm/BUILD").rglob("config.status")
    run("make", "-s", "-C", status.parent, "install")
    shutil.rmtree(place / "rpm/BUILD")
    (package,) = (place / "rpm/RPMS").glob("*/sjtop-[0-9]*.rpm")
    return output, package


def assert_main_job_works(cluster, screen, load, program):
    job = cluster.sbatch(f"{load} --busy 1 --seconds 600", "-J", "installed", "-c2")
    cluster.wait_state(job, "RUNNING")
    s = screen(job, program=program)
    s.wait_for(r"\d\[[|▇]+ *\d+%\]")
    s.keys("q")
    cluster.run(["scancel", job])
    return s


def test_a_bare_login_node_builds_the_tarball_and_the_tree_can_move(tarball, scratch, cluster, sjtop, screen, load):
    (scratch / "bin").mkdir()
    for directory in ("/usr/bin", "/bin"):
        for tool in os.scandir(directory):
            if tool.name not in MISSING_TOOLS and not os.path.lexists(scratch / "bin" / tool.name):
                os.symlink(tool.path, scratch / "bin" / tool.name)
    summary = install(tarball, scratch, "--without-slurm", env={"PATH": str(scratch / "bin")})
    assert "libslurm:      no" in summary and "translations:  no" in summary
    moved = (scratch / "prefix").rename(scratch / "moved")
    assert_main_job_works(cluster, screen, load, moved / "bin/sjtop")
    assert "built without libslurm" in sjtop("doctor", program=moved / "bin/sjtop").stdout.replace("\n" + " " * 17, " ")


def test_a_centre_packages_and_installs_it_with_locks_that_users_cannot_lift(tarball, spanish, scratch, cluster, sjtop, screen, load):
    summary, package = package_and_install(tarball, scratch)
    assert "libslurm:      %d.%02d" % tuple(cluster.version) in summary
    program = scratch / "prefix/bin/sjtop"
    files = run("rpm", "-qlp", package).split()
    assert {str(program), f"{scratch}/prefix/etc/sjtop.conf"} <= set(files)
    assert {"sjtop-slurm", "sjtop-probe", "sjtop.mo"} <= {os.path.basename(name) for name in files}
    assert "libslurm" not in run("rpm", "-qp", "--requires", package)
    assert f"prepend-path PATH {{{program.parent}}}" in (scratch / "prefix/share/sjtop/modulefile").read_text()
    assert "BIND_NOW" in run("readelf", "-d", program) and "PIE" in run("readelf", "-d", program)
    assert_main_job_works(cluster, screen, load, program)
    assert sjtop("list", "--source", "libslurm", program=program).status == 0
    assert "Uso:" in sjtop("--help", program=program, env=spanish).stdout

    (scratch / "prefix/etc").mkdir(exist_ok=True)
    (scratch / "prefix/etc/sjtop.conf").write_text("[site]\nprobe = no\nall_users = no\nmin_refresh = 10m\n")
    job = cluster.sbatch("sleep 600", "-J", "locked")
    cluster.wait_state(job, "RUNNING")
    assert sjtop.json("live", job, program=program)["source"] == "sstat"
    assert "sjtop-probe" not in {row["JobName"] for row in cluster.sacct(job, "JobName")}
    assert "switched off --all" in sjtop("list", "--all", program=program).stderr
    assert "only the site's own file" in sjtop("list", program=program, config="[site]\nall_users = yes").stderr
    s = screen(program=program, config="[refresh]\njobs = 1s")
    s.wait_for("locked")
    s.type("u*\r")
    s.wait_for("switched off the list of all users")
    s.wait_for(r"\[Jobs\].* [4-9]s ago")


def test_configure_takes_a_prefix_only_if_it_has_slurm(scratch):
    result = subprocess.run([ROOT / "configure", f"--with-slurm={scratch}"], cwd=scratch, text=True, capture_output=True)
    assert result.returncode != 0 and "--without-slurm" in result.stderr
    assert "under /usr" in run(ROOT / "configure", "--with-slurm=/usr", cwd=scratch)
