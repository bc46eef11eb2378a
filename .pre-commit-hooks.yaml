- id: cockpit-carry
  name: No carry item is dropped
  description: Rejects a commit in which an open item leaves a carry note without being closed.
  entry: cockpit carry check --staged
  language: python
  # A deleted note matches no file pattern, and that is the largest loss of all.
  always_run: true
  pass_filenames: false

- id: cockpit-lint
  name: The handoff is true
  description: Checks what the handoff page claims against the repository.
  entry: cockpit lint
  language: python
  # Code changes make a page false just as page changes do.
  always_run: true
  pass_filenames: false
