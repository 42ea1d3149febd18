"""From a name to code, with no build and no types resolved.

`lookup` finds its definitions, `inheritance` those that a type inherits, and `symbol` joins all of this for a reply.
`uses` finds the places that mention it, and `subtypes` and `go_interfaces` its implementations. Whether a mention means
a given definition is judged by `binding`, which follows imports through `modules`, and for a member by `receivers`.
All of them read files through `code_files`.
"""
