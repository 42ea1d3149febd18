"""What all tools share: how their arguments are declared, described and checked.

These are dataclasses, since importing pydantic would take longer than a whole search by command.
"""

from dataclasses import field, fields, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Self

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted
from acdc_mcp.records import Record

if TYPE_CHECKING:
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply

_LONGEST_TEXT = 4096
_LARGEST_NUMBER = 10**9
_SWITCHES = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_TOPICS = {"query", "name", "symbol", "path", "repo"}
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


class Argument(Record):
    """One argument of a tool. Its type is that of its default."""

    description: str
    default: str | int | bool
    is_required: bool = False
    choices: tuple[str, ...] = ()
    least: int = 0
    most: int = _LARGEST_NUMBER
    """The largest number, or the greatest length of a text."""

    def schema(self) -> dict[str, Any]:
        """Flat and brief: some hosts reject unions, and every word here costs each conversation."""
        schema: dict[str, Any] = {"type": _JSON_TYPES[type(self.default)]}
        if self.description:
            schema["description"] = self.description
        if self.choices:
            schema["enum"] = list(self.choices)
        if self.default:
            schema["default"] = self.default
        if self.least:
            schema["minimum"] = self.least
        if type(self.default) is int and self.most != _LARGEST_NUMBER:
            schema["maximum"] = self.most
        if isinstance(self.default, str) and _LONGEST_TEXT < self.most < _LARGEST_NUMBER:
            schema["maxLength"] = self.most
        return schema

    def read(self, value: Any) -> str | int | bool:
        """Takes any spelling that agents and shells send, such as "5" for 5. A ValueError says what is wrong."""
        if isinstance(self.default, bool):
            if (switch := _SWITCHES.get(str(value).strip().lower())) is None:
                raise ValueError("should be true or false")
            return switch
        return self._number(value) if isinstance(self.default, int) else self._text(value)

    def _number(self, value: Any) -> int:
        try:
            number = int(str(value).strip().removesuffix(".0"))
        except ValueError:
            raise ValueError("should be a whole number") from None
        if not self.least <= number <= self.most:
            raise ValueError(f"should be from {self.least} to {self.most}")
        return number

    def _text(self, value: Any) -> str:
        if type(value) not in (str, int, float):
            raise ValueError("should be text")
        text = str(value).encode(errors="replace").decode()  # a lone surrogate in a reply would end the server
        if self.choices:
            text = text.strip().lower()
            if text not in self.choices:
                raise ValueError(f"should be one of: {', '.join(self.choices)}")
        if len(text) > self.most:
            raise ValueError(f"should have at most {self.most} characters")
        return text


def _declared(argument: Argument) -> Any:
    return field(default=argument.default, metadata={"argument": argument})


def text_field(description: str, *, is_required: bool = False, longest: int = _LONGEST_TEXT) -> Any:
    return _declared(Argument(description, "", is_required, most=longest))


def number_field(default: int, description: str, least: int = 0, most: int = _LARGEST_NUMBER) -> Any:
    return _declared(Argument(description, default, least=least, most=most))


def choice_field(description: str, *choices: str) -> Any:
    """The first choice is the default."""
    return _declared(Argument(description, choices[0], choices=choices))


def switch_field(description: str) -> Any:
    return _declared(Argument(description, False))


class Tool(Record):
    """An instance holds the checked arguments of one call."""

    tool: ClassVar[str]
    description: ClassVar[str]
    needs_packages: ClassVar[bool] = False
    """Whether its command must wait for every package to be indexed, even if own code has an answer."""
    has_filters: ClassVar[bool] = False
    """Whether an argument can make a slow call quicker, by narrowing the files that it reads."""
    given: frozenset[str] = frozenset()
    """The arguments that the caller set. The others have their defaults."""

    def answer(self, request: "Request") -> "Reply":
        """Calls `answer` in `tools/<tool>.py`. It is loaded only now, so a tool that is not used costs nothing."""
        paths = [getattr(self, name) for name in sorted(self.given & {"path", "at"})]
        aimed: dict[str, Any] = {"repo": request.aim(getattr(self, "repo", ""), paths)}
        request.budget.has_filters = self.has_filters
        request.topic = " ".join(getattr(self, name) for name in sorted(self.given & _TOPICS))
        with request.cleanups:
            reply: Reply = import_module(f"acdc_mcp.tools.{self.tool}").answer(replace(self, **aimed), request)
        return reply

    @classmethod
    def arguments(cls) -> dict[str, Argument]:
        cls.make_dataclass()
        return {each.name: each.metadata["argument"] for each in fields(cls) if each.metadata}

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        arguments = cls.arguments()
        schema = {"type": "object", "properties": {name: each.schema() for name, each in arguments.items()}}
        return {**schema, "required": [name for name, each in arguments.items() if each.is_required]}

    @classmethod
    def check(cls, given: dict[str, Any]) -> Self:
        given = {name: value for name, value in given.items() if value not in (None, "", [])}
        arguments = cls.arguments()
        for one, other in (("symbol", "name"), ("name", "symbol")):  # the tools differ in what they call it
            if one in given and one not in arguments and other in arguments and other not in given:
                given[other] = given.pop(one)
        values: dict[str, Any] = {}
        problems = [
            f"{cls.tool} has no argument {quoted(name)}. It takes: {', '.join(arguments)}."
            for name in given
            if name not in arguments
        ]
        for name, argument in arguments.items():
            try:
                if name in given:
                    values[name] = argument.read(_tidied(name, given[name]))
                elif argument.is_required:
                    raise ValueError("is required")
            except ValueError as error:
                problems.append(f"`{name}` {error}. {argument.description}".strip())
        if problems:
            raise UsageError(" ".join(problems[:5]))
        return cls(given=frozenset(values), **values)


def _tidied(name: str, value: Any) -> Any:
    """Agents send lists where commas are meant, and names with spaces around them."""
    if name in ("repo", "extension", "path") and isinstance(value, list):
        value = ",".join(map(str, value))
    if name in ("repo", "name", "symbol") and isinstance(value, str):
        return value.strip()
    return value
