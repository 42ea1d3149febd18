"""A first look at a repository."""

USERS = {f"src/shop/u{n}.py": "from shop.cash import Till, ring_up\n\nring_up(Till()).total()\n" for n in range(3)}
FILES = {
    "README.md": "# S\n\n![ci](b.svg)\n\nA [till](till.md) for small shops, which counts\nwhat was sold each day.\n",
    "pyproject.toml": '[project]\nname = "shop"\nscripts = { shop = "shop.cli:main" }\n[tool.pytest.ini_options]\n',
    "web/package.json": '\ufeff{"name": "web", "scripts": {"test": "vitest run"}}',
    "web/broken/package.json": "{,",
    "cmd/main.go": "package main\n\nfunc main() {}\n",
    "cmd/go.mod": "module till\n",
    "cmd/main_test.go": "package main\n\nfunc TestMain() {}\n",
    "AGENTS.md": "Run the tests.\n",
    "src/shop/__init__.py": "",
    "src/shop/cash.py": "class Till:\n    def total(self): ...\n\n\ndef ring_up(till): ...\n\n\ndef lonely(): ...\n",
    "tests/test_cash.py": "from shop.cash import Till\n",
    **USERS,
}


def test_an_overview_states_what_the_files_show(serve, upstream):
    upstream.commit(FILES)
    server = serve(upstream)
    assert server.call("list_files", overview=True).text.split("\n") == [
        f"{upstream.name} has 14 files, 2 of them for tests.",
        "",
        "README: A till for small shops, which counts what was sold each day.",
        "Read first: AGENTS.md",
        "Languages, in files: python 6, go 2",
        "Folders, in files: src/shop/ 5, cmd/ 3, web/ 2, tests/ 1",
        "Manifests:",
        "  pyproject.toml: shop; entry points: shop = shop.cli:main; tests: pytest",
        "  cmd/go.mod: till",
        "  web/package.json: web; tests: vitest run",
        "  web/broken/package.json",
        "Programs start in: cmd/main.go",
        "Tests run with: cd cmd && go test ./..., python -m pytest",
        "Most used definitions, with how many other files hold each name:",
        "src/shop/cash.py",
        "  1: class Till (4)",
        "  5: def ring_up(till) (3)",
    ]
    folder = server.call("list_files", overview=True, path="web").text
    assert "web/ has 2 files" in folder
    assert "pyproject" not in folder
    for path, error in (("README.md", "leave out `overview`"), ("wbe", "web/")):
        reply = server.call("list_files", overview=True, path=path)
        assert reply.is_error
        assert error in reply.text
