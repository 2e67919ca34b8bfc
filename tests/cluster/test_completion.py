"""Bash completion, in a real bash."""

from harness import BUILD, ROOT


def test_commands_options_and_job_ids_complete(cluster, screen):
    job = cluster.sbatch("true", "--hold")
    s = screen("--norc", "-i", program="bash", size=(200, 50), env={"PS1": "> ", "PATH": f"{BUILD}:/usr/bin:/bin"})
    s.wait_for("^>")
    s.type(f". {ROOT}/data/completions/sjtop\r")
    s.type("sjtop rep\t--sef\t--sou\tc\t")
    s.wait_for("^> sjtop report --seff --source cli")
    s.type("\t\t")
    s.wait_for(rf"(^|\s){job}(\s|$)")
