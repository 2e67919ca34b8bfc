"""Sets up accounts and QOS for the user who runs the tests, and waits until the controller has them."""

import getpass
import shlex

from harness import wait_until

ME = getpass.getuser()


def controller_limits(cluster):
    return cluster.run(["scontrol", "show", "assoc_mgr", "flags=assoc,qos"])


def add_accounts(cluster, *chain):
    """Accounts, each below the one before; the user joins the last."""
    for parent, name in zip(("root", *chain), chain):
        cluster.sacctmgr("add", "account", name, f"parent={parent}")
    cluster.sacctmgr("add", "user", ME, f"account={chain[-1]}")
    wait_until(lambda: f"Account={chain[-1]} UserName={ME}(" in controller_limits(cluster), "the account")


def add_qos(cluster, name, *settings):
    cluster.sacctmgr("add", "qos", name, *settings)
    cluster.sacctmgr("modify", "user", ME, "set", f"qos+={name}")
    probe = ["sbatch", "--test-only", f"--qos={name}", "-t1", "--wrap=true"]
    wait_until(lambda: f"QOS={name}(" in controller_limits(cluster), "the QOS")
    wait_until(
        lambda: "Invalid qos" not in cluster.run(["sh", "-c", shlex.join(probe) + " 2>&1"], check=False),
        "the grant",
    )
