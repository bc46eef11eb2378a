- id: cockpit-carry
  name: No carry item is dropped
  description: Rejects a commit in which an open item leaves a carry note without being closed.
  entry: cockpit carry check --staged
  language: python
  # A deleted note matches no file pattern, and that is the largest loss of all.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: cockpit-lint
  name: Git refutes nothing in the handoff
  description: Checks what the handoff page claims against the repository.
  entry: cockpit lint
  language: python
  # Code changes make a page false just as page changes do.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  # Warnings don't fail the hook, and a passing hook's output is otherwise hidden.
  verbose: true
