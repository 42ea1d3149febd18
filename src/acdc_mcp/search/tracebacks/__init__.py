"""From a pasted traceback to lines of code. `frames` reads its text, and `locating` finds each frame in the index."""
