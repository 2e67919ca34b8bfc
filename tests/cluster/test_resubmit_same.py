"""resubmit submits the job that was submitted, or nothing."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import wait_until

QUICK = "[refresh]\njobs = 1s\n"

# Writes down all that it was given, and shows sjtop nothing of how many arguments it takes.
DUMP = """#!/bin/sh
printf '%s\\0' "${V-unset}" "$SLURM_SUBMIT_DIR" "$@" > "$SEEN/$SLURM_JOB_ID"
exit 1
"""
FIELDS = "Name Partition Account QOS TimeLimit NumTasks NumCPUs tres-alloc Comment STDOUT STDERR WorkDir Nice".split()


class Jobs:
    """Submits from files, and compares what two jobs were and got."""

    def __init__(self, cluster, sjtop):
        self.cluster, self.sjtop, self.dir = cluster, sjtop, cluster.workdir
        self.records = {}
        (self.dir / "seen").mkdir(exist_ok=True)
        self.script("d.sh")

    def script(self, name, header="", body="", tag=""):
        text = DUMP.replace("$SEEN", str(self.dir / "seen")).replace('"$@"', f'{tag} "$@"')
        (self.dir / name).parent.mkdir(exist_ok=True)
        (self.dir / name).write_text(text.replace("\n", f"\n{header}\n{body}\n", 1))

    def submit(self, *words, env=None):
        reply = self.cluster.run(["sbatch", "--parsable", *words], env=env)
        return reply.strip().split(";")[0]

    def record(self, job):
        """Once it has ended."""
        if job not in self.records:
            self.cluster.wait_state(job, "FAILED")
            form = ",".join(f"{field}:\x1f" for field in FIELDS)
            text = self.cluster.run(["squeue", "-h", "-tall", "-j", job, "-O", form]).replace(job, "ID")
            seen = (self.dir / "seen" / job).read_text().split("\0")
            self.records[job] = {**dict(zip(FIELDS, text.split("\x1f"))), "seen": seen}
        return self.records[job]

    def settle(self, jobs, forget):
        for job in jobs:
            self.record(job)
        for job in jobs:
            self.cluster.wait_accounted(job)
        if forget:
            forget_ended_jobs(self.cluster)

    def resubmit(self, job, *options, **run_options):
        """The new job, or None if nothing was submitted."""
        result = self.sjtop("resubmit", job, "--yes", "--json", *options, **run_options)
        assert result.status in (0, 1) and (result.status == 0) == bool(result.stdout), result
        return json.loads(result.stdout)["id"] if result.stdout else None

    def resubmit_all(self, jobs, **run_options):
        """Together, since each waits until accounting has the jobs that the others have just submitted."""
        with ThreadPoolExecutor(8) as pool:
            return dict(zip(jobs, pool.map(lambda job: self.resubmit(job, "--again", **run_options), jobs)))


def forget_ended_jobs(cluster):
    """As five minutes would, with the controller's numbering kept."""
    cluster.stop("slurmctld")
    first = int(re.search(r"FirstJobId=(\d+)", cluster.conf.read_text())[1])
    cluster.conf.write_text(cluster.conf.read_text().replace(f"FirstJobId={first}", f"FirstJobId={first + 300}"))
    for saved in (cluster.dir / "state").glob("job_state*"):
        saved.unlink()
    cluster.start("slurmctld")
    wait_until(lambda: set(cluster.run(["sinfo", "-ho", "%t"]).split()) == {"idle"}, "the nodes")
    assert not cluster.run(["squeue", "-htall"])


@pytest.mark.slow(30)
@pytest.mark.parametrize("forget", [False, True])
def test_the_second_job_is_the_first_or_there_is_none(new_cluster, sjtop, workdir, forget):
    jobs = Jobs(new_cluster(), sjtop)
    jobs.script("two.sh", body=': "$1" "$2"')
    jobs.script("my job.sh")
    jobs.script("own.sh", header="#SBATCH -t 9 -p main")
    jobs.script("k.sh", header="#SBATCH --chdir=sub", tag="outer")
    jobs.script("sub/k.sh", tag="inner")
    jobs.script("m.sh", header="#SBATCH --chdir=sub")
    for name in ("input.csv", "more.csv", "my data.csv", "notes.txt"):
        (workdir / name).write_text("precious")
    from_environment = {
        "SBATCH_PARTITION": "debug", "SBATCH_TIMELIMIT": "7", "SBATCH_ACCOUNT": "physics",
        "SBATCH_JOB_NAME": "named", "SBATCH_MEM_PER_NODE": "70M",
    }
    ordinary = [
        jobs.submit("-p", "debug", "d.sh", "input.csv"),
        jobs.submit("d.sh", "input.csv", "more.csv"),
        jobs.submit("d.sh", "my data.csv"),
        jobs.submit("d.sh", ""),
        jobs.submit("two.sh", "--lr", "0.1"),
        jobs.submit("my job.sh", "it's"),
        jobs.submit("-J", "two words", "-o", "a b.log", "-n2", "d.sh"),
        jobs.submit("--export=ALL,V=x", "-n", "4", "d.sh", "1"),
        jobs.submit("--export=ALL,V=x y", "d.sh", "2"),
        jobs.submit("--comment=try", "-t5", "-o", "log-%j", "--mail-type=NONE", "d.sh", "3"),
        jobs.submit("d.sh", "4", env=from_environment),
        jobs.submit("own.sh", env=from_environment),
        jobs.submit("d.sh", "5", env={"SBATCH_GRES": "gpu:1"}),
        jobs.submit("m.sh"),
        jobs.submit("-D", "sub", "./d.sh", "7"),
        jobs.submit("--wrap", "sh d.sh 'a  b'; ls -l /none", "-t3"),
    ]
    unclear = [
        jobs.submit("d.sh", "x y"),
        jobs.submit("d.sh", "x "),
        jobs.submit("two.sh", "x "),
        jobs.submit("--export=ALL,V=x -n 4", "d.sh"),
        jobs.submit("--export=ALL,V=x --nice=5", "d.sh"),
    ]
    known_to_the_controller = [jobs.submit("--comment=try -e notes.txt", "d.sh"), jobs.submit("k.sh")]
    (unclear if forget else ordinary).extend(known_to_the_controller)
    jobs.settle(ordinary + unclear, forget)

    today = {"SBATCH_PARTITION": "debug", "SBATCH_TIMELIMIT": "3", "SBATCH_JOB_NAME": "today"}
    again = jobs.resubmit_all(ordinary + unclear, env=today, cwd="/")
    assert [job for job in again if again[job]] == ordinary
    for job in ordinary:
        assert jobs.record(again[job]) == jobs.record(job)
    assert (workdir / "notes.txt").read_text() == "precious"


