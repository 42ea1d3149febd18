"""One live list of what can be searched, for every front.

Each `entries.Collection` keeps one kind of source fresh, and lists its `entries.Entry`s. `catalog.Library` joins the
lists into one corpus. A `request.Request` is one tool call's view: it selects, waits, and notes what is missing.
"""
