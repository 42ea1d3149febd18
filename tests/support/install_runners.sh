#!/usr/bin/env bash
# Installs the test runners whose commands test_test_commands.py runs. It takes the folder whose `bin` is on PATH.
set -euo pipefail
runners=$1/runners
mkdir -p "$1/bin" "$runners/sample/src/test/java"

npm install --silent --no-package-lock --no-audit --ignore-scripts --prefix "$runners" vitest@3 vite@6 jest@29
[ -d "$runners/python" ] || uv venv -q "$runners/python"
uv pip install -q --compile-bytecode --python "$runners/python" django pytest
[ -d "$runners/gradle" ] || micromamba create -q -y -p "$runners/gradle" -c conda-forge --no-deps gradle
command -v rspec >/dev/null || { apt-get -qq update && apt-get -qq install --no-install-recommends ruby-rspec; } >/dev/null

# Maven downloads the plugins that run tests only when it has a test to run.
cp "$(dirname "$0")/../fixtures/runners/pom.xml" "$runners/sample"
echo 'public class ATest { @org.junit.Test public void a() {} }' >"$runners/sample/src/test/java/ATest.java"
MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -q -B -f "$runners/sample" -Dmaven.repo.local="$runners/maven" test >/dev/null

# Tests have a new home folder, in which Go would compile its whole library again.
ln -sfn "$(go env GOCACHE)" "$runners/go-cache"
ln -sf "$runners/node_modules/.bin/vitest" "$runners/gradle/bin/gradle" "$1/bin"
