"""From a name to code, and from code to what uses it, with no build.

`project` is the files that one call reads, with their facts from `facts_cache`. `resolve/` says what a reference in one
of them means. The modules here ask it: `definitions` finds what a name is, `uses` who uses that, and `hierarchy` what
implements it. The word index picks the files to ask about, so nothing is stored that could go stale.
"""
