"""The pytest plugin with which scripts/test spreads the tests over the workers of pytest-xdist.

The tests are dealt out in batches, and each batch gets a new shared cluster. So what a test finds there
never depends on which worker was free.
"""

import collections
import fcntl
import os
import signal
import tempfile

import pytest
from _pytest.runner import runtestprotocol

BATCH_SIZE = 8


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Most of a test is waiting, so there are more workers than cores. Each costs a second to start."""
    paths = config.option.file_or_dir
    if config.option.capture == "no" or any("tests/bench" in path or "::" in path for path in paths):
        return 0
    if config.option.keyword or any(path.endswith(".py") for path in paths):
        return 4
    return min(6 * len(os.sched_getaffinity(0)), 24)


def pytest_configure(config):
    if hasattr(config, "workerinput") or not config.getoption("numprocesses", 0):
        return
    # A run started in the background ignores SIGINT, and so would its workers and every program under test.
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    cache = tempfile.TemporaryDirectory(prefix="sjtop-database-")
    config.add_cleanup(cache.cleanup)
    os.environ["SJTOP_CLUSTER_CACHE"] = cache.name


def is_marked(item, name):
    return item.get_closest_marker(name) is not None


def batch_of(item):
    mark = item.get_closest_marker("xdist_group")
    return mark and mark.args[0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not hasattr(config, "workerinput"):
        return
    sharing = collections.Counter()
    for number, item in enumerate(items):
        file = item.module.__name__
        if batch_of(item):
            continue
        if is_marked(item, "alone"):
            batch = "alone"
        elif is_marked(item, "slow") or "module_cluster" not in item.fixturenames:
            batch = str(number)
        else:
            batch = f"{file}-{sharing[file] // BATCH_SIZE}"
            sharing[file] += 1
        item.add_marker(pytest.mark.xdist_group(batch))

    # The longest start first, and those that need the machine to themselves wait for the rest.
    def turn(item):
        slow = item.get_closest_marker("slow")
        seconds = (slow.args[0] if slow.args else 30) if slow else 0
        return is_marked(item, "alone"), -seconds, "module_cluster" not in item.fixturenames

    items.sort(key=turn)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    if nextitem and batch_of(nextitem) != batch_of(item):
        nextitem = None  # tears every fixture down
    with open(item.config.rootpath / "pytest.ini") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if is_marked(item, "alone") else fcntl.LOCK_SH)
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        runtestprotocol(item, nextitem=nextitem)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True
