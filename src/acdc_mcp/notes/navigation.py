"""Notes on definitions and their uses."""

from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable, some

_NO_ROUTES = "No routes were found. The framework may be one whose routes are not read, so search for the path."


class OnlyGuessed(Note):
    """A definition that no parser confirmed is among those shown."""

    def sentence(self) -> str:
        return 'A "word match" looks like a definition, in a file that has no parser or does not parse.'


class PartlyParsed(Note):
    path: str

    def sentence(self) -> str:
        return f"A large file that holds the name did not parse whole, and may define it: {self.path}."


class UnlikelyFilesLeft(Note):
    """Files that hold a name, did not look like defining it, and were not parsed."""

    count: int

    def sentence(self) -> str:
        files = plural(self.count, "more file")
        return f"{files} with the name did not look like defining it, and were not parsed. To be sure, narrow `path`."


class Inherited(Note):
    type_name: str
    member: str

    def sentence(self) -> str:
        return printable(f"{self.type_name} inherits it: {self.type_name} → {self.member}.")


class NoSourceHere(Note):
    full_name: str

    def sentence(self) -> str:
        return printable(f"It is {self.full_name}, which is built in, or whose source is not among what is searched.")


class NotResolved(Note):
    path: str
    line: int

    def sentence(self) -> str:
        return f"What {self.path}:{self.line} means is not certain. These are the definitions that it could mean."


class ByNameAlone(Note):
    """Uses of a name that has no definition."""

    def sentence(self) -> str:
        return "No definition was found, so these go by the name alone."


class CallsFiltered(Note):
    """What `passing` made of the calls."""

    left_out: int
    unknown: int
    knows_parameters: bool

    def sentence(self) -> str:
        text = f"`passing` left out {plural(self.left_out, 'call')}."
        if self.unknown:
            text += f" The arguments of {self.unknown} could not be told, so those are listed as possible."
        return text if self.knows_parameters else f"{text} Its parameters are not known, so only keywords count."


class NoResolver(Note):
    language: str

    def sentence(self) -> str:
        return f"Names are not resolved in {self.language or 'this language'}, so nothing there is certain."


class SeveralDefinitions(Note):
    places: tuple[tuple[str, str, int], ...]
    """The first ones' full names, paths and lines."""
    count: int
    may_be_more: bool

    def sentence(self) -> str:
        places = ", ".join(printable(f"{name} ({path}:{line})") for name, path, line in self.places)
        more = " and others" if self.may_be_more or self.count > len(self.places) else ""
        return f"These are of {plural(self.count, 'definition')}: {places}{more}. For one, qualify it or give `at`."


class OtherDefinitions(Note):
    """Those found only by dropping the qualifier, or the parameters."""

    name: str
    places: tuple[tuple[str, str, str, str], ...]
    """Each one's kind, container, signature and path."""
    more: int
    are_overloads: bool

    def sentence(self) -> str:
        more = f"; and about {self.more} more" if self.more else ""
        if self.are_overloads:
            return printable(f"Its overloads are: {'; '.join(signature for _, _, signature, _ in self.places)}{more}.")
        labels = (f"{kind}{f' in {outer}' if outer else ''} ({path})" for kind, outer, _, path in self.places)
        return printable(f"Without its qualifier, {self.name} is defined as: {'; '.join(labels)}{more}.")


class NearNames(Note):
    names: tuple[str, ...]

    def sentence(self) -> str:
        return f"Near names: {', '.join(self.names)}."


class OtherSpellings(Note):
    files_by_spelling: tuple[tuple[str, int], ...]

    def sentence(self) -> str:
        counts = (f"{name} ({plural(files, 'file')})" for name, files in self.files_by_spelling)
        return f"Also spelled: {', '.join(counts)}."


class NothingToImplement(Note):
    def sentence(self) -> str:
        return 'Only a type or a method has implementations. Use show="callers" or show="definitions".'


class NamesakesNotListed(Note):
    """Lines with a renamed name were not called leftovers, since other code declares that name too."""

    names: tuple[str, ...]

    def sentence(self) -> str:
        return printable(
            f"Other code declares {', '.join(self.names[:3])} too, so only the lines that name the changed one are "
            "listed as left behind. find_symbol shows the others."
        )


class RoutesMeant(Note):
    routes: tuple[str, ...]
    """Each has its method, its path and the place that declares it."""
    total: int

    def sentence(self) -> str:
        if not self.routes:
            return f'name="/*" lists the {plural(self.total, "route")} that were found.' if self.total else _NO_ROUTES
        return printable(f"It matches {some(self.routes, 5)}.")


class NearRoutes(Note):
    routes: tuple[str, ...]

    def sentence(self) -> str:
        return printable(f"Near routes: {some(self.routes, 5)}.")


class BuiltAtRunTime(Note):
    count: int

    def sentence(self) -> str:
        return f"A part of the path is built at run time in {plural(self.count, 'route')}, and is shown as …"
