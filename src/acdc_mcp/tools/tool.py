"""What all tools share: how their arguments are described and checked."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted

if TYPE_CHECKING:
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply

LONGEST_TEXT = 4096
_LARGEST_NUMBER = 10**9
_CHOICES = ("mode", "output", "show")

ANY_REPO = "Only names that hold this text. a,b is either; !a excludes; =a is that whole name; a@v1.2 is that version."
ONE_REPO = "A name, or a unique part of it; name@ref for another version. Optional where the rest is unambiguous."
PROJECT = "A name, or a unique part of it."
EXTENSION = "Only these file types: py, or ts,tsx."
PATHS = "Only this folder, file or gitignore-style glob. Several with commas; ! excludes: src/,!*_test.go"


def text_field(description: str) -> Any:
    return Field("", max_length=LONGEST_TEXT, description=description)


def number_field(default: int, description: str, least: int = 0, most: int = _LARGEST_NUMBER) -> Any:
    return Field(default, ge=least, le=most, description=description)


class Tool(BaseModel):
    """An instance holds the checked arguments of one call."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
    tool: ClassVar[str]
    description: ClassVar[str]

    @abstractmethod
    def answer(self, request: "Request") -> "Reply":
        """Imports what it needs only now, so that listing the tools is quick and an unused one costs no memory."""

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        """Flat and without titles: some hosts reject unions, and every word here costs each conversation."""
        schema = cls.model_json_schema()
        for each in schema["properties"].values():
            del each["title"]
            for key, unremarkable in (("default", ""), ("maximum", _LARGEST_NUMBER), ("maxLength", LONGEST_TEXT)):
                if each.get(key) == unremarkable:
                    del each[key]
        return {"type": "object", "properties": schema["properties"], "required": schema.get("required", [])}

    @classmethod
    def check(cls, given: dict[str, Any]) -> Self:
        try:
            return cls(**{name: _plain(name, value) for name, value in given.items() if value not in (None, "", [])})
        except ValidationError as error:
            raise UsageError(" ".join(map(cls._explain, error.errors()[:5]))) from None

    @classmethod
    def _explain(cls, error: Any) -> str:
        name = str(error["loc"][0])
        if name not in cls.model_fields:
            return f"{cls.tool} has no argument {quoted(name)}. It takes: {', '.join(cls.model_fields)}."
        reason = "is required" if error["type"] == "missing" else error["msg"].partition(" ")[2]
        return f"`{name}` {reason}. {cls.model_fields[name].description}"


def _plain(name: str, value: Any) -> Any:
    """Agents send lists where commas are meant, and capitals where none are."""
    if name in ("repo", "extension", "path") and isinstance(value, list):
        value = ",".join(map(str, value))
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()
        value = value.strip() if name in ("repo", "name", "symbol", *_CHOICES) else value
        return value.lower() if name in _CHOICES else value
    return value
