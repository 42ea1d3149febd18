"""For fixtures whose lines say what they are. In a comment, `+tag` marks a certain line and `?tag` a possible one."""

import re


def marked(files, tag):
    """Each marked `path:line`, with whether it is certain."""
    mark = re.compile(rf"(?<!\S)([+?]){re.escape(tag)}(?!\S)")
    lines = ((path, *each) for path, text in files.items() for each in enumerate(text.split("\n"), 1))
    found = {f"{path}:{number}": match[1] == "+" for path, number, line in lines if (match := mark.search(line))}
    assert found, f"No line is marked {tag}"
    return found


def listed(reply):
    """The same, from a reply of `find_symbol`."""
    found = {}
    for hit in reply.text.split("\n## ")[1:]:
        header, *rows = hit.split("\n")
        is_possible = False
        for row in rows:
            if row.startswith("("):
                is_possible = bool(re.search(r"possible\)$", row))
            elif number := re.match(r"(\d+): ", row):
                found[f"{header.partition(': ')[2]}:{number[1]}"] = not is_possible
    return found


def place(files, tag):
    """The `path:line` of the one line that is marked `@tag`, to give as `at`."""
    lines = ((path, *each) for path, text in files.items() for each in enumerate(text.split("\n"), 1))
    (found,) = (f"{path}:{number}" for path, number, line in lines if re.search(rf"(?<!\S)@{tag}(?!\S)", line))
    return found
