"""Search by `AND`, `OR` and `NOT`. Whoosh reads the `expression`, and does the `matching` of its `operands`."""
