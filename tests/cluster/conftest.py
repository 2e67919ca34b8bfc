"""Fixtures for tests of the real program on a real cluster. harness/ documents each class.

cluster      the file's shared Cluster. After each test its daemons are healed and the test's jobs are
             gone from the queue, but they stay in accounting: pick out your own jobs by id.
new_cluster  new_cluster(conf="Key=value\\n...", accounting=True) starts a private Cluster
two_clusters the private Clusters lab and two, on one slurmdbd, whose jobs get the same numbers
sjtop        sjtop("list") gives a Result, sjtop.json("list") the parsed object. It talks to the
             shared cluster if the test uses that fixture, else to the first from new_cluster.
screen       screen("123", size=(80, 24)) gives a Screen with sjtop on it
workdir      where sjtop and the test's jobs run; every user can write there
load         the path of the built tests/workload/load.c, a workload of known size
other_user   an unprivileged User, for user=; the test is skipped unless run by root
wait_until   wait_until(lambda: ..., "what for"); also importable from harness

A sanitizer report from any process that `sjtop` or `screen` started fails the test.
"""

import contextlib
import os
import pwd
import re
import shutil
import signal
import tempfile
import threading
from pathlib import Path

import pytest

import harness
from harness import CGROUPS, ROOT, Cluster, Screen, Sjtop, User
from harness.system import execute, public_directory


def pytest_configure():
    os.umask(0o022)
    # The daemons are in sessions of their own, so only the fixtures' teardown ends them.
    # A run started in the background ignores SIGINT, and so would every program under test.
    if threading.current_thread() is threading.main_thread():  # not always so in a worker of xdist
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("cgroups") and not CGROUPS:
            item.add_marker(pytest.mark.skip(reason="needs the cgroups of scripts/test-vm"))


def pytest_runtest_logreport(report):
    """A run in the virtual machine is long, and may be cut off before pytest's summary."""
    if CGROUPS and report.failed:
        print(f"\n{report.longreprtext}", flush=True)


@contextlib.contextmanager
def temporary_directory():
    path = public_directory("sjtop-test-")
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


@contextlib.contextmanager
def running_cluster(conf="", accounting=True, **options):
    with temporary_directory() as directory:
        started = Cluster.up(directory, conf, accounting, **options)
        try:
            yield started
        finally:
            started.down()


@pytest.fixture
def scratch():
    """The harness's own files for one test."""
    with temporary_directory() as path:
        yield path


@pytest.fixture
def workdir(scratch):
    path = scratch / "work"
    path.mkdir()
    path.chmod(0o1777)
    return path


@pytest.fixture(scope="module")
def module_cluster():
    """One for each file of tests, or each batch of parallel.py, so that few finished jobs crowd its screens."""
    if os.environ.get("SJTOP_TEST_CLUSTER"):
        yield Cluster(Path(os.environ["SJTOP_TEST_CLUSTER"]).resolve())
    else:
        with running_cluster() as started:
            yield started


@pytest.fixture
def cluster(module_cluster, workdir):
    earlier_jobs = module_cluster.queued_jobs()
    module_cluster.workdir = workdir
    yield module_cluster
    module_cluster.workdir = module_cluster.dir
    module_cluster.heal()
    module_cluster.cancel_all(keep=earlier_jobs)


@pytest.fixture
def new_cluster(sjtop, workdir):
    with contextlib.ExitStack() as stack:

        def start(conf="", accounting=True, **options):
            started = stack.enter_context(running_cluster(conf, accounting, **options))
            started.workdir = workdir
            sjtop.cluster = sjtop.cluster or started
            return started

        yield start


@pytest.fixture
def two_clusters(new_cluster):
    here = new_cluster()
    shared = re.findall(r"^(?:AuthInfo|FirstJobId|AccountingStorage(?!Enforce)).*\n", here.conf.read_text(), re.MULTILINE)
    return here, new_cluster("ClusterName=two\n" + "".join(shared), accounting=False)


@pytest.fixture
def sjtop(request, scratch, workdir):
    shared = request.getfixturevalue("cluster") if "cluster" in request.fixturenames else None
    program = Sjtop(scratch, workdir, shared)
    yield program
    program.close()
    reports = program.take_sanitizer_reports()
    if reports:
        pytest.fail(f"a sanitizer reported:\n{reports}", pytrace=False)


@pytest.fixture
def screen(sjtop, scratch):
    with contextlib.ExitStack() as stack:

        def start(*args, size=(80, 24), env=None, leak_check=True, **options):
            launch = sjtop.prepare(*args, env={"TERM": "tmux-256color", **(env or {})}, **options)
            if not leak_check:
                launch.env["ASAN_OPTIONS"] += ":detect_leaks=0"
            started = Screen(Path(tempfile.mkdtemp(dir=scratch)), launch, *size)
            stack.callback(lambda: sjtop.note_output(started.close()))
            return started

        yield start


@pytest.fixture(scope="session")
def load():
    with temporary_directory() as directory:
        source = ROOT / "tests" / "workload" / "load.c"
        execute(["cc", "-O1", "-pthread", "-o", directory / "load", source])
        yield directory / "load"


@pytest.fixture
def other_user(request):
    """It can submit to the shared cluster; for a private one, call its add_user()."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as a second user")
    entry = pwd.getpwnam("daemon")  # from 25.11, Slurm refuses the jobs of "nobody"
    user = User(entry.pw_name, entry.pw_uid, entry.pw_gid)
    if "cluster" in request.fixturenames:
        request.getfixturevalue("cluster").add_user(user)
    return user


@pytest.fixture
def wait_until():
    return harness.wait_until


@pytest.fixture(scope="session")
def spanish():
    """The variables, for env=, of a Spanish locale, which is built here so that the machine need not have it."""
    with temporary_directory() as directory:
        execute(["localedef", "-i", "es_ES", "-f", "UTF-8", directory / "es_ES.UTF-8"])
        yield {"LOCPATH": directory, "LC_ALL": "es_ES.UTF-8"}
