"""Writes finished jobs into a test cluster's database: weeks of use cannot be had by waiting."""

import pwd
from dataclasses import dataclass

from harness import wait_until

STATES = {"COMPLETED": 3, "FAILED": 5, "RESIZING": 0x2000}
#: Slurm's numbers for trackable resources.
CPU, MEM, ENERGY, NODE, BILLING, GPU = 1, 2, 3, 4, 5, 1001


@dataclass
class PastJob:
    user: str
    account: str
    start: int
    seconds: int
    name: str = "past"
    cpus: int = 4
    gpus: int = 0
    billing: int = 4
    busy_cpus: float = 4
    state: str = "COMPLETED"
    energy_j: int = 0
    qos: str = "normal"


def sql(cluster, statements, timeout=60):
    """Columns that are left out get their type's zero, so this suits every release's tables."""
    client = ["mariadb", "--no-defaults", f"--socket={cluster.dir}/db/socket", "--user=root", "-N", "slurm_acct_db"]
    return cluster.run(client, input=f"SET sql_mode='';\n{statements}", timeout=timeout)


def association_of(user, account):
    return f"(SELECT id_assoc FROM lab_assoc_table WHERE user='{user}' AND acct='{account}' AND `partition`='')"


JOB_COLUMNS = (
    "job_db_inx, id_job, id_user, id_assoc, id_qos, account, job_name, `partition`, nodelist, nodes_alloc, cpus_req, mem_req,"
    " timelimit, state, exit_code, time_submit, time_eligible, time_start, time_end, tres_alloc, tres_req"
)
STEP_COLUMNS = (
    "job_db_inx, id_step, step_name, nodelist, nodes_alloc, task_cnt, state, exit_code, time_start, time_end,"
    " user_sec, tres_alloc, tres_usage_in_max, tres_usage_in_tot"
)
BATCH_STEP = -5


def add_past_jobs(cluster, jobs):
    """Each reserves 1 GiB and uses most of it. Returns their ids."""
    first = 500000 + int(sql(cluster, "SELECT COUNT(*) FROM lab_job_table;"))
    statements = []
    for number, job in enumerate(jobs, first):
        counts = {CPU: job.cpus, MEM: 1024, ENERGY: job.energy_j, NODE: 1, BILLING: job.billing, GPU: job.gpus}
        tres = ",".join(f"{kind}={count}" for kind, count in counts.items() if count)
        ending = f"{STATES[job.state]}, {256 if job.state == 'FAILED' else 0}"
        times = f"{job.start}, {job.start + job.seconds}"
        cpu_s = int(job.busy_cpus * job.seconds)
        use = f"{CPU}={cpu_s * 1000},{MEM}={700 << 20}"
        statements += [
            f"INSERT INTO lab_job_table ({JOB_COLUMNS}) VALUES ({number}, {number},"
            f" {pwd.getpwnam(job.user).pw_uid}, {association_of(job.user, job.account)}, (SELECT id FROM qos_table WHERE name='{job.qos}'),"
            f" '{job.account}', '{job.name}', 'main', 'n1', 1, {job.cpus}, 1024, {job.seconds // 40}, {ending},"
            f" {job.start}, {job.start}, {times}, '{tres}', '{tres}');",
            f"INSERT INTO lab_step_table ({STEP_COLUMNS}) VALUES ({number}, {BATCH_STEP}, 'batch', 'n1', 1, 1,"
            f" {ending}, {times}, {cpu_s}, '{tres}', '{use}', '{use}');",
        ]
    sql(cluster, "\n".join(["BEGIN;", *statements, "COMMIT;"]), timeout=300)
    return [str(number) for number in range(first, first + len(jobs))]


def add_many_runs(cluster, user, count, name, since, until, failed=False, work_dir="/"):
    """Runs of 10 minutes, evenly over that time, which reserve 4 CPUs and 4 GiB and use a quarter. Returns the last one's id."""
    first = 500000 + int(sql(cluster, "SELECT COUNT(*) FROM lab_job_table;"))
    start = f"{since} + (seq - {first}) * {until - since - 600} DIV {count}"
    ending = "5, 256" if failed else "3, 0"
    tres, use = f"'{CPU}=4,{MEM}=4096,{NODE}=1,{BILLING}=4'", f"'{CPU}=600000,{MEM}={1 << 30}'"
    numbers = f"seq_{first}_to_{first + count - 1}"
    sql(
        cluster,
        f"INSERT INTO lab_job_table ({JOB_COLUMNS}, work_dir) SELECT seq, seq, {pwd.getpwnam(user).pw_uid},"
        f" {association_of(user, 'physics')}, 1, 'physics', '{name}', 'main', 'n1', 1, 4, 4096, 600, {ending},"
        f" {start}, {start}, {start}, {start} + 600, {tres}, {tres}, '{work_dir}' FROM {numbers};"
        f"INSERT INTO lab_step_table ({STEP_COLUMNS}) SELECT seq, {BATCH_STEP}, 'batch', 'n1', 1, 1, {ending},"
        f" {start}, {start} + 600, 600, {tres}, {use}, {use} FROM {numbers};",
        timeout=300,
    )
    return first + count - 1


def add_members(cluster, account, *users):
    cluster.sacctmgr("add", "user", ",".join(users), f"account={account}")
    shown = ["scontrol", "show", "assoc_mgr", "flags=assoc"]
    wait_until(lambda: all(f"Account={account} UserName={user}(" in cluster.run(shown) for user in users), "the members")


def roll_up(cluster, since, until):
    """Makes sreport's totals for that time again. It shows none from before the cluster first came up."""
    sql(cluster, "UPDATE lab_event_table SET time_start = 1 WHERE node_name = '' AND time_end = 0;")
    cluster.sacctmgr("rollup", since, until, timeout=120)
