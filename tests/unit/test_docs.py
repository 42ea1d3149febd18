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


def test_the_one_host_block_lists_repositories_beside_the_project():
    (block,) = re.findall(r"```json\n(.*?)```", "".join(page.read_text("utf-8") for page in PAGES), re.DOTALL)
    server = json.loads(block)["mcpServers"]["acdc"]
    assert list(server) == ["command", "env"]
    assert list(server["env"]) == ["ACDC_MCP_GIT_REPOS_URLS", "ACDC_MCP_WORKSPACE"]
    assert set(server["env"]) <= {option.variable for option in OPTIONS}


def test_the_readme_has_a_row_for_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/[\w-]+\.md)\) \|", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert sorted(ROOT / page for page in listed) == PAGES[1:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_and_files_that_a_page_names_exist(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\(([\w/]+\.md)", text)
    files = re.findall(r"`(\w+/[\w/]+\.py)`", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert [file for file in files if not any((ROOT / top / file).exists() for top in TOPS)] == []
