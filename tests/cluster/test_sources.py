"""libslurm and Slurm's commands must give the same jobs, whatever the names and the user's environment."""

import re
import shutil

import pytest

from harness import BUILD

pytestmark = pytest.mark.vm

NAMES = ["a|b", "año señal", "計算ジョブ", "\033[31mred\033]0;title\a", "two\nlines", "100%s ~Q \"q\" 'q'", "N/A"]
HOSTILE = {
    "SQUEUE_FORMAT": "%j",
    "SQUEUE_FORMAT2": "Name",
    "SQUEUE_STATES": "CD",
    "SQUEUE_USERS": "nobody",
    "SQUEUE_PARTITION": "debug",
    "SQUEUE_ARRAY": "1",
    "SACCT_FORMAT": "JobName",
    "SLURM_TIME_FORMAT": "relative",
    "SLURM_BITSTR_LEN": "8",
    "LD_BIND_NOW": "1",
}
STEADY = "id cluster name user account partition state nodes node_count cpus gpus submit limit_s mem_alloc_bytes".split()


def steady(sjtop, ids, *args, **options):
    jobs = sjtop.json("list", *args, **options)["jobs"]
    return {job["id"]: {key: job[key] for key in STEADY} for job in jobs if re.match(r"\d+", job["id"])[0] in ids}


def test_both_sources_give_the_same_jobs(cluster, sjtop):
    named = {cluster.sbatch("true", "--hold", "-J", name): name for name in NAMES}
    running = cluster.sbatch("sleep 600", "-N2", "--mem=100M", "-t", "1-02:03:00")
    gpus = cluster.sbatch("sleep 600", "--gres=gpu:a100:2", "--mem=100M")
    tasks = ",".join(str(number * number) for number in range(1, 60))
    array = cluster.sbatch("true", "--hold", f"--array={tasks}%2")
    het = cluster.sbatch("#SBATCH -n1\n#SBATCH hetjob\n#SBATCH -n2\ntrue", "--begin=now+1day")
    cluster.wait_state(running, "RUNNING")
    cluster.wait_state(gpus, "RUNNING")
    ids = {*named, running, gpus, array, het}

    library = steady(sjtop, ids, "--source", "libslurm")
    assert {job: library[job]["name"] for job in named} == named
    assert set(library) == {*named, running, gpus, f"{array}_[{tasks}%2]", f"{het}+0", f"{het}+1"}
    assert library[running]["limit_s"] == 93780 and library[running]["nodes"] == "n[1-2]"
    assert library[running]["mem_alloc_bytes"] == 200 << 20
    assert library[gpus]["gpus"] == 2
    assert {job["reason"] for job in sjtop.json("list")["jobs"] if job["id"] in named} == {"JobHeldUser"}
    assert steady(sjtop, ids, "--source", "cli") == library
    for source in ("libslurm", "cli"):
        assert steady(sjtop, ids, "--source", source, env=HOSTILE) == library


@pytest.mark.parametrize("source", ["libslurm", "cli"])
def test_finished_jobs_keep_their_names_and_exit_codes(cluster, sjtop, source):
    named = {cluster.sbatch("sleep 1; exit 3", "-J", name): name for name in NAMES[:5]}
    for job in named:
        cluster.wait_accounted(job)
    jobs = {job["id"]: job for job in sjtop.json("list", "--since", "1h", "--source", source, env=HOSTILE)["jobs"]}
    assert {job: (jobs[job]["name"], jobs[job]["state"], jobs[job]["exit_code"]) for job in named} == {
        job: (name, "FAILED", 3) for job, name in named.items()
    }
    text = sjtop("list", "--since", "1h", "--source", source).stdout
    assert "two?lines" in text and not re.search(r"[\x00-\x09\x0b-\x1f]", text)
    assert not set(named) & {job["id"] for job in sjtop.json("list", "--source", source)["jobs"]}


@pytest.mark.parametrize("source", ["libslurm", "cli"])
def test_user_and_partition_narrow_the_list(cluster, sjtop, other_user, source):
    mine = cluster.sbatch("true", "--hold")
    both = cluster.sbatch("true", "--hold", "-p", "main,debug", "-t", "5")
    theirs = cluster.sbatch("true", "--hold", user=other_user)

    def ids(*args):
        return set(steady(sjtop, {mine, both, theirs}, "--source", source, *args))

    assert ids() == {mine, both}
    assert ids("-u", other_user.name) == {theirs}
    assert ids("--all") == {mine, both, theirs}
    assert ids("--all", "-p", "debug") == {both}
    unknown = sjtop("list", "--source", source, "-u", "no-such-user")
    assert unknown.status == 1 and "does not know that user" in unknown.stderr


def test_another_cluster_is_asked_through_the_commands(cluster, sjtop):
    job = cluster.sbatch("true", "--hold")
    assert steady(sjtop, {job}, "-M", "lab") == steady(sjtop, {job}) != {}
    unknown = sjtop("list", "-M", "elsewhere")
    assert unknown.status == 1 and "cannot find or reach that cluster" in unknown.stderr


def test_the_commands_stand_in_when_libslurm_is_gone(cluster, sjtop, screen, scratch):
    """As after an upgrade of Slurm: the bridge asks for a soname that no longer exists."""
    job = cluster.sbatch("true", "--hold", "-J", "survivor")
    program = shutil.copy(BUILD / "sjtop", scratch)
    bridge = scratch / "sjtop-slurm"
    bridge.write_bytes(re.sub(rb"libslurm\.so\.\d\d", b"libslurm.so.00", (BUILD / "sjtop-slurm").read_bytes()))
    bridge.chmod(0o755)

    result = sjtop("list", program=program)
    assert result.status == 0 and job in result.stdout and "rebuild sjtop" in result.stderr
    insisting = sjtop("list", "--source", "libslurm", program=program)
    assert insisting.status == 1 and "--source cli" in insisting.stderr
    s = screen(program=program)
    s.wait_for("survivor")
    s.wait_for("via squeue")
