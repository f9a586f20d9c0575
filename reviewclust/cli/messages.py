"""Messages from below the command line, in the command line's words."""

import re

_RENAMED = {
    "n_groups": "groups",
    "random_state": "seed",
    "n_jobs": "jobs",
    "baselines": "methods",
    "coverage": "interval",
    "sample_weight": "weight",
}


def with_flags(message: str) -> str:
    """ "lower `n_groups`" becomes "lower --groups"."""
    return re.sub(
        r"`([a-z_]+)`", lambda name: "--" + _RENAMED.get(name[1], name[1]).replace("_", "-"), message
    )
