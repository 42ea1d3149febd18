"""Literal and regex search. `grep` takes a `pattern`; `narrowing` asks the index, and `scanning` checks the text."""
