"""A program on a real terminal: a tmux server of its own. Rows and columns count from 0."""

import contextlib
import os
import re
import shlex
import signal
from pathlib import Path
from typing import List, Match, Optional

from .program import Launch
from .system import execute, is_alive
from .waiting import TIMEOUT, wait_until

# The shell outlives the program, so that its last screen and the terminal's state can be read.
WRAPPER = """\
trap : INT QUIT
cd {cwd} || exit
stty -g >{dir}/stty-before
sh -c 'echo $$ >{dir}/pid; exec "$@"' sh env -i {command}
status=$?
stty -g >{dir}/stty-after
echo $status >{dir}/status
printf '\\033]2;exited\\007'
exec sleep 86400
"""

TMUX_CONF = """\
set -g status off
set -g default-shell /bin/sh
set -s escape-time 0
"""


class Screen:
    def __init__(self, directory: Path, launch: Launch, columns: int, rows: int) -> None:
        self.dir = directory
        self._user = launch.user
        self._closed = False
        self._is_sjtop = Path(launch.argv[0]).name == "sjtop"
        if launch.user:
            os.chown(directory, launch.user.uid, launch.user.gid)
        words = [f"{name}={value}" for name, value in launch.env.items()] + launch.argv
        wrapper = WRAPPER.format(dir=directory, cwd=shlex.quote(str(launch.cwd)), command=shlex.join(words))
        (directory / "run").write_bytes(os.fsencode(wrapper))
        (directory / "tmux.conf").write_text(TMUX_CONF)
        self.tmux(
            "-f", directory / "tmux.conf", "new-session", "-d", "-x", columns, "-y", rows,
            "sh", directory / "run",
        )
        #: The program's process id.
        self.pid = int(wait_until(lambda: self._read("pid"), "the program to start", interval=0.01))

    def tmux(self, *words: object, check: bool = True) -> str:
        env = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
        argv = ["tmux", "-u", "-S", self.dir / "socket", *words]
        return execute(argv, env=env, cwd="/", user=self._user, check=check).stdout

    def _read(self, name: str) -> str:
        path = self.dir / name
        return path.read_text().strip() if path.exists() else ""

    def _show(self, template: str) -> str:
        return self.tmux("display-message", "-p", template).strip()

    # Input

    def keys(self, *keys: str) -> None:
        """Presses keys by tmux's names: "j", "Enter", "Escape", "Down", "F5", "C-c", "BTab"."""
        self.tmux("send-keys", "--", *(r"\;" if key == ";" else key for key in keys))

    def type(self, text: str) -> None:
        """Sends text as it is, key names and escape codes included."""
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in os.fsencode(text)))

    def click(self, column: int, row: int, times: int = 1) -> None:
        press, release = (self._mouse_report(0, column, row, down) for down in (True, False))
        self.type((press + release) * times)

    def click_on(self, pattern: str, times: int = 1) -> None:
        """Clicks where the pattern starts, taking each character before it as one cell."""
        match = self.wait_for(pattern)
        before = match.string[: match.start()].split("\n")
        self.click(len(before[-1]), len(before) - 1, times)

    def wheel(self, direction: str, column: int = 10, row: int = 10) -> None:
        """Turns the wheel one notch "up" or "down"."""
        self.type(self._mouse_report({"up": 64, "down": 65}[direction], column, row, True))

    def _mouse_report(self, button: int, column: int, row: int, down: bool) -> str:
        wait_until(lambda: self._show("#{mouse_any_flag}") == "1", "the program to ask for the mouse")
        if self._show("#{mouse_sgr_flag}") == "1":
            return f"\033[<{button};{column + 1};{row + 1}{'M' if down else 'm'}"
        return "\033[M" + os.fsdecode(bytes([32 + (button if down else 3), 33 + column, 33 + row]))

    def resize(self, columns: int, rows: int) -> None:
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def signal(self, number: int) -> None:
        os.kill(self.pid, number)

    # Output

    def text(self, colours: bool = False) -> str:
        """The screen; with colours, its attributes are there as escape codes."""
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def lines(self, colours: bool = False) -> List[str]:
        return self.text(colours).split("\n")[:-1]

    def wait_for(self, pattern: str, timeout: float = TIMEOUT, colours: bool = False) -> Match[str]:
        """Waits for a regular expression, in which ^ and $ match at each line."""
        __tracebackhide__ = True

        def search() -> Optional[Match[str]]:
            exited = self._has_exited()
            match = re.search(pattern, self.text(colours), re.MULTILINE)
            if exited and not match:
                raise AssertionError(f"exited with {self.status} before {pattern!r} showed:\n{self}")
            return match

        return wait_until(search, lambda: f"{pattern!r} on the screen:\n{self}", timeout)

    def wait_listed(self, section: str, pattern: str = "", timeout: float = TIMEOUT) -> Match[str]:
        """Waits for a row of the job list under "Running", "Waiting" or "Ended"."""
        __tracebackhide__ = True
        return self.wait_for(rf"^ {section}.*\n(?:[ !*+]{{3}}.*\n)*?(?=[ !*+]{{3}}).*{pattern}", timeout)

    def wait_row(self, row: int, text: str) -> None:
        """Waits for TEXT in that row. tmux tells a program of a new size a little after it has it itself."""
        __tracebackhide__ = True
        self.wait_for(rf"\A(.*\n){{{row}}}.*{re.escape(text)}")

    def wait_gone(self, pattern: str, timeout: float = TIMEOUT) -> None:
        __tracebackhide__ = True
        wait_until(
            lambda: not re.search(pattern, self.text(), re.MULTILINE),
            lambda: f"{pattern!r} to leave the screen:\n{self}",
            timeout,
        )

    def __str__(self) -> str:
        return "\n".join(f"{row:2}|{line}" for row, line in enumerate(self.lines()))

    # The end

    def _has_exited(self) -> bool:
        # The title follows the program's output, so tmux has drawn all of that by then.
        return self.status is not None and self._show("#{pane_title}") == "exited"

    @property
    def status(self) -> Optional[int]:
        """The exit status, 128 + N after signal N, or None while the program runs."""
        text = self._read("status")
        return int(text) if text else None

    def wait_exit(self, timeout: float = TIMEOUT) -> int:
        __tracebackhide__ = True
        wait_until(self._has_exited, lambda: f"the program to exit:\n{self}", timeout)
        return int(self._read("status"))

    def terminal_faults(self) -> List[str]:
        """Waits for the exit, and lists what the program did not restore: [] when all is well."""
        self.wait_exit()
        faults = {
            "terminal modes changed": self._read("stty-before") != self._read("stty-after"),
            "alternate screen on": self._show("#{alternate_on}") == "1",
            "cursor hidden": self._show("#{cursor_flag}") == "0",
            "mouse reporting on": self._show("#{mouse_any_flag}") == "1",
            "keypad mode on": self._show("#{keypad_cursor_flag}") == "1",
        }
        return [fault for fault, present in faults.items() if present]

    def hang_up(self) -> None:
        """Takes the terminal away, as a dropped connection does. Nothing can be read afterwards.
        Start the screen with leak_check=False: see close()."""
        self._closed = True
        self.tmux("kill-server", check=False)

    def close(self) -> str:
        """Ends the program and the terminal, and returns the last screen."""
        text = ""
        if not self._closed:
            text = self.tmux("capture-pane", "-p", "-J", "-S", "-", check=False)
        try:
            # Not by a hangup, whose SIGCONT can leave LeakSanitizer waiting for ever for the process to stop.
            if not self._closed and self._is_sjtop and self.status is None:
                with contextlib.suppress(ProcessLookupError):
                    self.signal(signal.SIGTERM)
                wait_until(lambda: not is_alive(self.pid), "the program to end after SIGTERM", 20, 0.02)
            self.hang_up()
            wait_until(lambda: not is_alive(self.pid), "the program to end after a hangup", 20, 0.02)
        finally:
            self.hang_up()
            if is_alive(self.pid):
                self.signal(signal.SIGKILL)
        return text
