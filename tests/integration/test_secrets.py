"""An untracked key or env file reaches no reply and no cache, by any way to a file's text."""

import json

import pytest

from acdc_mcp.sources import local_files
from acdc_mcp.sources.secret_files import has_secret_name, holds_private_key

BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
LINES = ["-----BEGIN " + "PRIVATE KEY-----", BODY, BODY, "-----END " + "PRIVATE KEY-----"]
KEY = "".join(f"{line}\n" for line in LINES)
FILLER = "# nothing to see in this line\n" * 20_000


@pytest.mark.parametrize(
    "name",
    [
        *(".env (1)", ".env(2)", ".env copy", ".env copy 2.local", ".env - Kopie", ".env 2", ".env2", "Copy of .env"),
        *("#.env#", ".env.swp", ".env.~3~", ".prod.env.swp", "prod.env (1)", "prod.env.bak2", "prod.env.2024-05-01"),
        *("id_rsa (1)", "id_rsa copy", ".id_rsa.swp", "id_rsa.old.bak", "server.key.1", "server.pem_backup"),
        *(".npmrc (1)", ".netrc_old", "config/.pgpass - Copy (2)", ".env (Ana's conflicted copy 2024-05-01)"),
    ],
)
def test_a_copy_of_a_secret_is_one(name):
    assert has_secret_name(name)


@pytest.mark.parametrize(
    "name", [".env.example (1)", ".env.sample.bak", ".environment", "app.env.ts", "id_rsa.pub", "_netrc.py", "key 2"]
)
def test_a_template_or_code_is_not(name):
    assert not has_secret_name(name)


@pytest.mark.parametrize(
    "form", ["# {}\n", "// {}\n", " * {}\n", "-- {}\n", "> {}\n", "REM {}\r\n", " " * 80 + "{}\n", 'key.add("{}");\n']
)
def test_a_key_is_known_in_a_comment_a_quotation_or_code(form):
    assert holds_private_key("".join(map(form.format, LINES)).encode())


@pytest.mark.parametrize("after", ["/" * 70, f"digest = '{'0a1b' * 16}'", "def refuses_a_key_that_has_no_body(): ..."])
def test_code_that_only_names_a_key_holds_none(after):
    assert not holds_private_key(f'START = "{LINES[0]}"\n{after}\n'.encode())


def test_no_tool_shows_the_text_and_no_cache_holds_it(upstream, new_upstream, cache):
    linked = new_upstream("linked")
    linked.commit({"package.json": '{"name": "linked", "version": "1.0.0"}', "index.js": "export const a = 1\n"})
    upstream.commit({"package.json": json.dumps({"dependencies": {"linked": "*"}}), ".gitignore": "node_modules\n"})
    (upstream.path / "node_modules").mkdir()
    (upstream.path / "node_modules/linked").symlink_to(linked.path)
    files = {
        "large.py": f"password = 'hunter2'\n{FILLER}KEY = '''{KEY}'''\n".encode(),
        "wide.txt": f"password = 'hunter2'\n{FILLER}{KEY}".encode("utf-16"),
        "commented.py": ("password = 'hunter2'\n" + "".join(f"# {line}\n" for line in LINES)).encode(),
        ".env (1)": b"password=hunter2\n",
    }
    for path, data in files.items():
        (upstream.path / path).write_bytes(data)
        (linked.path / path).write_bytes(data)
    server = cache.serve(workspace=upstream.path)
    assert not server.call("read_file", repo="pkg:npm/linked", path="index.js").is_error
    replies = [server.search("hunter", mode="literal", large_files=True), server.call("find_impact")]
    replies += [server.call("compare_versions", output="diff"), server.call("search_history", text="hunter")]
    for path in files:
        replies += [server.call("compare_versions", path=path), server.call("search_history", path=path, lines="1")]
        for repo in ("workspace/repo", "pkg:npm/linked"):
            replies.append(server.call("read_file", repo=repo, path=path))
            replies.append(server.call("list_files", repo=repo, path=path))
            replies.append(server.call("find_symbol", repo=repo, name="absent", at=f"{path}:1"))
    assert [each.text for each in replies if "hunter2" in each.text or BODY in each.text] == []
    assert [each for each in cache.folder.rglob("*") if each.is_file() and b"hunter2" in each.read_bytes()] == []


def test_a_large_file_is_judged_whole_each_time_that_it_is_opened(tmp_path):
    """The key lies across two of the pieces in which the file is read."""
    (tmp_path / "log").write_text("x" * ((1 << 20) - 40) + f"\n{KEY}")
    for untracked in ({"log"}, None):
        with pytest.raises(local_files.WithheldError):
            local_files.Folder(tmp_path.resolve(), untracked=untracked).open("log")
    with local_files.Folder(tmp_path.resolve()).open("log") as tracked:
        assert tracked.read(2) == b"xx"
