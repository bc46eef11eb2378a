"""The user's answers from the dashboard: replies, and verdicts on permission requests.

They travel as files in the config folder, the only one of ours that no sandbox opens, or through
the client's own server (`clients/api/channel.py`). `folder.py` lays those files out. `outbox.py`
holds a reply until a hook or `courier.py` hands it over, and `courier.py` follows it into the
transcript. `permissions.py` has both ends of a request: the hook that waits, and the dashboard's
verdict. No command and no MCP tool may import this package.
"""
