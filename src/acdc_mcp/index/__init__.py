"""The index: the only package that knows the format of its files.

To write, `builder.write_segments` turns `documents.Document`s into segment files and `writer.publish` commits them.
To read, a `watcher.IndexWatcher` keeps a `snapshot.Snapshot` of the newest generation, and a `corpus.Corpus` joins many
snapshots. `segment` documents the format, and `codec` shows it to Whoosh. `folder` names the files, and alone imports
neither numpy nor Whoosh.
"""
