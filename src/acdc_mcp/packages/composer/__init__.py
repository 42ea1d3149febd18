"""PHP's packages."""

from acdc_mcp.packages.composer import installs, manifests
from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.installed import LockFile

COMPOSER = Ecosystem(
    "composer",
    ("composer.json",),
    "php",
    installs.read_projects,
    provides=manifests.provides,
    requires=manifests.requires,
    locks={"composer.lock": LockFile(manifests.read_lock, "composer install")},
    modules=lambda name, paths: {name.rpartition("/")[2].replace("-", "")},
    import_pattern=r"(?mi)^use +(?:function +)?(?:\w*\\){0,2}(?:%s)\\",
    install_folder=r"/vendor/(?=[^/]+/[^/]+/.*\.php$)",
)
