"""Other people's programs that some tests run."""

import os
import shutil

import pytest


def need(name):
    """The program's path. Without it the test is skipped, or fails where `.ci/run` should have installed it."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("NEED_PROGRAMS") else pytest.skip)(f"{name} is not on PATH")
