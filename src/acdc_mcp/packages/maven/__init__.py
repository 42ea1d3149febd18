"""The dependencies of Maven and Gradle builds, worked out from their files and caches without running the build.

`poms` reads what one artifact requires. `maven` and `gradle` each choose versions by their own tool's rules, and
`sources` adds the sources jar of each choice. The one resolver on PyPI, jgo, reads neither Gradle's cache nor a
build's own modules, and raises where a file is missing, which here must become a note.
"""
