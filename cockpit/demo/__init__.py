"""`cockpit --demo`: a made-up morning's work, read by the same code as a real one.

`throwaway_home.py` moves every folder into a temporary one. There `projects.py` builds
repositories and notes, and `script.py` has the scripted `agents/` write their transcripts.
`answers.py` gives those agents the user's replies and verdicts.
"""
