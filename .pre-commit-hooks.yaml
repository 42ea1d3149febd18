- id: acdc-impact
  name: acdc-mcp impact
  description: Refuses a commit that certainly breaks a line of code.
  entry: acdc-mcp impact --staged --show breaks
  language: python
  pass_filenames: false
  # A commit that only deletes files can break the most, and pre-commit would skip it.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
