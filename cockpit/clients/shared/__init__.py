"""The code that several clients' packages use.

Reading: `jsonl` decodes records, `tail` follows a growing file, and `clean_text` redacts. Events:
`speakers` builds those of messages, and `tool_calls` those of calls. For a command, `shell` parses
the line (after `powershell` has respelled one of its own), `project_commands` picks out the checks,
`verdicts` judges them by `tallies` and `output_signs`, and `commits` finds what was committed.
Settings: `config_files` and `jsonc` read them; `json_edit` and `hook_file` change them. Processes:
`process_search` finds a client by its command line.
"""
