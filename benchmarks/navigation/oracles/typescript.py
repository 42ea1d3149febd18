"""What the TypeScript compiler's checker says of each call. It needs `node`, and `tsc` from the package typescript."""

import json
import shutil
import subprocess
from pathlib import Path

from benchmarks.upstreams import regular_files

_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


def truth(checkout):
    paths = [path for _, _, size, path in regular_files(checkout) if path.endswith(_ENDINGS) and size < 512 << 10]
    compiler = Path(shutil.which("tsc")).resolve().parent.parent
    command = ["node", "--max-old-space-size=4096", Path(__file__).with_name("typescript.cjs"), compiler, checkout]
    return json.loads(subprocess.check_output(command, input=json.dumps(paths).encode()))
