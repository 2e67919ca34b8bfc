"""The differential test in full, and the agreement test and the advised job on every site profile.

SJTOP_SEED and SJTOP_REQUESTS choose other requests, and SJTOP_SITES other profiles: "threads,exclusive cloud".
"""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from differential import trials
from harness import SITES, site_needs_accounting
from site_agreement import agree_on, follow_advice_on

PROFILES = os.environ.get("SJTOP_SITES", "").split() or SITES
SEED = os.environ.get("SJTOP_SEED", "1")
REQUESTS = int(os.environ.get("SJTOP_REQUESTS", "2000"))


def test_slurm_gives_what_was_foretold(sjtop, new_cluster, figure):
    def judge(site):
        """A job mostly waits for the scheduler, so the sites run side by side."""
        count = len(range(PROFILES.index(site), REQUESTS, len(PROFILES)))
        cluster = new_cluster(site=site, accounting=site_needs_accounting(site))
        return list(trials(sjtop, cluster, site, SEED, count))

    with ThreadPoolExecutor(len(PROFILES)) as pool:
        results = [result for part in pool.map(judge, PROFILES) for result in part]
    counts = Counter(said for said, _ in results)
    print(*(line for said, line in results if said in ("wrong", "refused", "cannot tell")), sep="\n")
    right = 100 * (counts["exact"] + counts["in range"] + counts["hidden node"]) / len(results)
    figure(f"requests foretold, of {len(results)} with seed {SEED}", right, "%", "at least 99%", right >= 99)
    figure("  refused, though Slurm runs them", counts["refused"], "requests", "none", not counts["refused"])
    for said in ("exact", "in range", "hidden node", "cannot tell", "wrong"):
        figure(f"  {said}", counts[said], "requests")
    figure("  that Slurm never runs", sum("Slurm: {" not in line for _, line in results), "requests")


@pytest.mark.parametrize("site", PROFILES)
def test_commands_and_screens_agree(sjtop, screen, new_cluster, load, site):
    agree_on(site, sjtop, screen, new_cluster, load)


@pytest.mark.parametrize("site", PROFILES)
def test_the_advised_job_completes_and_costs_no_more(sjtop, new_cluster, load, site):
    follow_advice_on(site, sjtop, new_cluster, load)
