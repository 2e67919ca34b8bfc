"""`make soak`: half an hour of jobs coming and going while a user wanders through every view."""

import itertools
import os
import re
import statistics
import time
from pathlib import Path

from harness import descendants, is_alive, wait_until

MINUTES = float(os.environ.get("SJTOP_SOAK_MINUTES", "30"))
# Finished jobs leave the list after a minute, so that a leak cannot hide behind a list that is meant to grow.
CONFIG = "[refresh]\njobs = 2s\nusage = 5s\n[jobs]\nfinished = 1m\n[findings]\nmin_runtime = 3s"
TOUR = ["g", "Enter", *["Tab"] * 7, "Escape", "G", "Enter", "Tab", "Tab", "Escape", "F5", "2", "3", "1", ">", "F1", "Escape"]


def test_memory_and_descriptors_stay_flat(new_cluster, screen, figure):
    cluster = new_cluster("MinJobAge=10")
    s = screen(config=CONFIG, size=(120, 40))
    keys = itertools.cycle(TOUR)
    readings = []
    end = time.monotonic() + MINUTES * 60
    for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        options = [["-N2"], ["--array=1-3"], ["--begin=now+10"]][turn % 3]
        cluster.sbatch(f"echo turn {turn}; srun sleep 12; exit {turn % 2}", "-J", f"job-{turn}", *options)
        for _ in range(5):
            s.keys(next(keys))
            time.sleep(1)
        memory = int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{s.pid}/status").read_text())[1])
        zombies = sum(not is_alive(pid) for pid in descendants(s.pid))
        readings.append((memory, len(os.listdir(f"/proc/{s.pid}/fd")), zombies))

    fifth = len(readings) // 5
    early, late = readings[fifth : 2 * fifth], readings[-fifth:]
    figure("soak: jobs submitted", len(readings), "")
    for index, name, unit, slack in ((0, "heap and stack", "KB", 256), (1, "descriptors", "", 3), (2, "zombies", "", 0)):
        before, after = (statistics.median(reading[index] for reading in part) for part in (early, late))
        figure(f"soak: {name}, median of the second fifth", before, unit)
        figure(f"soak: {name}, median of the last fifth", after, unit, f"<= that + {slack}", after <= before + slack)
    children = descendants(s.pid)
    s.keys("q")
    assert s.terminal_faults() == []
    wait_until(lambda: not any(map(is_alive, children)), "its children to end")
