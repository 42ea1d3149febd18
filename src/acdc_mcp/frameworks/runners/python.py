"""pytest, and Django's own runner."""

import re
from collections.abc import Sequence

from acdc_mcp.facts.model import Binding
from acdc_mcp.frameworks.runners.runner import Folder, Runner, as_arguments
from acdc_mcp.semantics.project import File

_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_LAUNCHERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_USES_PYTEST = re.compile(r"(?m)^[^#\n]*(?:(?<![-.\w])|tool\.)pytest\b")
"""It is not found in a comment, in `.pytest_cache` or in `flake8-pytest-style`."""
_LOADED_BY_DJANGO = re.compile(r"/(?:\w*settings\w*|apps|admin|models|manage)\.py$|/(?:settings|migrations|models)/")


def _python(folder: Folder) -> list[str]:
    launcher = next((name for lock, name in _LAUNCHERS.items() if folder.has_lock(lock)), None)
    return [launcher, "run", "python"] if launcher else ["python"]


class Pytest(Runner):
    extensions = (".py",)
    test_names = re.compile(r"^test_|^tests\.py$|_tests?\.py$")
    test_marks = re.compile(rb"\n[ \t]*(?:async )?def test")
    settings = re.compile(
        r"\.?pytest\.(?:ini|toml)|pyproject\.toml|tox\.ini|setup\.(?:py|cfg)|(?:uv|poetry|pdm)\.lock|Pipfile(?:\.lock)?"
        r"|.*(?:requirements|constraints).*\.(?:txt|in)|pylock.*\.toml|\.python-version"
    )
    program_starters = ("subprocess", "runpy", "pytester", "pexpect", "script_runner", "create_subprocess_exec")
    takes_folders = True

    def is_test(self, file: File) -> bool:
        return file.name != "conftest.py" and super().is_test(file)

    def starts_in(self, folder: Folder) -> bool:
        return not folder.path or folder.has(*_CONFIGS, "setup.py", "manage.py")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        # pytest reads `[` and `::` in a path as the start of a test's name.
        is_all = is_all or any("[" in each or "::" in each for each in paths)
        return [*_python(folder), "-m", "pytest", *([] if is_all else as_arguments(paths))]

    def drivers(self, file: File, binding: Binding | None) -> tuple[str, ...]:
        is_django = any(each.startswith("django.") for each in file.header.imports)
        if is_django and (file.name == "admin.py" or file.folder.endswith("/admin")):
            return (r"admin[/:._]",)
        if is_django and binding and binding.name == "urlpatterns":
            return ("client", "Client", "APIClient", "reverse", "resolve", "live_server_url")
        return ()

    def set_up_folder(self, root: Folder, file: File) -> Folder | None:
        if file.name == "conftest.py":
            return Folder.of(file)
        is_loaded = _LOADED_BY_DJANGO.search(f"/{file.path}") and not file.name.startswith("test_")
        return root if is_loaded and root.has("manage.py") else None


class Django(Pytest):
    test_names = re.compile(r"^test.")

    def starts_in(self, folder: Folder) -> bool:
        if "django" not in folder.text("manage.py").lower():
            return False
        texts = (each.text(*_CONFIGS, "requirements.txt", "requirements-dev.txt") for each in folder.upwards())
        return not folder.has("conftest.py", "tests/conftest.py") and not any(map(_USES_PYTEST.search, texts))

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        modules = [each.removesuffix(".py").split("/") for each in paths]
        is_all = is_all or not all(name.isidentifier() for each in modules for name in each)
        # A folder is named by its path, since it need not be a package.
        labels = [".".join(it) if path.endswith(".py") else path for path, it in zip(paths, modules, strict=True)]
        return [*_python(folder), "manage.py", "test", *([] if is_all else labels)]
