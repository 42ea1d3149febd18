"""Private repositories sync without a prompt, and their credentials go nowhere else."""

import base64
import os
import shutil
import subprocess

import pytest
from support import eventually
from support.remotes import HttpRemote, ssh_remote

TOKEN, NEXT_TOKEN = "tok_0123456789abcdefMADEUP", "tok_9876543210fedcbaMADEUP"


@pytest.fixture
def remote(upstream):
    upstream.commit({"a.py": "marker"})
    with HttpRemote(upstream.path.parent) as remote:
        yield remote


@pytest.fixture
def recording_git(tmp_path):
    """Variables under which every git's arguments are written to a file, those that git itself starts included."""
    (tmp_path / "bin").mkdir()
    script = f'#!/bin/sh\nGIT_TRACE={tmp_path}/argv exec {shutil.which("git")} "$@"\n'
    (tmp_path / "bin/git").write_text(script)
    (tmp_path / "bin/git").chmod(0o755)
    return {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def names_and_contents(*folders):
    paths = [path for folder in folders for path in folder.rglob("*")]
    return b"\n".join(bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in paths).decode("latin-1")


def test_a_token_in_the_url_works_and_is_written_nowhere(new_upstream, cache, home, recording_git, tmp_path):
    (home / ".gitconfig").write_text("[credential]\nhelper = store\n")
    upstream = new_upstream("repo")
    upstream.commit({"a.py": "marker"})
    root = upstream.path.parent
    with HttpRemote(root) as password, HttpRemote(root) as user, HttpRemote(root) as odd, HttpRemote(root) as refusing:
        password.login, user.login, odd.login = f"me:{TOKEN}", f"{TOKEN}:", f"me@work:{TOKEN} $'\\%/#"
        refusing.login = "somebody:else"
        urls = [
            password.url(upstream, f"me:{TOKEN}\n"),
            user.url(upstream, TOKEN),
            odd.url(upstream, f"me@work:{TOKEN}%20$'%5C%25%2F%23") + "\n",
            refusing.url(upstream, TOKEN),
        ]
        server = cache.serve(*urls, env=recording_git, log_level="debug")
        eventually(lambda: len(server.logs("synced")) == 3 and server.logs("sync failed"))
        reply = server.search("marker")
        assert reply.paths == ["a.py"] * 3
        assert "Check the token" in reply.text
        said = reply.text + server.call("list_repos").text + server.search("x", repo="unknown").text
        server.close()
    assert "remote-http" in (tmp_path / "argv").read_text()
    everything = said + names_and_contents(tmp_path, home)
    for secret in (TOKEN, *(base64.b64encode(each.login.encode()).decode() for each in (password, user))):
        assert secret not in everything


def test_a_replaced_token_keeps_the_clone(remote, upstream, cache):
    remote.login = f"me:{TOKEN}"
    cache.sync(remote.url(upstream, remote.login))
    witness = cache.clone_of(remote.url(upstream)) / ".git/witness"
    witness.touch()
    remote.login = f"me:{NEXT_TOKEN}"
    upstream.commit({"b.py": "marker"})
    assert cache.cli("sync", urls=[remote.url(upstream, f"me:{TOKEN}")]).returncode == 1
    (record,) = cache.sync(remote.url(upstream, remote.login)).values()
    assert record["files_indexed"] == 1
    assert witness.exists()


@pytest.mark.parametrize("user", ["", "me"])
def test_the_users_credential_helper_is_asked(remote, upstream, cache, home, user):
    remote.login = f"me:{TOKEN}"
    (home / ".gitconfig").write_text("[credential]\nhelper = store\n")
    (home / ".git-credentials").write_text(f"http://{remote.login}@127.0.0.1:{remote.server_port}\n")
    (record,) = cache.sync(remote.url(upstream, user)).values()
    assert record["files_indexed"] == 1
    assert TOKEN not in names_and_contents(cache.folder)


def test_a_refusal_names_the_cure_and_never_prompts(remote, upstream, cli, tmp_path):
    remote.login = f"me:{TOKEN}"
    askpass = tmp_path / "askpass"
    askpass.write_text(f"#!/bin/sh\ntouch {tmp_path}/prompted\n")
    askpass.chmod(0o755)
    result = cli("sync", urls=[remote.url(upstream)], env={"GIT_ASKPASS": str(askpass), "SSH_ASKPASS": str(askpass)})
    assert result.returncode == 1
    assert "credential helper" in result.stdout
    assert not (tmp_path / "prompted").exists()


def test_a_token_does_not_follow_a_redirect_to_another_server(remote, upstream, cli):
    with HttpRemote(remote.root) as other:
        remote.redirect_to, other.login = f"http://127.0.0.1:{other.server_port}", f"me:{TOKEN}"
        assert cli("sync", urls=[remote.url(upstream, f"me:{TOKEN}")]).returncode == 1
        assert other.logins_seen == {""}


@pytest.fixture
def ssh(upstream, cli, tmp_path):
    """Syncs over ssh with these options."""
    if not shutil.which("ssh"):
        pytest.skip("there is no ssh client")
    upstream.commit({"a.py": "marker"})

    def sync(*, known_hosts=tmp_path / "known_hosts", key="none", **env):
        # ssh finds the home folder without HOME, so each of its files is named.
        options = f"-F none -o UserKnownHostsFile={known_hosts} -o GlobalKnownHostsFile=none -o IdentityFile={key}"
        url = f"ssh://git@127.0.0.1:{port}{upstream.path}"
        return cli("sync", urls=[url], env={"GIT_SSH_COMMAND": f"ssh {options}", **env})

    with ssh_remote(tmp_path) as port:
        yield sync


def test_ssh_names_the_cure_for_an_unknown_host_and_a_missing_key(ssh, tmp_path):
    assert "accept the host key" in ssh(known_hosts=tmp_path / "empty", key=tmp_path / "key").stdout
    assert "SSH_AUTH_SOCK" in ssh().stdout


def test_ssh_clones_with_a_key_and_pulls_through_an_agent(ssh, upstream, tmp_path, tmp_path_factory):
    assert "indexed 1 file" in ssh(key=tmp_path / "key").stdout
    upstream.commit({"b.py": "marker", "c.py": "marker"})
    socket = tmp_path_factory.mktemp("s") / "a"  # a socket's path must be short
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            env = {**os.environ, "SSH_AUTH_SOCK": str(socket)}
            subprocess.run(["ssh-add", "-q", tmp_path / "key"], env=env, check=True)
            assert "indexed 2 files" in ssh(SSH_AUTH_SOCK=str(socket)).stdout
        finally:
            agent.terminate()
