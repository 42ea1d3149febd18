"""Ruby's gems."""

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.gem import installs, manifests
from acdc_mcp.packages.installed import LockFile

GEM = Ecosystem(
    "gem",
    ("Gemfile", "gems.rb"),
    "rb erb rake",
    installs.read_projects,
    provides=manifests.provides,
    requires=manifests.requires,
    loose_manifests=("*.gemspec",),
    locks=dict.fromkeys(("Gemfile.lock", "gems.locked"), LockFile(manifests.read_lock, "bundle install")),
    modules=lambda name, paths: {name, name.replace("-", "/")},
    import_pattern=r"""\brequire[ (]+["'](?:%s)["'/]""",
    install_folder=r"/gems/(?=[^/]+-[0-9][^/]*/)",
)
