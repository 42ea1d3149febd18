"""Maven, set up to know only a registry on loopback."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import need


def set_up_maven(home, registry):
    """Writes the user's settings, and gives their repository the dependency plugin, which `.ci/run` downloads."""
    need("mvn")
    if not (plugins := os.environ.get("MAVEN_PLUGINS")):
        (pytest.fail if os.environ.get("NEED_PROGRAMS") else pytest.skip)("MAVEN_PLUGINS names no Maven repository")
    shutil.copytree(plugins, home / ".m2/repository", dirs_exist_ok=True)
    mirror = f"<mirror><id>central</id><mirrorOf>*</mirrorOf><url>{registry.url}/maven</url></mirror>"
    (home / ".m2/settings.xml").write_text(f"<settings><mirrors>{mirror}</mirrors></settings>")


def run_maven(folder, *arguments):
    options = f"-Duser.home={Path.home()} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    command, variables = [need("mvn"), "-B", *arguments], os.environ | {"MAVEN_OPTS": options}
    result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    return result.stdout


def dependency(artifact, rest=""):
    tags = zip(("groupId", "artifactId", "version"), artifact.split(":"), strict=False)
    return f"<dependency>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in tags)}{rest}</dependency>"


def dependencies(*listed):
    return f"<dependencies>{''.join(each if '<' in each else dependency(each) for each in listed)}</dependencies>"


def managed(*listed):
    return f"<dependencyManagement>{dependencies(*listed)}</dependencyManagement>"
