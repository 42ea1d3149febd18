"""From a name to code, and from code to what uses it, with no build.

`project` is the files that one call reads, and `resolve/` says what a reference in one of them means. The modules
here ask it: `subject` finds what a name is, `uses` who uses that, `hierarchy` what implements it, and `impact/` what a
change to it touches. The word index picks the files to ask about, so nothing stored can go stale.
"""
