"""Ruby's gems."""

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.gem.installs import read_projects

GEM = Ecosystem(
    "gem", ("Gemfile", "gems.rb"), "rb erb rake", read_projects, install_folder=r"/gems/(?=[^/]+-[0-9][^/]*/)"
)
