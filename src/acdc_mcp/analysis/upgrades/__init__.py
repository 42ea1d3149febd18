"""What another version of a package breaks."""
