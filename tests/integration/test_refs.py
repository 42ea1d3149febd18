"""`URL#ref` follows a branch or tag."""

from support import eventually


def test_branches_and_tags_are_served_beside_the_default_branch_and_followed_when_they_move(upstream, serve):
    def files():
        hits = server.search("marker", mode="literal", limit=20).hits
        return {repo.removeprefix(upstream.name): path for repo, path in hits}

    upstream.commit({"one.py": "marker"})
    upstream.git("tag", "light")
    upstream.git("tag", "--annotate", "--message=Release", "v1.0")
    upstream.git("tag", "--annotate", "--message=Release", "moving")
    upstream.git("branch", "release/1")
    upstream.commit({"one.py": None, "two.py": "marker"})
    upstream.git("branch", "light")  # a namesake of the tag, at another commit
    refs = ("refs/tags/light", "v1.0", "moving", "release/1")
    server = serve(upstream, *(f"{upstream.url}#{ref}" for ref in refs), update_interval="1s")
    expected = {"": "two.py", **{f"@{ref}": "one.py" for ref in refs}}
    eventually(lambda: files() == expected)

    upstream.git("tag", "--force", "--annotate", "--message=Again", "moving")
    upstream.git("branch", "--force", "release/1")
    upstream.commit({"two.py": None, "three.py": "marker"})
    eventually(lambda: files() == expected | {"": "three.py", "@moving": "two.py", "@release/1": "two.py"})
    assert server.call("read_file", repo=upstream.name, path="three.py").text.endswith("1: marker")
    assert not server.logs("sync failed")


def test_an_unknown_ref_is_reported_with_near_ones_and_spoils_no_later_search(upstream, cli):
    upstream.commit({"a.py": "marker"})
    upstream.git("tag", "v1.2.0")
    result = cli("sync", urls=[f"{upstream.url}#v1.2", upstream])
    assert result.returncode == 1
    assert 'no branch or tag is named "v1.2"' in result.stdout
    assert "The nearest are: v1.2.0" in result.stdout
    assert "indexed 1 file" in result.stdout
    later = cli("search", "absent")
    count, note = later.stdout.splitlines()
    assert (later.returncode, count) == (1, "0 files match.")
    assert note.endswith("upstreams/repo. For a folder, add --workspace.")
