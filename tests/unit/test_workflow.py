"""The workflow cannot be run here, so it is at least checked."""

import subprocess

from support.programs import need


def test_actionlint_accepts_the_workflow(pytestconfig):
    workflow = pytestconfig.rootpath / ".github/workflows/test.yml"
    result = subprocess.run([need("actionlint"), workflow], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
