"""Rules that several languages have in common, and others do not."""
