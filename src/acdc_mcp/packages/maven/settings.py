"""The repositories in the user's `settings.xml`, and the id by which Maven reaches each with the right login."""

import re
from urllib.parse import urlsplit

from acdc_mcp.packages.installed import PUBLIC
from acdc_mcp.packages.registries import Setup

CENTRAL = "central"


class Settings:
    def __init__(self, xml: str) -> None:
        xml = re.sub(r"(?s)<!--.*?-->", "", xml)
        self._mirrors = [_fields(each) for each in _elements(xml, "mirror")]
        self.profiles: list[str] = []
        """The ids of those that name repositories."""
        self.for_plugins = ""
        """The `pluginRepository` elements of the active ones among them."""
        self.addresses = {each["id"]: each["url"] for each in self._mirrors if "id" in each and "url" in each}
        self.ids: dict[str, str] = {}
        """For each address, the id of a repository that Maven would send there."""
        self._asked = {CENTRAL: PUBLIC}
        for profile in (each for each in _elements(xml, "profile") if "<repository>" in each):
            self._add_profile(profile, _elements(xml, "activeProfile"))
        for name in (CENTRAL, *(name for each in self._mirrors for name in _patterns(each)), "acdc-mcp"):
            if re.fullmatch(r"[\w.-]+", name) and (mirror := self._mirror_of(name, "")):
                self.ids.setdefault(mirror, name)

    def setup(self) -> Setup:
        default, *extras = (self._mirror_of(name, address) or address for name, address in self._asked.items())
        return Setup(default, [each for each in extras if each in self.ids], list(self.ids))

    def _add_profile(self, xml: str, active: list[str]) -> None:
        name = _fields(re.sub(r"(?s)<(repositories|pluginRepositories)>.*?</\1>", "", xml)).get("id", "default")
        self.profiles.append(name)
        repositories = {each.get("id", ""): each.get("url", "") for each in map(_fields, _elements(xml, "repository"))}
        self.addresses = repositories | self.addresses
        self.ids |= {url: each for each, url in repositories.items() if not self._mirror_of(each, url)}
        if name in active or "<activation>" in xml:
            self._asked |= repositories
            self.for_plugins += re.sub("//[^/<]*@", "//", "".join(_elements(xml, "pluginRepositories")))

    def _mirror_of(self, name: str, address: str) -> str:
        """The address of the mirror that takes a repository's place. One that names it wins over any pattern."""
        is_external = urlsplit(address).hostname not in ("localhost", "127.0.0.1")
        fitting = {name, "*", "external:*"} if is_external else {name, "*"}
        for mirror in sorted(self._mirrors, key=lambda each: _patterns(each) != [name]):
            if f"!{name}" not in _patterns(mirror) and fitting.intersection(_patterns(mirror)):
                return mirror.get("url", "")
        return ""


def _elements(xml: str, tag: str) -> list[str]:
    return [each.strip() for each in re.findall(rf"(?s)<{tag}>(.*?)</{tag}>", xml)]


def _fields(xml: str) -> dict[str, str]:
    return dict(re.findall(r"<(id|url|mirrorOf)>\s*([^<]*[^<\s])", xml))


def _patterns(mirror: dict[str, str]) -> list[str]:
    return mirror.get("mirrorOf", "").replace(",", " ").split()
