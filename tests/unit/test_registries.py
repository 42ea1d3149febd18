"""Which one registry may hear a package's name, for each mix of a project's claims and the user's settings."""

from pathlib import Path

import pytest

from acdc_mcp.packages.installed import NO_REGISTRY, PUBLIC
from acdc_mcp.packages.maven.gradle_scripts import repositories_in
from acdc_mcp.packages.maven.settings import Settings
from acdc_mcp.packages.pypi.indexes import project_claims
from acdc_mcp.packages.registries import Claim, Setup, choose_registry
from acdc_mcp.packages.survey import Survey
from acdc_mcp.sources.failures import SyncError

OURS, MIRROR = "https://ours.test/simple", "https://mirror.test/simple"
WITH_LOGIN = "https://me:secret@Ours.test/simple/"
REFUSALS = {"several": "any of 2", "unknown": "settings lack", "shell": "own shell", "elsewhere": "from git"}


@pytest.mark.parametrize(
    ("locked", "named", "setup", "by_server", "by_command"),
    [
        ([], [], Setup(), "shell", PUBLIC),
        ([], [], Setup(others=[OURS]), "shell", PUBLIC),
        ([], [], Setup(MIRROR), MIRROR, MIRROR),
        ([], [], Setup(OURS, [OURS + "/"]), OURS, OURS),
        ([], [], Setup(extras=[OURS]), "several", "several"),
        ([], [], Setup(MIRROR, [OURS]), "several", "several"),
        ([], [PUBLIC], Setup(), "shell", PUBLIC),
        ([], [PUBLIC], Setup(MIRROR), MIRROR, MIRROR),
        ([], [PUBLIC], Setup(extras=[OURS]), "several", "several"),
        ([], [OURS], Setup(), "unknown", "unknown"),
        ([], [OURS], Setup(MIRROR), "unknown", "unknown"),
        ([], [OURS], Setup(MIRROR, [WITH_LOGIN]), WITH_LOGIN, WITH_LOGIN),
        ([], [OURS], Setup(OURS, [MIRROR]), "several", "several"),
        ([], [PUBLIC, OURS], Setup(MIRROR, others=[OURS]), "several", "several"),
        ([], [PUBLIC, OURS], Setup(OURS), OURS, OURS),
        ([PUBLIC], [], Setup(), PUBLIC, PUBLIC),
        ([PUBLIC], [OURS], Setup(MIRROR, [OURS]), MIRROR, MIRROR),
        ([OURS], [PUBLIC], Setup(MIRROR, [OURS]), OURS, OURS),
        ([OURS], [], Setup(MIRROR), "unknown", "unknown"),
        ([OURS + "/other"], [], Setup(OURS), "unknown", "unknown"),
        ([OURS.replace("https", "http")], [], Setup(OURS), "unknown", "unknown"),
        ([OURS, PUBLIC], [], Setup(others=[OURS]), "several", "several"),
        ([OURS, NO_REGISTRY], [], Setup(OURS), "elsewhere", "elsewhere"),
    ],
)
def test_the_policy(locked, named, setup, by_server, by_command):
    claims = [Claim(each, Path("lock")) for each in locked] + [Claim(each, Path("rc"), False) for each in named]
    for command, expected in (("acdc-mcp files", by_server), ("", by_command)):
        if expected in REFUSALS:
            with pytest.raises(SyncError, match=REFUSALS[expected]) as refusal:
                choose_registry(claims, setup, command)
            assert "/simple" not in str(refusal.value)
        else:
            assert choose_registry(claims, setup, command) == expected


def test_the_user_picks_only_among_the_candidates():
    setup = Setup(extras=[OURS], others=[MIRROR])
    assert [choose_registry([], setup, "", each) for each in ("ours.test", OURS + "/", PUBLIC)] == [OURS, OURS, PUBLIC]
    assert choose_registry([Claim(OURS, Path("lock"))], setup, "", PUBLIC) == OURS
    with pytest.raises(SyncError, match="any of 2"):
        choose_registry([], setup, "", MIRROR)


