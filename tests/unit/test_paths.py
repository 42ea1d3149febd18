"""A path from another machine finds the file of the package or standard library that it is in."""

import numpy as np
import pytest

from acdc_mcp.budget import Budget
from acdc_mcp.index.builder import segments_in_memory
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import read_document
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.search.paths import files_meant
from acdc_mcp.search.ranked.searcher import search_ranked
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import select

SOURCES = {
    "shop": ["config.py", "index.js", "vendor/example.com/a/a.go"],
    "pkg:std/python@3.11.7": ["logging/config.py"],
    "pkg:std/go@1.22.1": ["net/http/client.go"],
    "pkg:std/rust@1.80.0": ["core/src/option.rs"],
    "pkg:pypi/flask@3.0.0": ["flask/config.py"],
    "pkg:npm/core@1.0.0": ["index.js"],
    "pkg:npm/@babel/core@7.0.0": ["index.js"],
    "pkg:cargo/serde@1.0.200": ["src/lib.rs"],
    "pkg:golang/github.com/BurntSushi/toml@v1.4.0": ["lex.go"],
    "pkg:gem/rack@3.0.8": ["lib/rack.rb"],
    "pkg:composer/monolog/monolog@3.5.0": ["src/Logger.php"],
    "pkg:maven/org.slf4j/slf4j-api@2.0.13": ["org/slf4j/Logger.java"],
}


@pytest.fixture(scope="module")
def scope():
    snapshots = {}
    for label, paths in SOURCES.items():
        name = Name(*label.rsplit("@", 1), SourceKind.PACKAGE) if label.startswith("pkg:") else Name(label)
        (segment,) = segments_in_memory(read_document(path, f"{label} {path}\n".encode()) for path in paths)
        snapshots[name] = Snapshot("", 1000, ((segment, np.ones(len(paths), np.bool_)),))
    own, *packages = snapshots
    return select(Corpus(snapshots, 1000), [own], joined=packages)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("/usr/lib/python3.11/logging/config.py", "pkg:std/python@3.11.7"),
        (r"C:\Users\a\Python311\Lib\logging\config.py", "pkg:std/python@3.11.7"),
        ("/usr/lib/python3.11/site-packages/flask/config.py", "pkg:pypi/flask@3.0.0"),
        ("/usr/local/go/src/net/http/client.go", "pkg:std/go@1.22.1"),
        ("/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.22.1.linux-amd64/src/net/http/client.go", "pkg:std/go@1.22.1"),
        ("/rustc/051478957371ee0084a7c0913941d2a8c4757bb9/library/core/src/option.rs", "pkg:std/rust@1.80.0"),
        ("/app/node_modules/@babel/core/index.js", "pkg:npm/@babel/core@7.0.0"),
        ("file:///app/node_modules/.pnpm/core@1.0.0/node_modules/core/index.js", "pkg:npm/core@1.0.0"),
        ("/root/.cargo/registry/src/index-1949cf8c6b5b557f/serde-1.0.200/src/lib.rs", "pkg:cargo/serde@1.0.200"),
        ("/go/pkg/mod/github.com/!burnt!sushi/toml@v1.4.0/lex.go", "pkg:golang/github.com/BurntSushi/toml@v1.4.0"),
        ("github.com/!burnt!sushi/toml@v1.4.0/lex.go", "pkg:golang/github.com/BurntSushi/toml@v1.4.0"),
        ("/app/vendor/bundle/ruby/3.1.0/gems/rack-3.0.8/lib/rack.rb", "pkg:gem/rack@3.0.8"),
        ("/var/www/vendor/monolog/monolog/src/Logger.php", "pkg:composer/monolog/monolog@3.5.0"),
        ("/lib/slf4j-api-2.0.13-sources.jar!/org/slf4j/Logger.java", "pkg:maven/org.slf4j/slf4j-api@2.0.13"),
        ("/build/vendor/example.com/a/a.go", "shop"),
        ("/srv/site/config.py", "shop"),
    ],
)
def test_the_source_that_a_path_is_in(scope, path, source):
    assert [scope.corpus.address(doc)[0] for doc in files_meant(scope, path).docs] == [source]


@pytest.mark.parametrize(
    ("path", "installed"),
    [
        ("/usr/lib/python3.1/logging/config.py", "pkg:std/python@3.11.7"),
        ("/root/.cargo/registry/src/index-1949cf8c6b5b557f/serde-1.0.20/src/lib.rs", "pkg:cargo/serde@1.0.200"),
        ("/app/node_modules/.pnpm/core@2.0.0/node_modules/core/index.js", "pkg:npm/core@1.0.0"),
    ],
)
def test_another_version_is_only_a_suggestion(scope, path, installed):
    meant = files_meant(scope, path)
    assert meant.docs == [] and installed in meant.other_version


def test_frames_in_packages_follow_those_in_own_code(scope):
    paths = ["/srv/config.py", "/env/site-packages/flask/config.py", "/usr/lib/python3.11/logging/config.py"]
    found = search_ranked(scope, "".join(f'File "{path}", line 1\n' for path in paths), Page(), Budget())
    assert [hit.path for hit in found.hits] == ["config.py", "logging/config.py", "flask/config.py"]
