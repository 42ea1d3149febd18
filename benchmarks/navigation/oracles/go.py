"""The truth for Go, from go/types. It needs Go 1.24 or later, and downloads the modules that the checkout requires."""

import json
import os
import subprocess
from pathlib import Path

_FIELDS = "Dir,ImportPath,ForTest,GoFiles,TestGoFiles,XTestGoFiles,ImportMap"


def truth(checkout: Path) -> dict:
    environment = {**os.environ, "CGO_ENABLED": "0"}
    modules = [each.parent for each in sorted(checkout.rglob("go.mod")) if "testdata" not in each.parts]
    listing = ["go", "list", "-e", f"-json={_FIELDS}", "-deps", "-test", "./..."]
    packages = b"".join(
        subprocess.run(listing, cwd=module, env=environment, stdout=subprocess.PIPE, check=False).stdout
        for module in sorted(modules, key=lambda each: len(each.parts))
    )
    program = ["go", "run", Path(__file__).with_name("go_truth.go"), checkout]
    return json.loads(subprocess.check_output(program, input=packages, env=environment))
