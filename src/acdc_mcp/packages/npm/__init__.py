"""JavaScript's packages."""
