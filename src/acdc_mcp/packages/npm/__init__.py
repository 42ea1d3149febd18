"""JavaScript's packages."""

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.npm import installs, locks, manifests

NPM = Ecosystem(
    "npm",
    ("package.json",),
    "js jsx mjs cjs ts tsx mts cts vue svelte css scss",
    installs.read_projects,
    requirements=installs.requirements,
    provides=manifests.provides,
    requires=manifests.requires,
    locks=locks.LOCKS,
    import_pattern=r"""\b(?:from|import|require)\s*\(?\s*["'](?:%s)["'/]""",
    managers=(f"{__name__}.downloads:Npm",),
    language="typescript",
    import_words=lambda name, paths: {name.rpartition("/")[2].rpartition("__")[2]},
    types_package=lambda name: f"@types/{name.lstrip('@').replace('/', '__')}",
    shares_version=installs.is_peer,
    install_folder="/node_modules/",
    has_versioned_folders=False,
    looks_upward=True,
    ships_builds=True,
)
