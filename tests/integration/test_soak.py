"""A short run of the soak."""

import json
import subprocess
import sys

import psutil
import pytest


@pytest.mark.skipif(not psutil.LINUX, reason="the soak measures memory as Linux reports it")
def test_a_short_soak_finds_no_fault(pytestconfig):
    goals = ["--instances=4", "--kills=2", "--searches=300", "--seconds=120"]
    command = [sys.executable, "-m", "benchmarks.soak", *goals]
    result = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert json.loads(result.stdout)["kills"] >= 2
