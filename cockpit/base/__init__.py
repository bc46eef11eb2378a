"""What every other package uses. It imports none of them.

`xdg.py` and `folders.py` say where the four folders are, and `stores.py` what the state and cache
folders hold. `files.py` reads text and writes atomically under a lock, and `records.py` stores
typed JSON on top. `settings.py` reads the settings, with `toml_salvage.py` for files with typos.
`redact.py` masks what `secrets/` finds. `errors.py` turns a failure into a sentence, and `log.py`
keeps the traceback. `system/` holds what differs between Linux, macOS and Windows. The other
modules are small helpers that stand alone.
"""
