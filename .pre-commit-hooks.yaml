- id: pensieve-check
  name: pensieve check
  description: Fail when a mental model is stale or a note no longer fits the code.
  entry: pensieve check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0" # The first with these names for stages.
