"""Installed packages. `ecosystems/` finds them on disk, `installs` follows them, and `store` keeps their indexes."""
