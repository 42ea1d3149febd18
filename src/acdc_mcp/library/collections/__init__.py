"""One module for each kind of source. Each lists what it holds now, as a `sources.entries.Collection`."""
