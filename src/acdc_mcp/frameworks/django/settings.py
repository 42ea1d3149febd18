"""Django's `settings.X`, which is the `X` of the project's own settings module."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import Expr, Kind, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, LinkKind, Resolved
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Reference
from acdc_mcp.semantics.values import Found, Referents, Symbol, Value, top_level

SETTING = Resolved("setting")
_MODULE = re.compile(r"(?:^|/)(?:settings/\w+|(?:\w+_)?settings(?:_\w+)?)\.py$")


def settings_named(user: File, name: str) -> list[Symbol]:
    """Finds a setting in each settings module, since which of them is in force is decided at run time."""
    files = (each for each in user.project.own_holding(name, user.source) if _MODULE.search(each.path))
    found = (each for file in files for each in top_level(file, name))
    return [each for each in found if each.binding.kind is not Kind.IMPORT]


class DjangoSettings(Framework):
    packages = words = ("django",)
    languages = ("python",)
    kinds = (SETTING,)

    def _is_setting(self, file: File, expr: Expr) -> bool:
        names = self.resolvers(file).names
        return expr.name.isupper() and "django.conf.settings" in names.imported_as(file, expr.of)

    def refine_member(self, receiver: Value, file: File, expr: Expr, found: Referents) -> Referents | None:
        return (list(map(Found, settings_named(file, expr.name))) or None) if self._is_setting(file, expr) else None

    def absence(self, site: Reference) -> Certainty | None:
        """A setting that the project does not define may have a default in Django."""
        return Certainty.HINT if self._is_setting(site.file, site.expr) else None

    def can_name(self, symbol: Symbol) -> bool:
        return symbol.binding.name.isupper() and bool(_MODULE.search(symbol.file.path))

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        readers = self.calls(file, "getattr", "hasattr")
        names = [(it.argument(1), Use.READ) for it in readers if "django.conf.settings" in it.argument(0).imported_as]
        names += ((it, Use.WRITE) for each in self.calls(file, "override_settings", "settings") for it in each.keywords)
        for node, use in names:
            if node.name.isupper():
                yield from (node.link(SETTING, each, use) for each in settings_named(file, node.name))
