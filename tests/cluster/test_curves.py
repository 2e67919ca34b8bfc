"""The metrics in a log: their plots, `diverged`, and the best task of a sweep."""

import json

import pytest

from test_screens import JOBS, NO_SLURM

QUICK = "[refresh]\njobs = 1s\nusage = 2s\n"
SWEEP = """#!/bin/bash
RATES=(0.1 0.01 9 0.001)
id=$SLURM_ARRAY_TASK_ID
echo "training with" ${RATES[$id]}
for epoch in $(seq 200); do
    loss=0.$((900 - epoch - 100 * (id == 1)))
    ((id == 2 && epoch > 2)) && loss=nan
    echo "epoch $epoch/200 val_loss=$loss acc=0.$((100 + epoch + 100 * (id == 3)))"
    ((epoch < 5)) || sleep 1
done
"""


@pytest.mark.slow(20)
def test_one_key_shows_the_best_task_the_diverged_one_and_the_end(cluster, sjtop, screen):
    array = cluster.sbatch(SWEEP, "--array=0-3", "-Jsweep", "-t10")
    s = screen(config=QUICK)
    s.wait_for(r"Task 2 diverged(.|\n)*it ends about", timeout=90)
    s.keys("Enter")
    s.wait_for(r"Best so far: task 1, val_loss 0\.7\d* \(RATES=0\.01\)\s+Task 2 diverged\.\s+The rest end about")
    s.keys("m")
    s.wait_for(r"Best so far: task 3, acc 0\.2")
    s.keys("I", "Enter")
    s.wait_for(r"\[val_loss\] acc\s+last nan, least 0\.898, most 0\.899(.|\n)*×(.|\n)*epoch")
    s.keys("m", "L", "A")
    s.wait_for(r"\[acc\](.|\n)*log scale(.|\n)*time, estimated")

    (report,) = sjtop.json("report", f"{array}_2")["jobs"]
    finding = report["findings"][0]
    assert (finding["code"], finding["severity"]) == ("diverged", "critical") and "since epoch 3." in finding["message"]
    assert [(item["name"], item["last"], item["max"]) for item in report["metrics"]][0] == ("val_loss", None, 0.899)
    watch = sjtop.popen("watch", f"{array}_2", "--json", config=QUICK)
    assert any("diverged" in line for line in watch.stdout)
    assert "<b>val_loss</b>" in sjtop("report", f"{array}_2", "--html").stdout


def test_a_sweep_plots_a_task_that_diverged_only_while_it_is_selected(screen):
    s = screen("--from", JOBS / "sweep.sjtop", env=NO_SLURM, size=(100, 40))
    s.wait_for("F10 Quit")
    s.keys("Enter")
    s.wait_for(r"\* 5_2  o 5_3  \+ 5_1 *$")
    s.keys("End")
    s.wait_for(r"×(.|\n)*\* 5_2  o 5_3  \+ 5_1  # 5_4 *$")


def test_a_named_log_gives_its_progress_and_metrics(sjtop, tmp_path):
    log = tmp_path / "train.log"
    log.write_text("max_steps: 10\nstep 1 loss=2e-5\nstep 2 loss=nan\nstep 3 loss=nan\nstep 4 loss=nan\n")
    answer = json.loads(sjtop("why", "--log", str(log), "--json").stdout)
    assert answer["progress"]["pct"] == 40 and [item["code"] for item in answer["findings"]] == ["diverged"]
    assert answer["metrics"] == [{"name": "loss", "last": None, "min": 2e-5, "max": 2e-5, "count": 4, "sampled": False}]
