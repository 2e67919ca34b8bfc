"""Random keys and terminal sizes while jobs of every kind come and go. It is meant for a build with the sanitizers,
whose reports fail it. Each seed gives the same keys, but the jobs keep their own time."""

import itertools
import os
import random
import time

import pytest
from harness import is_alive

MINUTES = float(os.environ.get("SJTOP_KEYS_MINUTES", "5"))
FIRST_SEED = int(os.environ.get("SJTOP_KEYS_SEED", "1"))
CONFIG = "[refresh]\njobs = 1s\nusage = 2s\nlive = 0.5s\n[jobs]\nfinished = 10s\n[findings]\nmin_runtime = 2s"
# All but those that quit or start a shell.
KEYS = (
    "Enter Escape Tab Down " * 8 + "Up BTab Left Right Home End PageUp PageDown Space BSpace C-l F1 F2 F3 F4 F5 F6 F9"
    " 1 2 3 4 5 + - / < > ? : ! = [ ] A C D E F G H I L N P Q R S T U W a b c d e f g i l m n o v p r t u w x y y y z"
).split()
SIZES = [(80, 24), (80, 12), (120, 40), (200, 50), (41, 9), (30, 6)]
JOBS = [
    ("echo 1/9; srun sleep 9", "-N2"),
    ("sleep 3; cat missing-$SLURM_ARRAY_TASK_ID", "--array=1-4%2"),
    ("sleep 4", "--begin=now+10"),
    ("sleep 5; exit 2", "--job-name=snakejob.align.7.sh"),
    ("for i in $(seq 20); do echo $i/20; sleep 1; done", "--time=1"),
    ("sleep 2", "--job-name=snakejob.align.8.sh"),
]


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + 4))
def test_no_keys_crash_it(new_cluster, screen, workdir, seed):
    cluster = new_cluster("MinJobAge=2")
    chance = random.Random(seed)
    s = screen(config=CONFIG, env={"EDITOR": "true"})
    end = time.monotonic() + MINUTES * 60
    for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        script, option = JOBS[turn % len(JOBS)]
        (workdir / f"job{turn % len(JOBS)}.sh").write_text(f"#!/bin/sh\n{script}\n")
        cluster.run(["sbatch", option, f"job{turn % len(JOBS)}.sh"])
        s.resize(*chance.choices(SIZES, [6, 3, 6, 4, 1, 1])[0])
        keys = chance.choices(KEYS, k=30)
        for key in keys:
            s.keys(key)
            time.sleep(chance.choice([0.01, 0.03, 0.1, 0.4]))
        assert is_alive(s.pid), f"after {keys}:\n{s}"
        s.keys("Escape")
