"""The dependants of a change, and the tests that it can affect."""
