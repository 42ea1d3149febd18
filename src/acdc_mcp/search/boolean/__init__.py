"""Search by `AND`, `OR` and `NOT`. Whoosh reads the `syntax`, and does the `matching` of its `operands`."""
