"""pytest gives a test the fixtures that its parameters name, so no reference leads from the one to the other."""

from collections.abc import Iterator

from acdc_mcp.facts.model import Flag
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol


def users_of(resolvers: Resolvers, symbol: Symbol) -> Iterator[tuple[File, str]]:
    """Each test that gets this fixture, also through another, with its file. The name is empty for a whole file."""
    pending = [symbol] if symbol.file.language == "python" and symbol.binding.has(Flag.FIXTURE) else []
    for fixture in pending:
        name = fixture.binding.name
        for file in _in_reach(resolvers, fixture, "test" if fixture.binding.has(Flag.AUTOMATIC) else name):
            if fixture.binding.has(Flag.AUTOMATIC) or f'"{name}"'.encode() in file.text:  # as in `usefixtures`
                yield file, ""
            bindings = file.facts.bindings
            for number, binding in enumerate(bindings):
                if any(bindings[each].name == name for each in binding.parameters):
                    user = Symbol(file, number)
                    pending += [user] if binding.has(Flag.FIXTURE) and user not in pending else []
                    if binding.name.startswith("test") and not binding.has(Flag.FIXTURE):
                        yield file, full_name(user)


def _in_reach(resolvers: Resolvers, fixture: Symbol, word: str) -> list[File]:
    home = fixture.file
    if home.name != "conftest.py":
        return [home]
    inside = (it for it in resolvers.project.holding(word) if it.source == home.source and it.path.endswith(".py"))
    return [each for each in inside if not home.folder or each.path.startswith(f"{home.folder}/")]
