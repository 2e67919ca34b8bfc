"""The forms that the command line takes."""

import pytest


@pytest.mark.parametrize(
    "args",
    [["-ah", "list"], ["list", "-ahpbig"], ["-hu", "ana", "list"], ["--since=1d", "-h", "--", "list"]],
)
def test_short_options_bundle_on_either_side_of_the_command(sjtop, args):
    assert sjtop(*args).stdout == sjtop("list", "--help").stdout != ""


@pytest.mark.parametrize(
    "args, message",
    [
        (["list", "-aZ"], "There is no option -aZ"),
        (["list", "--jso"], "There is no option --jso"),
        (["list", "--sinc"], "There is no option --sinc"),
        (["list", "--json=1"], "There is no option --json=1"),
        (["list", "-au"], "--user needs a value"),
        (["list", "--user="], "--user needs a value"),
        (["list", "-au", "ana"], "contradict"),
        (["why", "--", "--help"], "is not a job"),
    ],
)
def test_a_mistake_is_named(sjtop, args, message):
    result = sjtop(*args)
    assert result.status == 2
    assert message in result.stderr and result.stderr.count("\n") == 1
