"""`watch --exec` never lets a job's text become code."""

import pytest

NAME = """a  $(touch x) `touch x`; touch x '; touch x; ' "; touch x; " *"""
KEPT = [
    'printf [%s] "$SJTOP_JOB_NAME"',
    'printf %s[%s] "$SJTOP_FINDING" "$SJTOP_JOB_NAME"',
    """sh -c 'printf [%s] "$SJTOP_JOB_NAME"'""",
    """sh -c 'printf [%s] "$0"' "$SJTOP_JOB_NAME" """,
    'sh show.sh "$SJTOP_JOB_NAME" script "$SJTOP_MESSAGE"',
    """env N="$SJTOP_JOB_NAME" sh -c "printf [%s] \\"\\$N\\" # $SJTOP_JOB_ID" """,
    # These would run the name, were it pasted in.
    'sh -c "printf [%s] $SJTOP_JOB_NAME"',
    """/bin/bash -o pipefail -ec "printf '[$SJTOP_JOB_NAME]' | cat" """,
    'timeout 60 sh -c "printf %s \\"[${SJTOP_JOB_NAME}]\\""',
]
REFUSED = [
    '"$SJTOP_JOB_NAME"',
    "nice -n 5 $SJTOP_JOB_NAME",
    "sh $SJTOP_JOB_NAME",
    'sh -c "$SJTOP_MESSAGE"',
    'sh -c "true; $SJTOP_JOB_NAME"',
    'sh -c "eval echo $SJTOP_JOB_NAME"',
    """sh -c "sh -c 'echo $SJTOP_JOB_NAME'" """,
    'bash -c "echo \\$(( $SJTOP_JOB_NAME ))"',
    """python3 -u -c "print('$SJTOP_MESSAGE')" """,
    """perl -e 1 -e "print '$SJTOP_DETAILS'" """,
    """awk "BEGIN { print \\"$SJTOP_JOB_NAME\\" }" """,
    'flock lock -c "echo $SJTOP_JOB_NAME"',
    'sbatch --wrap "echo $SJTOP_JOB_NAME"',
]


def test_the_name_arrives_as_text(cluster, sjtop, workdir):
    (workdir / "show.sh").write_text('printf [%s] "$1"')
    job = cluster.sbatch("true", "-J", NAME)
    cluster.wait_accounted(job)
    runs = [sjtop.popen("watch", job, "--events=end", "--exec", command) for command in KEPT]
    for command, run in zip(KEPT, runs):
        output, errors = run.communicate(timeout=120)
        assert (output.split("\n")[-1], errors) == (f"[{NAME}]", ""), command
    assert not (workdir / "x").exists()


@pytest.mark.parametrize("command", REFUSED)
def test_a_command_that_would_run_it_is_refused(sjtop, command):
    result = sjtop("watch", "--exec", command)
    assert result.status == 2 and "run as code" in result.stderr
