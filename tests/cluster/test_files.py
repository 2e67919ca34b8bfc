"""No file is lost to sjtop, and what it keeps unasked stays small."""

import os
import stat

import pytest
from harness import ROOT, wait_until
from storytelling import QUICK, files_of, submit, wait_slices

RECORDING = (ROOT / "tests/data/recordings/version-1.sjr").read_bytes()


@pytest.fixture
def running(cluster):
    job = cluster.sbatch("sleep 600")
    wait_until(lambda: cluster.squeue(job, "State") == "RUNNING", "its start")
    return job


def state_of(directory):
    return {path.name: os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("command", ["report", "live"])
def test_saving_replaces_only_a_file_of_its_own_kind(sjtop, workdir, running, command):
    here = workdir / "here"
    here.mkdir()
    (here / "empty").touch(0o644)  # as from mktemp
    for name in ("own", "own", "empty"):
        assert sjtop(command, running, "--save", here / name).status == 0
        assert stat.S_IMODE((here / name).stat().st_mode) == 0o600 and (here / name).read_text().startswith("sjtop")
    (here / "thesis.tex").write_text("years of work\n")
    (here / "recording").write_bytes(RECORDING)
    (here / "locked").write_bytes((here / "own").read_bytes())
    (here / "locked").chmod(0o400)
    (here / "link").symlink_to("thesis.tex")
    (here / "link-to-own").symlink_to("own")
    (here / "dangling").symlink_to("nothing")
    (here / "folder").mkdir()
    before = state_of(here)
    for name, words in [("thesis.tex", "another kind"), ("recording", "another kind"), ("locked", "read-only"), ("link", "a link"),
                        ("link-to-own", "a link"), ("dangling", "a link"), ("folder", "directory")]:  # fmt: skip
        result = sjtop(command, running, "--save", here / name)
        assert result.status == 1 and words in " ".join(result.stderr.split()), name
    assert state_of(here) == before
    assert "\n@sjtop " in sjtop(command, running, "--save", "/dev/stdout").stdout


def test_the_key_that_saves_replaces_no_other_file(screen, workdir, running):
    (workdir / f"job-{running}.sjtop").write_text("notes\n")
    s = screen(running)
    s.wait_for(r"\[Live\]")
    s.keys("F")
    s.wait_for(f"job-{running}.sjtop")
    s.keys("Enter")
    s.wait_for(r"another\s+kind\s+of\s+file")
    assert (workdir / f"job-{running}.sjtop").read_text() == "notes\n"


@pytest.mark.parametrize("count, size", [(2100, len(RECORDING)), (12, 10_000_000)])
def test_only_unasked_recordings_are_dropped_and_the_oldest_first(cluster, sjtop, count, size):
    job = submit(sjtop, "sjtop record; sleep 600", config=QUICK)
    wait_slices(sjtop, job, 1)
    (asked,) = files_of(sjtop, job)
    store = asked.parent.parent

    def plant(directory, name, age, size):
        path = store / directory / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(RECORDING)
        os.truncate(path, size)
        os.utime(path, (1e9 - age, 1e9 - age))
        return path

    kept = [plant("900000", name, 10**6, 200_000_000) for name in (asked.name, "5-login1-77-0.sjr", "5-a_watched-77-0.sjr")]
    old = [plant(str(10**6 + age), "5-login1-77-0.watched.sjr", age, size) for age in range(count)]
    other = submit(sjtop, "sleep 600")
    wait_until(lambda: sjtop("live", other, "--for", "2s").status == 0 and files_of(sjtop, other), "a recording of the look")
    watched = list(store.glob("*/*.watched.sjr"))
    assert len(watched) < 2000 and sum(path.stat().st_size for path in watched) < 100_000_000
    left = [path for path in old if path.exists()]
    assert left == old[: len(left)] and len(left) >= min(1990, 90_000_000 // size) and not old[-1].parent.exists()
    assert all(path.exists() for path in [asked, *kept]) and set(files_of(sjtop, other)) <= set(watched)
