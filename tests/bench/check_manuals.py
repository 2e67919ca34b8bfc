#!/usr/bin/env python3
"""Runs `sjtop check --offline` on the example scripts of computing centres' manuals, and lists its warnings.

usage: check_manuals.py SJTOP REPOSITORY...

An example is a file, or a fenced block of Markdown, that begins with #! and has an #SBATCH line. Each line of
output is one warning: where, its code, the script's line and the message. Whether it is false is for a reader to say.
"""

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator

BLOCK = re.compile(r"^[ \t]*(?:```|~~~)[^\n]*\n(.*?)^[ \t]*(?:```|~~~)", re.M | re.S)


def git(repository: str, *words: str) -> str:
    return subprocess.run(["git", "-C", repository, *words], capture_output=True).stdout.decode(errors="replace")


def examples(repository: str) -> Iterator[tuple[str, str]]:
    for name in git(repository, "grep", "-lIz", "#SBATCH", "HEAD").split("\0")[:-1]:
        text = git(repository, "show", name)
        pieces = [textwrap.dedent(block).lstrip("\n") for block in BLOCK.findall(text)] if name.endswith(".md") else [text]
        for piece in pieces:
            if piece.startswith("#!") and re.search(r"^#SBATCH", piece, re.M):
                yield name.removeprefix("HEAD:"), piece


def main() -> None:
    for repository in sys.argv[2:]:
        scripts = {script: name for name, script in examples(repository)}
        warned = 0
        for script, name in scripts.items():
            answer = subprocess.run([sys.argv[1], "check", "--offline", "--json", "-"], input=script, capture_output=True, text=True)
            serious = [each for each in json.loads(answer.stdout)["findings"] if each["severity"] != "info"]
            warned += bool(serious)
            for each in serious:
                print(name, each["code"], script.split("\n")[each["line"] - 1].strip(), each["message"], sep="\t")
        print(f"{repository} at {git(repository, 'rev-parse', '--short', 'HEAD').strip()}: {warned} of {len(scripts)} scripts warned of")


if __name__ == "__main__":
    main()
