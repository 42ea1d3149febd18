"""Every number that ranking was tuned on. `docs/ranking.md` says what each signal is worth."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.roles import Role

K1 = 5.0
B = 0.75
IDF_FLOOR = 0.7
"""Added to every term's rarity. A project's own subject is in nearly all files, yet still counts in a file's name."""

WEIGHTS = {
    # Added up. Each signal runs from 0 to 1, and has a function of this name in `signals`.
    "text": 1.0,
    "declared": 0.4,
    "file_name": 0.5,
    "whole_file_name": 0.35,
    "named_file": 0.2,
    "folder": 0.45,
    "definition": 2.0,
    "verbatim": 8.0,
    "pinned": 12.0,
    "phrases": 0.2,
    "mentioned_path": 0.3,
    "opening": 0.13,
    "substance": 0.3,
    "beyond_code": 2.8,
}

FACTORS = {
    # The sum is multiplied by each that applies, and by the file's roles.
    "outside_main": 0.7,
    "superseded": 0.7,
    "other_repo": 0.75,
    "copy": 0.5,
    "package": 0.4,
    "named_package": 0.6,
    "indirect": 0.8,
    "standard_library": 0.65,
    "other_build": 0.1,
}

REPORTS = {
    # For a long query, the factors of the roles are raised to this power, since a fault is nearly always in source.
    "role_power": 3.0,
    # A file in no programming language, or a shell script, is multiplied by this as well.
    "no_program": 0.3,
    # With this many words of prose, a query is a report and no paste. Its messages are then hints, and count this much.
    "prose_words": 25,
    "pinned": 0.008,
}

MESSAGES = {
    # What a string must spell out of a message, and what its score is multiplied by.
    "least_bytes": 10,
    "no_source": 0.3,
    "unquoted": 0.7,
    # Of two strings for one part of a message, the lesser counts too if it is worth this much of the other.
    "tie": 0.97,
}

TERM_WEIGHTS = {
    "identifier": 1.0,
    "join": 0.9,
    "synonym": 0.7,
    "related": 0.45,
    "weak": 0.4,
    "called": 0.7,
    "title": 4.5,
}

ROLE_FACTORS = {
    Role.TEST: 0.45,
    Role.EXAMPLE: 0.5,
    Role.DOC: 0.55,
    Role.VENDORED: 0.6,
    Role.GENERATED: 0.5,
    Role.DATA: 0.6,
    Role.HISTORY: 0.6,
    Role.LEGACY: 0.75,
    Role.HEADER: 0.9,
}


@lru_cache(maxsize=16)
def role_factors(asked_for: int) -> NDArray[np.float32]:
    """What a score is multiplied by, for each combination of roles. The roles that were asked for cost nothing."""
    factors = np.ones(1 << len(Role), np.float32)
    for role, factor in ROLE_FACTORS.items():
        if not role & asked_for:
            factors[np.arange(len(factors)) & role != 0] *= factor
    return factors
