"""`go test`, Cargo, RSpec and Rails' own runner."""

import re
from collections.abc import Sequence

from acdc_mcp.frameworks.runners.runner import Folder, Runner, as_arguments
from acdc_mcp.semantics.project import File

_RUST_TEST = re.compile(rb"#\[(?:\w+::)?(?:rs)?test\b")


class GoTest(Runner):
    extensions = (".go",)
    test_functions = re.compile(r"(?:Test(?!Main$)|Benchmark|Example|Fuzz)(?![a-z])")
    program_starters = ("exec", "testscript")
    settings = re.compile(r"go\.(?:mod|sum|work|work\.sum)")

    def is_test(self, file: File) -> bool:
        return file.name.endswith("_test.go") and not re.search(r"/(?:testdata|vendor)/", f"/{file.path}")

    def starts_in(self, folder: Folder) -> bool:
        return folder.has("go.mod")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        packages = sorted({f"./{each}".rpartition("/")[0] for each in paths})
        return ["go", "test", *(["./..."] if is_all else packages)]


class Cargo(Runner):
    extensions = (".rs",)
    test_functions = re.compile("(?!)")
    program_starters = ("cargo_bin", "current_exe", "Command")
    settings = re.compile(r"Cargo\.(?:toml|lock)|build\.rs|rust-toolchain.*")

    def is_test(self, file: File) -> bool:
        """Most tests stand in the file that they test."""
        return bool(_RUST_TEST.search(file.text))

    def starts_in(self, folder: Folder) -> bool:
        return folder.has("Cargo.toml")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        targets = {word for each in paths for word in self._targets(folder, each) or [""]}
        is_all = is_all or "" in targets or bool(re.search(r"\[\[test]]|autotests", folder.text("Cargo.toml")))
        return ["cargo", "test", *([] if is_all else sorted(targets))]

    def _targets(self, folder: Folder, path: str) -> list[str]:
        top, _, rest = path.partition("/")
        name = rest.partition("/")[0].removesuffix(".rs")
        if top == "src":
            programs = ["--bins"] if folder.has("src/main.rs") or name == "bin" else []
            return ["--lib", *programs] if folder.has("src/lib.rs") else programs
        is_target = top == "tests" and ("/" not in rest or folder.has(f"tests/{name}/main.rs"))
        return [f"--test={name}"] if is_target and re.fullmatch(r"[\w-]+", name) else []


class RSpec(Runner):
    extensions: tuple[str, ...] = ("_spec.rb", "spec_helper.rb", "rails_helper.rb")
    test_names = re.compile(r"_(?:spec|test)\.rb$")
    settings = re.compile(r"Gemfile(?:\.lock)?|.*\.gemspec|\.rspec|\.ruby-version")
    program_starters = ("Open3",)
    takes_folders = True

    def starts_in(self, folder: Folder) -> bool:
        return not folder.path or folder.has(".rspec", "Gemfile")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        program = ["bundle", "exec", "rspec"] if folder.has("Gemfile") else ["rspec"]
        # RSpec reads what follows a colon as a line's number, and what is in brackets as an example's.
        is_all = is_all or any(re.search(r"[:\[\]*?{]", each) for each in paths)
        return [*(["bin/rspec"] if folder.has("bin/rspec") else program), *([] if is_all else as_arguments(paths))]

    def set_up_folder(self, root: Folder, file: File) -> Folder | None:
        return root if file.name.endswith("_helper.rb") else None


class Rails(RSpec):
    extensions = ("_test.rb", "test_helper.rb")

    def starts_in(self, folder: Folder) -> bool:
        return folder.has("bin/rails")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        """Plain `test` would leave the system tests out."""
        is_all = is_all or any(re.search(r"[:\[\]*?{]", each) for each in paths)
        return ["bin/rails", *(["test:all"] if is_all else ["test", *as_arguments(paths)])]
