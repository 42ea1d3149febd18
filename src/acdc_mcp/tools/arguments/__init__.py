"""What each tool takes, and how it is described. These modules are light, so that listing the tools is quick."""
