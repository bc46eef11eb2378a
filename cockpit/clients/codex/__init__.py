"""Codex CLI: a rollout file for each session, in two dialects, and command hooks.

`rollouts` finds and opens the files. `reader` passes each record to `translator`, which asks
`prompts` who wrote it, `commands` how a command ended, and `plans` what was handed over. `usage`
and `limits` give the gauge, and `terminals` links a session to the one before a `/clear`.
"""
