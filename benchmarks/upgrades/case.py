"""A case is one text: its settings in TOML, and then each file of its program under a line `-- PATH --`."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Case:
    name: str
    language: str
    upgrade: str
    """What the product is asked."""
    old: list[str]
    new: list[str]
    """What is installed before and after."""
    files: dict[str, str]
    held_out: bool = False
    renamed: list[str] = field(default_factory=list)
    """For a new major version of a Go module: its old and new import path. The new program has them exchanged."""

    def write(self, folder, is_new):
        for path, text in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text.replace(*self.renamed) if is_new and self.renamed else text)


def cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        settings, *rest = re.split(r"(?m)^-- (\S+) --\n", path.read_text())
        files = dict(zip(rest[::2], rest[1::2], strict=True))
        yield Case(path.stem, path.stem.partition("-")[0], files=files, **tomllib.loads(settings))
