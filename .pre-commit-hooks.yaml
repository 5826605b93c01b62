- id: specgap
  name: specgap
  description: Find the names that tasks' hidden tests need and their texts never state.
  entry: specgap check --format concise
  language: python
  pass_filenames: false
  always_run: true
- id: specgap-changed
  name: specgap (changed tasks)
  description: The same, for only the tasks that differ from HEAD.
  entry: specgap check --format concise --changed-since HEAD
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
