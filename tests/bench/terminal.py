"""The dashboard on a bare pseudo-terminal, where bytes and moments can be counted with no tmux in between."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import threading
import time
from pathlib import Path
from typing import Any, List, Tuple

from harness import Sjtop, descendants


class Terminal:
    def __init__(self, sjtop: Sjtop, *args: object, size: Tuple[int, int] = (80, 24), **options: Any) -> None:
        launch = sjtop.prepare(*args, env={"TERM": "xterm-256color", **options.pop("env", {})}, **options)
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        user = {"user": launch.user.uid, "group": launch.user.gid} if launch.user else {}
        self.output = b""
        self.arrived = threading.Condition()
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            launch.argv, env=launch.env, cwd=launch.cwd, stdin=slave, stdout=slave, stderr=slave, **user
        )
        os.close(slave)
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self) -> None:
        try:
            while select.select([self.master], [], []):
                chunk = os.read(self.master, 65536)
                with self.arrived:
                    self.output += chunk
                    self.arrived.notify_all()
        except OSError:
            pass

    def wait_for(self, pattern: bytes, since: int = 0) -> float:
        """Returns the moment at which the output, from that offset on, matched."""
        with self.arrived:
            assert self.arrived.wait_for(lambda: re.search(pattern, self.output[since:]), 120), self.output[-300:]
        return time.perf_counter()

    def press(self, keys: bytes, expect: bytes = b"(?s).") -> float:
        """Returns the seconds from the key to the paint that shows its effect."""
        since, start = len(self.output), time.perf_counter()
        os.write(self.master, keys)
        return self.wait_for(expect, since) - start

    def processes(self) -> List[int]:
        return [self.process.pid, *descendants(self.process.pid)]

    def pss_mb(self) -> float:
        """The least of several readings, so that a query's short-lived child is not taken for the state at rest."""
        readings = []
        for _ in range(5):
            total = 0
            for pid in self.processes():
                try:
                    total += int(re.findall(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)[0])
                except (OSError, IndexError):
                    pass
            readings.append(total)
            time.sleep(0.3)
        return min(readings) / 1024

    def cpu_seconds(self) -> float:
        """Its own, its living children's and those of the children that it has reaped."""
        ticks = 0
        for pid in self.processes():
            try:
                ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:15]))
            except OSError:
                pass
        return ticks / os.sysconf("SC_CLK_TCK")

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        self.reader.join()
        os.close(self.master)
