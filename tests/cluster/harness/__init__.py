"""Drives the real sjtop against a real Slurm cluster. conftest.py lists the fixtures.

Environment:
  SJTOP_BUILD            the build tree (default: build/ in the checkout)
  SJTOP_TEST_CLUSTER     a running `scripts/cluster up DIR` to use instead of starting one
  SJTOP_TEST_TIME_SCALE  a whole number that multiplies every deadline, for slow machines
  SJTOP_TEST_CGROUPS     set by scripts/test-vm: clusters confine their jobs with cgroups
"""

from .cluster import SITES, Cluster, site_needs_accounting
from .program import Result, Sjtop
from .screen import Screen
from .system import BUILD, CGROUPS, ROOT, User, descendants, is_alive
from .waiting import scaled, wait_until

__all__ = [
    "BUILD",
    "CGROUPS",
    "ROOT",
    "SITES",
    "Cluster",
    "Result",
    "Screen",
    "Sjtop",
    "User",
    "descendants",
    "is_alive",
    "scaled",
    "site_needs_accounting",
    "wait_until",
]
