"""Who makes a call, what they may see, and how much they may ask for at once."""

import re
from functools import cached_property

from acdc_mcp.names import Name
from acdc_mcp.records import Record


class Principal(Record):
    name: str = ""
    globs: tuple[str, ...] = ("*",)
    """Each matches whole names. Only `*` is special, and it matches `/` too."""
    most_fetches: int = 8

    @property
    def sees_all(self) -> bool:
        return "*" in self.globs

    def sees(self, name: Name) -> bool:
        """Whoever sees a repository sees all of its versions."""
        return self._pattern.fullmatch(name.base) is not None or self._pattern.fullmatch(str(name)) is not None

    def may_see_into(self, place: str) -> bool:
        """Whether a place such as `github.com/acme/*` could hold a repository that this principal sees."""
        place = place.partition("*")[0]
        starts = [glob.partition("*")[0] for glob in self.globs]
        return any(place.startswith(start) or start.startswith(place) for start in starts)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        choices = (".*".join(map(re.escape, re.split(r"\*+", glob))) for glob in self.globs)
        return re.compile("|".join(choices))


OWNER = Principal()
"""The user who started this process."""
