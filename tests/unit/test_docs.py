"""The docs keep in step with the code."""

import json
import re
from pathlib import Path

import pytest

from acdc_mcp.search import weights
from acdc_mcp.settings import OPTIONS
from acdc_mcp.tools import TOOLS

ROOT = Path(__file__).parents[2]
TOPS = [".", "src/acdc_mcp", "tests"]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def section(page, title):
    return (ROOT / "docs" / page).read_text("utf-8").split(f"\n## {title}\n")[1].split("\n## ")[0]


def rows(text, columns):
    """The first cells of each table row that starts with code."""
    lines = [line for line in text.splitlines() if line.startswith("| `")]
    return [tuple(cell.strip(" `") for cell in line.split("|")[1 : 1 + columns]) for line in lines]


def test_settings():
    expected = [(option.flag, option.variable, option.default) for option in OPTIONS]
    assert rows(section("configuration.md", "Settings"), 3) == expected


@pytest.mark.parametrize("tool", TOOLS)
def test_tool_arguments(tool):
    fields = TOOLS[tool].arguments().items()
    expected = [(name, "required" if field.is_required else str(field.default).lower()) for name, field in fields]
    page = "versions.md" if tool in ("compare_versions", "search_history") else "tools.md"
    assert rows(section(page, f"`{tool}`"), 2) == expected


def test_signals_and_their_weights():
    documented = {name: float(weight) for name, weight in rows(section("ranking.md", "Signals"), 2)}
    roles = {role.name.lower(): factor for role, factor in weights.ROLE_FACTORS.items()}
    assert documented == weights.WEIGHTS | weights.FACTORS | weights.TERM_WEIGHTS | roles


def test_the_one_host_block_is_only_the_command():
    (block,) = re.findall(r"```json\n(.*?)```", "".join(page.read_text("utf-8") for page in PAGES), re.DOTALL)
    assert list(json.loads(block)["mcpServers"]["acdc"]) == ["command"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_and_files_that_a_page_names_exist(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\(([\w/]+\.md)", text)
    files = re.findall(r"`(\w+/[\w/]+\.py)`", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert [file for file in files if not any((ROOT / top / file).exists() for top in TOPS)] == []
