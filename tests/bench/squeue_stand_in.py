"""Prints 100,000 queued jobs as squeue would: more than a controller on a small machine takes in good time."""

import sys

fields = next(word for word in sys.argv if word.startswith("--Format="))[len("--Format=") :].split(",")
row = "".join("{%s}%s" % tuple(field.replace("-", "_").split(":")) for field in fields) + "\n"


class Cells(dict):
    def __missing__(self, key):
        return ""


for number in range(1, 100_001):
    sys.stdout.write(
        row.format_map(
            Cells(
                JobArrayID=number,
                JobID=number,
                Name=f"job-{number * 7919 % 100_000:05}",
                UserName=f"user{number % 300}",
                Partition="main",
                State="PENDING",
                Reason="Priority",
                tres_alloc=f"cpu={number % 64 + 1},mem=4G,node=1",
                TimeUsed="0:00",
                TimeLimit="4:00:00",
            )
        )
    )
