"""PHP's packages."""

from acdc_mcp.packages.composer.installs import read_projects
from acdc_mcp.packages.ecosystem import Ecosystem

COMPOSER = Ecosystem(
    "composer", ("composer.json",), "php", read_projects, install_folder=r"/vendor/(?=[^/]+/[^/]+/.*\.php$)"
)
