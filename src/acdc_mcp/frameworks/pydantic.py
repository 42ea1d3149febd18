"""pydantic, whose models take their fields as keywords, under their names or their aliases."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Flag, Kind, Op, Use
from acdc_mcp.frameworks.links import Link, Linked, LinkKind
from acdc_mcp.frameworks.models import FIELD, Models
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Reference, Site
from acdc_mcp.semantics.values import Object, Symbol, Value

NO_FIELD = Reason("it lacks `{detail}`, which {name} requires")
_ALIAS = re.compile(r"""\b(?:validation_)?alias=["'](\w+)["']""")
_TAKES_OTHERS = re.compile(
    r"""def __(?:init|new)__|mode=["'](?:before|wrap)|pre=True|alias_generator|Alias(?:Choices|Path)|table=True"""
    r"""|\b(?:validation_)?alias=(?!["']\w+["'])|model_config = (?!ConfigDict\(|\{)|class Config\("""
)
"""A class that holds one of these may make its fields from other keywords."""
_EXPECTS_ERROR = re.compile(rb"[rR]aises|\btry:|suppress\(")


class Pydantic(Models):
    packages = words = ("pydantic", "pydantic_settings", "sqlmodel")
    roots = {"pydantic.BaseModel", "sqlmodel.SQLModel", "pydantic_settings.BaseSettings"}  # noqa: RUF012
    supplied = (
        r"_\w+|(?:model|parse)_\w+|construct|copy|dict|from_orm|json|schema\w*|validate|metadata|\w+_update|\w+_refs"
    )

    def is_used_by(self, file: File) -> bool:
        """A model's caller need not import pydantic."""
        return self.covers(file)

    def is_closed(self, model: Value) -> bool:
        return super().is_closed(model) and not re.search(r"extra\W+(?:Extra\.)?allow", self._text(model))

    def _text(self, model: Value) -> str:
        return "\n".join(each.text.decode() for each in self.own_classes(model))

    def takes_fields(self, class_: Symbol) -> bool:
        return self.is_model(Object(class_))

    def _fields(self, model: Value) -> dict[str, Symbol]:
        """Maps each keyword that a model takes to its field. An alias comes after the name."""
        found: dict[str, Symbol] = {}
        own = reversed(self.own_classes(model))
        for name in (it for each in own for it in self.resolvers(each.file).members.names(each)):
            field = None if name.startswith(("_", "model_config")) else self.member(model, name)
            if not field or field.binding.has(Flag.STATIC):
                continue
            if field.binding.kind is Kind.VARIABLE and field.binding.type != NONE:
                found |= dict.fromkeys([name, *_ALIAS.findall(field.text.decode())], field)
        return found

    def offers(self, target: Linked) -> Iterator[Link]:
        for link in super().offers(target):
            yield link
            aliases = _ALIAS.findall(target.text.decode()) if isinstance(target, Symbol) else []
            yield from (link._replace(key=each) for each in aliases)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        """Unless a model forbids other keywords, it silently drops them."""
        for call, (model,) in self.constructions(file):
            fields, text = self._fields(model), self._text(model)
            is_strict = bool(re.search(r"extra\W+(?:Extra\.)?forbid", text)) and not _TAKES_OTHERS.search(text)
            for each in call.keywords:
                field, name = fields.get(each.name), each.name
                if field:
                    yield each.link(FIELD, field, Use.WRITE)._replace(key=name)
                else:
                    yield self.field(each, name, (model,), is_strict=is_strict)
        for call in self.calls(file, "field_validator", "validator", "field_serializer"):
            if (owner := call.container) and self.is_model(Object(owner)) and not call.option("check_fields"):
                yield from (self.field(each, each.name, (Object(owner),)) for each in call.arguments)

    def problems(self, site: Site) -> Iterator[Problem]:
        """Finds a call that leaves out a required field. Settings may get theirs from the environment."""
        if not (isinstance(site, Reference) and site.call and site.name[:1].isupper()):
            return
        made, exprs = site.checks.types.instance(site.file, site.number), site.facts.exprs
        if len(made) != 1 or not self.is_closed(made[0]) or "pydantic_settings.BaseSettings" in self.bases(made[0]):
            return
        line = site.file.line_at(site.at)
        is_expected = _EXPECTS_ERROR.search(site.file.text, site.file.span_of_line(max(line - 3, 1))[0], site.at)
        has_positional = any(exprs[it].op is not Op.KEYWORD for it in site.call.args)
        if is_expected or has_positional or _TAKES_OTHERS.search(self._text(made[0])):
            return
        fields = self._fields(made[0])
        given = {fields.get(each) for each in site.facts.fields(site.call)}
        for field, keyword in {field: keyword for keyword, field in fields.items()}.items():
            if field not in given and self._is_required(field):
                yield Problem(NO_FIELD, Certainty.LIKELY, site.name, keyword, symbol=field)

    def _is_required(self, field: Symbol) -> bool:
        """The first version gives an optional field the default None, and an alias of a type may hold a default."""
        value, text = self.initializer(field), field.text.decode()
        if re.search(r"\b(?:default(?:_factory)?=|Optional|None|Any)", text):
            return False
        written = value.beside(field.binding.type)
        if any(b"default" in each.text and each.binding.kind is not Kind.CLASS for each in written.symbols):
            return False
        return "=" not in text or (value.method == "Field" and value.argument(0).written in ("", "..."))
