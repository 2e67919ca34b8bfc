"""What the tests of recordings and notifications share."""

import email
import email.policy
import zlib
from pathlib import Path

from harness import BUILD, wait_until

QUICK = "[refresh]\njobs = 1s\nusage = 2s\n[findings]\nmin_runtime = 2s\n"


def submit(sjtop, script, *options, config=None, programs=BUILD):
    """A job that has sjtop on its PATH, and the test's home."""
    env = sjtop.prepare(config=config).env
    env["PATH"] = f"{programs}:{env['PATH']}"
    return sjtop.cluster.sbatch(f"#!/bin/bash\n{script}\n", *options, env=env)


def files_of(sjtop, job="*"):
    return sorted(sjtop.home().glob(f".local/state/sjtop/recordings/lab/{job}/*.sjr"))


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def records(path):
    """A second reader, written from docs/recording-format.md: (type, {tag: bytes}) for each whole record."""
    head, _, data = path.read_bytes().partition(b"\n")
    assert not data or head == b"sjtop recording 1"
    while len(data) > 6:
        length, start = varint(data, 1)
        end = start + length
        if len(data) < end + 4:
            return
        assert zlib.crc32(data[:end]) == int.from_bytes(data[end : end + 4], "little")
        fields = {}
        while start < end:
            tag, start = varint(data, start)
            size, start = varint(data, start)
            fields[tag], start = data[start : start + size], start + size
        yield chr(data[0]), fields
        data = data[end + 4 :]


def slice_counts(sjtop, job):
    """The number of slices of each node, by its name."""
    counts = {}
    for path in files_of(sjtop, job):
        names = {}
        for kind, fields in records(path):
            if kind == "L":
                names[fields[1]] = fields[2].decode()
            elif kind == "S":
                counts[names[fields[1]]] = counts.get(names[fields[1]], 0) + 1
    return counts


def wait_slices(sjtop, job, count=3, nodes=1):
    wait_until(
        lambda: sum(n >= count for n in slice_counts(sjtop, job).values()) >= nodes,
        lambda: f"{count} slices of {nodes} nodes; there are {slice_counts(sjtop, job)}, "
        f"{[list(records(path))[-1:] for path in files_of(sjtop, job)]}",
    )


def recording(sjtop, job):
    return sjtop.json("report", job)["jobs"][0]["recording"]


def processes_with(text):
    """The command lines of live processes whose environment holds the text."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if str(text).encode() in (process / "environ").read_bytes():
                found.append((int(process.name), (process / "cmdline").read_text().replace("\0", " ").strip()))
        except OSError:
            pass
    return found


class Mailbox:
    """A stand-in for sendmail, which keeps each message in a file."""

    def __init__(self, directory):
        self.dir = directory / "mailbox"
        self.dir.mkdir()
        self.program = self.dir / "sendmail"
        self.program.write_text(
            f'#!/bin/sh\ncd {self.dir}\necho "$*" > arguments\ncat > $$.part\nmv $$.part "$(date +%s%N).eml"\n'
        )
        self.program.chmod(0o755)
        self.config = f"[mail]\ncommand = {self.program}\n"

    def messages(self):
        paths = sorted(self.dir.glob("*.eml"))
        return [email.message_from_bytes(path.read_bytes(), policy=email.policy.strict) for path in paths]

    def wait(self, count=1):
        wait_until(lambda: len(self.messages()) >= count, f"{count} messages")
        return self.messages()


def body(message):
    return message.get_body(("plain",)).get_content()


def attachments(message):
    return {part.get_filename(): part.get_content() for part in message.iter_attachments()}
