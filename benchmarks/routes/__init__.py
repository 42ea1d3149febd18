"""How well requests lead to their handlers, against what the frameworks themselves say."""
