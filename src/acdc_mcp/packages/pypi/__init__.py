"""Python's distributions."""

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.pypi import installs, interpreters, locks, manifests

PYPI = Ecosystem(
    "pypi",
    installs.MANIFESTS,
    "py pyi pyx",
    installs.read_projects,
    add_standard_library=interpreters.add_python,
    requirements=installs.requirements,
    provides=manifests.provides,
    requires=manifests.requires,
    loose_manifests=("*requirements*.txt",),
    locks={name: each for name, each in locks.LOCKS.items() if name != "requirements.txt"},
    allows=manifests.allows,
    modules=manifests.modules,
    import_pattern=r"(?m)^[ \t]*(?:from|import(?: +[\w.]+(?: as \w+)?,)*) +(?:%s)\b",
    managers=(f"{__name__}.downloads:Pip", f"{__name__}.downloads:Uv"),
    version_order=locks.version_order,
    is_same_version=lambda version, wanted: locks.version_order(version) == locks.version_order(wanted),
    language="python",
    import_words=installs.top_modules,
    install_folder=r"/(?:(?:site|dist)-packages|__pypackages__/[^/]+/lib)/",
    folder_name=lambda name: "",
    has_versioned_folders=False,
)
