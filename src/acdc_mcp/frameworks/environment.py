"""An environment variable, from where `.env.example` or a YAML file sets it to the code that reads it."""

import re
from collections.abc import Iterable, Iterator

from acdc_mcp.facts.model import Region
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, Named, read_at
from acdc_mcp.semantics.project import File


class _Variables(LinkKind):
    def words(self, provided: Link) -> Iterable[str]:
        return provided.key, "BaseSettings"


VARIABLE = _Variables("environment variable")
_READ = re.compile(rb"(?:(?i:env\w*)(?:(?:\.|::)\w+)?!?[(\[]\s*[\"'`]|\benv(?:\??\.|:\"))([A-Z][A-Z0-9_]+)\b")
"""It matches `getenv("A")`, `environ["A"]`, `env::var("A")`, `process.env.A`, Go's tag `env:"A"`, and their kin."""
_SETTINGS = re.compile(rb"(?m)^class \w+\(.*BaseSettings.*\n((?:[ \t].*\n?|\n)+)")
_FIELD = re.compile(rb"(?m)^(?:    |\t)(\w+):")


class Environment(Framework):
    words = ("env", "environ", "getenv", "LookupEnv", "GetEnvironmentVariable", "BaseSettings")
    kinds = (VARIABLE,)

    def offers(self, target: Linked) -> Iterator[Link]:
        if isinstance(target, Named) and target.file.traits.kind == "data":
            name = target.full_name.rpartition(".")[2]
            if name.isupper():
                yield Link(VARIABLE, name, target.file, 0, target=target)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        """The fields of pydantic's settings are read from the environment, in any letter case and after a prefix."""
        if file.traits.is_code:
            for match in _READ.finditer(file.text):
                if not (file.has_facts and file.facts.region_at(match.start()) is Region.COMMENT):
                    yield read_at(VARIABLE, file, match)
        if file.language != "python":
            return
        for body in _SETTINGS.finditer(file.text):
            prefix = b"".join(re.findall(rb"env_prefix\W+(\w+)[\"']", body[1])[:1])
            for field in _FIELD.finditer(file.text, *body.span(1)):
                yield read_at(VARIABLE, file, field)._replace(key=(prefix + field[1]).decode().upper())
