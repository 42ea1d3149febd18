"""From a name to code, and from code to what uses it, with no build.

`opening` gives a call its resolvers, which `semantics/` implements. The other modules ask them: `subject` finds what a
name is, `uses` who uses that, and `hierarchy` what implements it. The word index picks the files to ask about, so
nothing stored can go stale.
"""
