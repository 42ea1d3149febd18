"""Go's modules."""

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.golang import go_mod, installs

GOLANG = Ecosystem(
    "golang",
    ("go.mod", "go.work"),
    "go",
    installs.read_projects,
    add_standard_library=installs.add_go,
    requirements=installs.requirements,
    provides=installs.provides,
    requires=installs.requires,
    lists_indirect=True,
    import_pattern=r'(?m)^(?:import|\t)[ \t]*(?:[\w.]+ +)?"(?:%s)(?:"|/(?!v[0-9]+["/]))',
    managers=(f"{__name__}.downloads:Go",),
    name_at=go_mod.module_path,
    language="go",
    import_words=lambda name, paths: {go_mod.module_path(name, "").rpartition("/")[2]},
    compiles_packages=True,
    # A vendor folder has an ordinary name, and a trimmed path has no folder, so what follows them must fit too.
    install_folder=r"/pkg/mod/|/vendor/(?=[^/]+\.[^/]+/.*\.go$)"
    r"|/(?=[^/]+\.[^/]+/(?:[^/]+/)*[^/]+@v[0-9]+\.[0-9]+\.[^/]+/)",
)
