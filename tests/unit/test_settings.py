"""Settings as people type them."""

from pathlib import Path

import pytest

from acdc_mcp.errors import UsageError
from acdc_mcp.settings import OPTIONS, Settings, load_settings

VARIABLES = {option.field: option.variable for option in OPTIONS}


def test_defaults():
    cache = Path.home() / ".acdc-mcp"
    expected = Settings((), cache / "git-repositories", cache / "indexes", True, 1800, 524_288, 60, 10_000, "info")
    assert load_settings({}, {}) == expected
    assert load_settings({}, dict.fromkeys(VARIABLES.values(), " ")) == expected


def test_a_flag_beats_its_variable():
    variables = {"ACDC_MCP_GIT_REPOS_TIMEOUT": "5s", "ACDC_MCP_MAX_REPLY_SIZE": "900"}
    settings = load_settings({"timeout": "7s"}, variables)
    assert (settings.timeout, settings.max_reply_size) == (7, 900)


@pytest.mark.parametrize(
    ("field", "texts", "value"),
    [
        ("urls", ["a,b", " a , b ,, ", "a,\nb\n", "a\r\nb", '["a", "b"]', '"a","b"', "\ufeffa,b"], ("a", "b")),
        ("urls", ["https://h/a https://h/b", "https://h/a; https://h/b"], ("https://h/a", "https://h/b")),
        ("urls", ["/my code/app"], ("/my code/app",)),
        ("auto_update", ["false", " FALSE", "0", "No", "off", '"false"'], False),
        ("update_interval", ["90m", "1h30m", "1H 30M", "1.5h", "5400s"], 5400),
        ("max_file_size", ["2048", "2KB", "2 kb", "2k", "2KiB"], 2048),
        ("max_file_size", ["1.5MB"], 1_572_864),
        ("log_level", ["WARN", "warning\n"], "warning"),
    ],
)
def test_spellings(field, texts, value):
    assert [getattr(load_settings({}, {VARIABLES[field]: text}), field) for text in texts] == [value] * len(texts)


def test_the_home_folder_is_expanded():
    assert load_settings({"cache_dir": "~/x"}, {}).cache_dir == Path.home() / "x"


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *(("update_interval", text) for text in ("30", "0", "-5m", "500ms", "soon", "1..2s")),
        *(("max_file_size", text) for text in ("big", "0", "-1", "1GB", "1,5MB")),
        *(("cache_dir", text) for text in ("${HOME}/x", "%APPDATA%/x", "~no-such-user/x", __file__)),
        ("auto_update", "maybe"),
        ("max_reply_size", "10"),
        ("log_level", "loud"),
    ],
)
def test_a_bad_value_is_named_with_its_setting_and_an_example(field, text):
    with pytest.raises(UsageError) as caught:
        load_settings({}, {VARIABLES[field]: text})
    assert str(caught.value).startswith(f'{VARIABLES[field]}: "{text}" ')
    assert "Example: " in str(caught.value)
