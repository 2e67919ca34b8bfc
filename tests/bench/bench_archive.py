"""What a full archive costs the first row."""

import shutil
import statistics

from terminal import Terminal


def test_first_row_with_a_full_archive(cluster, sjtop, scratch, figure):
    for number in range(2):
        cluster.wait_state(cluster.sbatch("sleep 3000", "-N2", "-J", f"job-{number}"), "RUNNING")
    assert sjtop("list").status == 0
    archive = sjtop.home() / ".local/state/sjtop/archive"
    (lines,) = archive.glob("1/jobs-*")
    for number in range(1890):
        name = f"jobs-{number * 512}-other" if number % 2 == 0 else f"script-{number}"
        (archive / "1" / name).write_bytes((lines.read_bytes() * 100)[:20_000])
    aside = scratch / "full"
    times = {"full": [], "none": []}
    for _ in range(41):
        for kind, measured in times.items():
            if kind == "none":
                archive.rename(aside)
            terminal = Terminal(sjtop)
            measured.append(terminal.wait_for(rb"job-\d") - terminal.started)
            terminal.close()
        shutil.rmtree(archive, ignore_errors=True)
        aside.rename(archive)
    full, none = (statistics.median(times[kind]) * 1000 for kind in times)
    figure("first row, with no archive", none, "ms")
    figure("first row, with a full archive", full, "ms", "no later", full <= none)