def random_words(rng):
    pieces = ["x", "y", "", "", "-n", "2", "-n 3", "-e", "-e notes.txt", "-p debug", "--nice=4", "-t 6", "it's", '"q"',
              "--", "-", "$HOME", "a=b", "d.sh", "-J", "*", "é", "a\\b", "-c2"]

    def text():
        return " ".join(rng.choices(pieces, k=rng.choice([1, 1, 2, 3])))

    def log():
        return "log" + text().replace("\\", "")

    options = [
        ("-J", "--job-name", lambda: "j" + text()), (None, "--comment", lambda: "c" + text()), ("-o", "--output", log),
        ("-e", "--error", log), (None, "--export", lambda: "ALL,V=" + re.sub("['\"]", "", text())),
        ("-n", "--ntasks", lambda: rng.choice("12")), ("-p", "--partition", lambda: rng.choice(["main", "debug"])),
        ("-t", "--time", lambda: rng.choice("56")), (None, "--mem", lambda: "60M"),
    ]
    words = []
    for letter, name, value in rng.sample(options, rng.randint(0, 4)):
        forms = [[name, value()], [f"{name}={value()}"], *([[letter, value()], [letter + value()]] if letter else [])]
        words += rng.choice(forms)
    return [*words, "d.sh", *(text() for _ in range(rng.choice([0, 0, 0, 1, 1, 2])))]


@pytest.mark.slow(40)
@pytest.mark.parametrize("seed, forget", [(1, False), (2, True)])
def test_random_commands_come_back_the_same_or_not_at_all(new_cluster, sjtop, workdir, seed, forget):
    jobs = Jobs(new_cluster(), sjtop)
    rng = random.Random(seed)
    (workdir / "notes.txt").write_text("precious")
    commands = {jobs.submit("--mem=60M", "-t5", *words): words for words in (random_words(rng) for _ in range(40))}
    jobs.settle(commands, forget)
    again = jobs.resubmit_all(commands)
    for job, words in commands.items():
        assert not again[job] or jobs.record(again[job]) == jobs.record(job), words
    submitted = set(filter(None, again.values()))
    assert set(jobs.cluster.run(["squeue", "-htall", "-o%i"]).split()) - set(commands) == submitted
    assert len(submitted) >= 12 and (workdir / "notes.txt").read_text() == "precious"


def test_an_edit_to_the_script_counts_and_the_environment_still_does(cluster, sjtop):
    jobs = Jobs(cluster, sjtop)
    jobs.script("d.sh", header="#SBATCH -t 5 -p main -c2")
    job = jobs.submit("d.sh", env={"SBATCH_PARTITION": "debug"})
    jobs.settle([job], False)
    jobs.script("d.sh", header="#SBATCH -t 8 -p main -c3")
    record = jobs.record(jobs.resubmit(job))
    assert (record["Partition"], record["TimeLimit"], record["NumCPUs"]) == ("debug", "8:00", "3")


def test_a_job_goes_back_to_its_own_cluster(two_clusters, sjtop):
    here, two = two_clusters
    jobs = Jobs(two, sjtop)
    job = jobs.submit("d.sh")
    jobs.settle([job], False)
    assert jobs.record(jobs.resubmit(job, "-M", "two")) == jobs.record(job)
    assert not here.run(["squeue", "-htall"])


def test_a_job_that_never_started_is_submitted_again(cluster, sjtop):
    jobs = Jobs(cluster, sjtop)
    plain, array = (jobs.submit("--begin=now+1hour", *words, "d.sh") for words in ([], ["--array=1-3"]))
    cluster.run(["scancel", plain, array])
    assert cluster.state(jobs.resubmit(plain)) == "PENDING"
    assert cluster.squeue(jobs.resubmit(array), "ArrayTaskID").split() == ["1", "2", "3"]


def test_a_command_in_doubt_is_edited_in_the_dashboard(cluster, sjtop, screen):
    jobs = Jobs(cluster, sjtop)
    job = jobs.submit("-Jdoubt", "d.sh", "x y")
    jobs.settle([job], False)
    s = screen(job, config=QUICK)
    s.wait_for("FAILED")
    s.keys("R")
    s.wait_for(r"d.sh x y\n Slurm keeps a command without its quotes(.*\n)+.* e edit the command")
    s.keys("e")
    s.wait_for("Command: .*d.sh x y")
    s.keys("'", "Enter")
    s.wait_for("unbalanced quotes")
    s.keys("Left", "Left", "Left", "Left", "'", "Enter")
    s.wait_for(r"Submit this.*\n(.*\n)?.*d.sh 'x y'\n It gets today's")
    s.keys("y")
    assert jobs.record(s.wait_for(r"Submitted job (\d+)")[1]) == jobs.record(job)
