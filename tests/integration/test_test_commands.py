"""The commands that `find_impact` prints run the whole set, and nothing else, in the real runners."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import Cache, Upstream
from support.programs import need

POM = (Path(__file__).parents[1] / "fixtures/runners/pom.xml").read_text()
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
AWKWARD = ["-dash", "a b$(x)'é", "(v1)+"]
"""A shell or a runner would read these as an option, a command and a regex."""


def python(folder, names, start="", test="def test_it():\n    print('RAN {tag}.', lib.{used}())\n"):
    files = {f"{folder}/lib.py": "def pay():\n    return 1\n\n\ndef other():\n    return 2\n"}
    for name, tag, used in names:
        files[f"{folder}/{name}"] = f"import lib\n{start}\n" + test.format(tag=tag, used=used)
    return files


def script(folder, manifest, start, library):
    files = {f"{folder}/package.json": manifest, f"{folder}/lib.js": library}
    for number, name in enumerate([*AWKWARD, "w", "x", "y"]):
        used = "pay" if name in AWKWARD else "other"
        test = f"test('t', () => console.log('RAN {number}.', {used}()))"
        files[f"{folder}/{name}.test.js"] = f"{start % used}\n{test}\n"
    return files


def java(folder, build):
    files = {f"{folder}/{name}": text for name, text in build.items()}
    for number, name in enumerate(["Pay", "Other", "Third"]):
        start, test = f"package {folder};\npublic class {name}", f'System.out.println("RAN {number}." + {name}.of());'
        files[f"{folder}/src/main/java/{folder}/{name}.java"] = f"{start} {{ static int of() {{ return 1; }} }}\n"
        files[f"{folder}/src/test/java/{folder}/{name}Test.java"] = (
            f"{start}Test {{ @org.junit.Test public void runs() {{ {test} }} }}\n"
        )
    return files


GRADLE = """\
plugins { id 'java' }
def jars = fileTree(System.getenv('JARS')) { include 'junit/junit/4.13.2/*.jar', 'org/hamcrest/**/*.jar' }
dependencies { testImplementation jars }
test { testLogging.showStandardStreams = true }
"""
PYTESTS = [
    (f"{name}/test_{tag}.py", tag, "pay" if name in AWKWARD else "other") for tag, name in enumerate([*AWKWARD, *"wxy"])
]
FILES = {
    **python("py lib", PYTESTS),
    "py lib/pytest.ini": "[pytest]\naddopts = -s\n",
    **python(
        "site",
        [("shop/test_a.py", 0, "pay"), ("shop/tests.py", 1, "other"), ("shop/test_c.py", 2, "other")],
        "from django.test import SimpleTestCase\n",
        "class It(SimpleTestCase):\n    def test_it(self):\n        print('RAN {tag}.', lib.{used}())\n",
    ),
    "site/shop/__init__.py": "",
    "site/manage.py": "import django.conf, django.core.management as m\n\ndjango.conf.settings.configure()\n"
    "m.execute_from_command_line()\n",
    **script(
        "vite",
        '{"type": "module", "scripts": {"test": "vitest --no-isolate --pool=threads --maxWorkers=1"}}',
        "import { test } from 'vitest'\nimport { %s } from './lib.js'",
        "export function pay() { return 1 }\nexport function other() {}\n",
    ),
    **script(
        "jest",
        '{"devDependencies": {"jest": "29"}, "jest": {"maxWorkers": 1, "transform": {}}}',
        "const { %s } = require('./lib.js')",
        "exports.pay = function () { return 1 }\nexports.other = function () {}\n",
    ),
    "go/go.mod": "module example.com/shop\n",
    "go/pay/pay.go": "package pay\n\nfunc Pay() int { return 1 }\n",
    "go/pay/pay_test.go": 'package pay\n\nimport "testing"\n\nfunc TestP(t *testing.T) { t.Error("RAN 0.", Pay()) }\n',
    "go/other/other_test.go": 'package other\n\nimport "testing"\n\nfunc TestO(t *testing.T) { t.Error("RAN 1.") }\n',
    **java("maven", {"pom.xml": POM}),
    **java("gradle", {"build.gradle": GRADLE, "settings.gradle": ""}),
    "rust/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "rust/src/lib.rs": "pub fn pay() -> i32 { return 1; }\n",
    "rust/tests/paying.rs": '#[test]\nfn pays() { println!("RAN 0. {}", shop::pay()); }\n',
    "rust/tests/other.rs": '#[test]\nfn other() { println!("RAN 1."); }\n',
    "ruby/.rspec": "",
    "ruby/lib/till.rb": "class Till\n  def pay\n    return 1\n  end\nend\n",
    "ruby/spec/a b_spec.rb": 'require "till"\nRSpec.describe(Till) { it("pays") { puts "RAN 0.", Till.new.pay } }\n',
    "ruby/spec/other_spec.rb": 'RSpec.describe("other") { it("runs") { puts "RAN 1." } }\n',
}
QUOTED = "./'(v1)+%s' ./-dash%s 'a b$(x)'\"'\"'é%s'".replace("./'", "'./")
CASES = {
    "py lib/lib.py": (
        "vitest",
        "012",
        "cd 'py lib' && python -m pytest " + QUOTED % tuple(f"/test_{n}.py" for n in "201"),
    ),
    "site/lib.py": ("vitest", "0", "cd site && python manage.py test shop.test_a"),
    "vite/lib.js": ("vitest", "012", "cd vite && npm test -- --run " + QUOTED % ((".test.js",) * 3)),
    "jest/lib.js": ("vitest", "012", "cd jest && npx jest --runTestsByPath " + QUOTED % ((".test.js",) * 3)),
    "go/pay/pay.go": ("go", "0", "cd go && go test ./pay"),
    "maven/src/main/java/maven/Pay.java": ("vitest", "0", "cd maven && mvn test -Dtest=PayTest"),
    "gradle/src/main/java/gradle/Pay.java": ("gradle", "0", "cd gradle && gradle :test --tests PayTest"),
    "rust/src/lib.rs": ("cargo", "0", "cd rust && cargo test --test=paying"),
    "ruby/lib/till.rb": ("rspec", "0", "cd ruby && rspec 'spec/a b_spec.rb'"),
}
"""For each edited file: a program that must be installed, the tests that must run, and the command."""


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    projects = Upstream(folder / "projects")
    projects.commit(FILES)
    with Cache(folder / "cache") as cache:
        projects.server = cache.serve(workspace=projects.path)
        yield projects


def offline(tmp_path):
    """The variables by which each runner finds what `install_runners.sh` installed, and downloads nothing."""
    runners = Path(os.readlink(need("vitest"))).parents[2]
    java = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto"
    (tmp_path / "gradle.properties").write_text("org.gradle.daemon=false\norg.gradle.jvmargs=\n")
    return runners, {
        "PATH": f"{runners / 'python/bin'}:{os.environ['PATH']}",
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
        "MAVEN_OPTS": f"{java} -Dmaven.repo.local={runners / 'maven'}",
        "JAVA_TOOL_OPTIONS": java,
        "GRADLE_USER_HOME": str(tmp_path),
        "GOCACHE": str(runners / "go-cache"),
        # With the options by which `.ci/run` builds Zoekt, most of Go's library is in that cache.
        "GOFLAGS": "-vet=off '-gcflags=all=-N -l -dwarf=false'",
        "CGO_ENABLED": "0",
        "JARS": str(runners / "maven"),
    }


@pytest.mark.parametrize("path", CASES)
def test_a_command_runs_the_whole_set_and_no_other_test(projects, tmp_path, path):
    program, expected, command = CASES[path]
    (projects.path / path).write_text(FILES[path].replace("return 1", "return 3"))
    text = projects.server.call("find_impact").text
    (projects.path / path).write_text(FILES[path])
    assert re.findall(r"^cd .*", text, re.MULTILINE) == [command]

    need(program)
    copy, variables = tmp_path / "copy", {"RUST_TEST_NOCAPTURE": "1", "RUSTUP_HOME": RUSTUP_HOME}
    projects.git("clone", "--quiet", ".", copy)
    if program in ("vitest", "gradle", "go"):
        runners, variables = offline(tmp_path)
        (copy / "node_modules").symlink_to(runners / "node_modules")
    if path.startswith("maven"):
        (copy / "maven/.mvn").mkdir()
        (copy / "maven/.mvn/maven.config").write_text("--offline")
    done = subprocess.run(command, shell=True, cwd=copy, env=os.environ | variables, capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert "".join(sorted(set(re.findall(r"RAN (\d)\.", output)))) == expected, output
    assert done.returncode == (program == "go"), output  # Go shows only what a failing test prints


def test_each_test_gets_the_runner_that_its_project_uses(upstream, cache):
    script = "import { pay } from '../lib.js'\ntest('t', () => pay())\n"
    files = {
        "site/manage.py": "import django\n",
        "site/pyproject.toml": '# no pytest\n[tool.ruff]\nexclude = [".pytest_cache"]\n[tool.flake8-pytest-style]\n',
        "site/lib.py": "def pay():\n    return 1\n",
        "site/test_a.py": "import lib\ndef test_it():\n    lib.pay()\n",
        "web/package.json": '{"devDependencies": {"vitest": "3"}}',
        "web/playwright.config.ts": 'export default { testDir: "./e2e" }\n',
        "web/cypress.config.js": "export default {}\n",
        "web/cypress/e2e/a.cy.js": script,
        "web/cypress/e2e/b.cy.js": "it('t', () => {})\n",
        "web/lib.js": "export function pay() { return 1 }\n",
        "web/unit/a.test.js": script,
        "web/e2e/a (1).spec.js": script,
        "web/e2e/b.spec.js": "test('t', () => {})\n",
        "rails/bin/rails": "",
        "rails/lib/till.rb": "class Till\n  def ring\n    return 1\n  end\nend\n",
        "rails/test/test_helper.rb": "",
        "rails/test/till_test.rb": 'class TillTest\n  test("rings") { Till.new.ring }\nend\n',
        "rails/test/other_test.rb": "class OtherTest\nend\n",
    }
    upstream.commit(files)
    for path in ("site/lib.py", "web/lib.js", "rails/lib/till.rb"):
        (upstream.path / path).write_text(files[path].replace("return 1", "return 3"))
    assert json.loads(cache.cli("impact", "--json", workspace=upstream.path).stdout)["test_commands"] == [
        "cd rails && bin/rails test test/till_test.rb",
        "cd site && python manage.py test",
        "cd web/cypress && npx cypress run --project .. --spec e2e/a.cy.js",
        "cd web/e2e && npx playwright test -c ../playwright.config.ts a..1..spec.js",
        "cd web && npx vitest run",
    ]
