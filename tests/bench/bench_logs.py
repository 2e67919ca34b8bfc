"""What finding a cause costs, whatever the size of the log and however many of its lines are errors."""
import resource

import pytest
from test_why_log import cause_of

LINES = {"steps": "step {0}/900000 loss 0.{0} error 0.1\n",
         "errors": "[rank{0}]: ERROR: cannot open /data/{0:x}.h5: No such file or directory\n"}


@pytest.mark.parametrize("size", [5 << 20, 5 << 30], ids=["5 MB", "5 GB"])
@pytest.mark.parametrize("kind", LINES)
def test_cpu_for_a_cause(kind, size, tmp_path, figure):
    text = "".join(LINES[kind].format(n) for n in range(20000)).encode()
    with open(tmp_path / "log", "wb") as log:
        log.write(text)
        log.seek(size)
        log.write(text + b"MemoryError\n")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for _ in range(10):
        assert cause_of(tmp_path / "log")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_ms = 100 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    figure(f"why --log, {size >> 20} MiB of {kind}", cpu_ms, "ms of CPU", "under 50", cpu_ms < 50)
