"""A file's role follows conventions, and real source is not lowered for the name of its folder."""

import pytest

from acdc_mcp.index.roles import Role, roles_of


@pytest.mark.parametrize(
    "path",
    [
        "fuzzywuzzy/process.py",
        "fuzzy/match.go",
        "kubelet/pods/manager.go",
        "src/main/java/com/example/shop/Cart.java",
        "src/go/doc/reader.go",
        "app/docs/page.tsx",
        "cmd/dist/build.go",
        "sympy/external/importtools.py",
        "pandas/compat/pickle.py",
        "pkg/spec/pod_spec.go",
        "mock/mock.py",
        "app/vendor/invoices.rb",
        "src/audio/samples/mixer.c",
        "testing/iotest/reader.go",
    ],
)
def test_real_source_has_no_role(path):
    assert roles_of(path, b"code\n") == 0


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("fuzz/fuzz_targets/parse.rs", Role.TEST),
        ("src/test/java/com/example/Helper.java", Role.TEST),
        ("spec/support/helper.rb", Role.TEST),
        ("src/cart.spec.ts", Role.TEST),
        ("ios/Pods/Alamofire/Source/Session.swift", Role.VENDORED),
        ("src/cmd/vendor/golang.org/x/mod/zip.go", Role.VENDORED),
        ("deps/zlib/inflate.c", Role.VENDORED),
        ("packages/ui/dist/index.js", Role.VENDORED),
        ("example/src/main.rs", Role.EXAMPLE),
        ("docs/src/conf.py", Role.DOC),
    ],
)
def test_conventions(path, role):
    assert roles_of(path, b"code\n") == role


def test_a_folder_that_may_hold_tests_is_judged_by_each_files_text():
    assert roles_of("testing/python/collect.py", b"import x\n\ndef test_collect():\n    pass\n") == Role.TEST
    assert roles_of("numpy/testing/utils.py", b"import x\n\ndef assert_equal():\n    pass\n") == 0