UV_INDEX = f'[[tool.uv.index]]\nname = "ours"\nurl = "{OURS}"\n'
POETRY_SOURCE = f'[[tool.poetry.source]]\nname = "ours"\nurl = "{OURS}"\n'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"requirements.txt": f"--index-url {OURS}\ntill\n"}, {OURS}),
        ({"requirements.txt": f"# -i {MIRROR}\r\n-i{OURS}\r\n"}, {OURS}),
        ({"requirements.txt": f"-i {MIRROR}\ntill\n--extra-index-url={OURS}\n"}, {MIRROR, OURS}),
        ({"requirements.txt": "-r deploy/base.txt\n", "deploy/base.txt": f"--find-links {OURS}"}, {PUBLIC, OURS}),
        ({"requirements.txt": "-f ./wheels\n"}, set()),
        ({"requirements.txt": "--no-index\n-f ./wheels\n"}, {NO_REGISTRY}),
        ({"environment.yml": f"dependencies:\n- pip:\n  - --extra-index-url {OURS}\n"}, {PUBLIC, OURS}),
        ({"pyproject.toml": UV_INDEX}, {PUBLIC, OURS}),
        ({"pyproject.toml": UV_INDEX + "default = true"}, {OURS}),
        ({"pyproject.toml": UV_INDEX + "explicit = true"}, set()),
        ({"pyproject.toml": UV_INDEX + 'explicit = true\n[tool.uv.sources]\nTill = { index = "ours" }'}, {OURS}),
        ({"pyproject.toml": POETRY_SOURCE}, {OURS}),
        ({"pyproject.toml": POETRY_SOURCE + 'priority = "supplemental"'}, {PUBLIC, OURS}),
        ({"pyproject.toml": POETRY_SOURCE.replace("poetry", "pdm")}, {PUBLIC, OURS}),
        ({"Pipfile": f'[[source]]\nurl = "{OURS}"'}, {OURS}),
    ],
)
def test_what_a_python_project_claims(files, expected, tmp_path):
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    assert {each.registry for each in project_claims(Survey([tmp_path], (), {}), tmp_path, "till")} == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"repositories {{ maven {{ url '{OURS}' }}\n mavenCentral() }}", [OURS, PUBLIC]),
        (f'maven {{ credentials {{ username = "me" }}\n url = uri("{OURS}") }}', [OURS]),
        (f'maven(url = "{OURS}")\n// maven("{MIRROR}")', [OURS]),
        ("maven { url ourUrl }", ["ourUrl"]),
        (f'publishing {{ repositories {{ maven("{OURS}") }} }}', []),
    ],
)
def test_what_a_gradle_script_claims(script, expected):
    assert repositories_in(script) == expected


@pytest.mark.parametrize(
    ("mirror_of", "setup", "ids"),
    [
        ("*", Setup(MIRROR, [MIRROR], [MIRROR]), {MIRROR: "central"}),
        ("central", Setup(MIRROR, [OURS], [OURS, MIRROR]), {OURS: "ours", MIRROR: "central"}),
        ("*,!ours", Setup(MIRROR, [OURS], [OURS, MIRROR]), {OURS: "ours", MIRROR: "central"}),
        ("ours", Setup(PUBLIC, [MIRROR], [MIRROR]), {MIRROR: "ours"}),
    ],
)
def test_mavens_mirrors_take_the_place_of_repositories(mirror_of, setup, ids):
    settings = Settings(
        f"<mirror><id>m</id><mirrorOf>{mirror_of}</mirrorOf><url>{MIRROR}</url></mirror>"
        f"<profile><id>p</id><repositories><repository><id>ours</id><url>{OURS}</url></repository></repositories>"
        "</profile><activeProfile>p</activeProfile>"
    )
    assert (settings.setup(), settings.ids, settings.profiles) == (setup, ids, ["p"])
