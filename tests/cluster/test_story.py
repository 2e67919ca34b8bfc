"""A recorded job in the report, the page, the dashboard and doctor; and its link."""

import os
import re
import time
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit

from harness import wait_until
from storytelling import QUICK, files_of, recording, submit, wait_slices

NAME = "<script>alert(1)</script>&amp;"
GRAFANA = "[grafana]\nurl = https://grafana.example/d/ID/NAME?from={start}&to={end_ms}&var-host={node}.{cluster}&n={name}\n"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def test_an_ended_job_tells_its_story_everywhere(cluster, sjtop, screen, workdir, load):
    script = f"sjtop record; {load} --busy 1 --mem 60 --until stop"
    job = submit(sjtop, script, "-c4", "-J", NAME, config=QUICK + GRAFANA)
    wait_slices(sjtop, job, 14)
    (workdir / "stop").touch()
    cluster.wait_accounted(job)

    [report] = sjtop.json("report", job)["jobs"]
    assert [core["state"] for core in report["recording"]["nodes"][0]["cores"]][1:] == ["idle"] * 3
    assert any("3 of 4 cores were idle over the whole recording" in f["message"] for f in report["findings"])
    text = sjtop("report", job, "-v").stdout
    assert "Memory without page cache" in text and len(re.findall(r"% ±.* idle$", text, re.M)) == 3

    page = Page(sjtop("report", job, "--html").stdout)
    assert NAME in page.text and "Each core over time" in page.text and "Memory by core" in page.text
    assert page.tags.count("figure") >= 6 and not {"script", "link", "img", "iframe"} & set(page.tags)
    assert [value for name, value in page.attributes if name in ("href", "src")] == [sjtop("link", job).stdout.strip()]

    dashboard = screen(job, size=(120, 70))
    dashboard.wait_for(r"(?s)Over time.*CPU +mean.*Each core over time.* idle")
    assert re.search(r"[Rr]ecordings?.*\d(\.\d+)? (KiB|B)", sjtop("doctor").stdout)

    [path] = files_of(sjtop, job)
    newer = path.read_bytes().replace(b"recording 1", b"recording 2")
    path.write_bytes(newer)
    assert "use a newer sjtop" in " ".join(sjtop("report", job).stdout.split())
    assert path.read_bytes() == newer
    os.utime(path, (0, 0))
    assert sjtop.json("record", "--prune", config="[history]\nmax_age = 1d")["deleted_files"] == 0
    path.write_bytes(newer.replace(b"recording 2", b"recording 1"))
    os.utime(path, (0, 0))
    assert sjtop.json("record", "--prune")["deleted_files"] == 1 and not path.parent.exists()


def test_the_dashboard_keeps_what_it_watched(cluster, sjtop, screen, workdir):
    job = cluster.sbatch("until [ -e stop ]; do sleep 0.2; done", "-N2")
    cluster.wait_state(job, "RUNNING")
    dashboard = screen(job)
    wait_slices(sjtop, job, 2, nodes=2)
    dashboard.keys("F10")
    assert dashboard.wait_exit() == 0
    (workdir / "stop").touch()
    cluster.wait_accounted(job)
    assert len(recording(sjtop, job)["nodes"]) == 2


def test_the_live_view_shows_a_past_that_it_did_not_watch(cluster, sjtop, screen, workdir, load):
    job = submit(sjtop, f"sjtop record; {load} --mem 200 --until stop; touch freed; exec sleep 600", "--mem=300M")
    wait_slices(sjtop, job, 8)
    (workdir / "stop").touch()
    wait_until((workdir / "freed").exists, "the memory to be freed")
    screen(job).wait_for(r"MEM \[.* \d(\.\d)?M/300M\].*\n(.*\n)+.*150M┤█")


def test_a_link_has_the_jobs_times_and_nodes(cluster, sjtop, screen, workdir):
    def parameters(*args):
        return parse_qs(urlsplit(sjtop("link", *args, env={"TZ": "UTC"}).stdout.strip()).query)

    job = cluster.sbatch("until [ -e stop ]; do sleep 0.2; done", "-N2", "--hold", "-J", NAME)
    unset = sjtop("link", job)
    assert unset.status == 1 and "[grafana]" in unset.stderr
    waiting = sjtop("link", job, config=GRAFANA)
    assert (waiting.status, waiting.stdout) == (1, "") and "has not run" in waiting.stderr
    cluster.run(["scontrol", "release", job])
    cluster.wait_state(job, "RUNNING")
    before = int(time.time())
    running = parameters(job)
    assert running["var-host"] == ["n1.lab", "n2.lab"] and running["n"] == [NAME]
    assert before <= int(running["to"][0]) / 1000 <= time.time() + 1
    assert parameters(job, "--follow")["to"] == ["now"]
    (workdir / "stop").touch()
    cluster.wait_accounted(job)
    times = cluster.run(["sacct", "-XnP", "-j", job, "-o", "Start,End"], env={"SLURM_TIME_FORMAT": "%s"})
    start, end = map(int, times.split("|"))
    ended = parameters(job, "--follow")
    assert ended["from"] == [time.strftime("%Y%m%dT%H%M%S", time.gmtime(start))]
    assert ended["to"] == [str(max(end, start + 1) * 1000)]

    dashboard = screen(job, size=(200, 60))
    dashboard.wait_for("Details")
    dashboard.click_on("Details")
    dashboard.wait_for(r"https://grafana\.example/d/ID/NAME\?from=.*var-host=n2\.lab")


def test_an_array_gets_one_link(cluster, sjtop):
    job = cluster.sbatch("true", "--array=1-3", "-w", "n2")
    cluster.wait_state(job, "COMPLETED")
    answer = sjtop.json("link", job, config=GRAFANA)
    assert answer["id"] == job and parse_qs(urlsplit(answer["url"]).query)["var-host"] == ["n2.lab"]
