"""Claude Code: one file of JSON lines for each session, and command hooks.

`discovery` finds transcripts, and `live_sessions` the live sessions. `reader` passes each record to
`translator`, which asks `prompts` who wrote it, `rewinds` whether it replaces a turn, and `jobs`
what runs in the background. `usage` and `limits` give the gauge, from `models` and
`settings_layers`. The other modules fit the protocols in `api/`.
"""
