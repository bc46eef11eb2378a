"""What every layer stands on: folders, settings, safe writes, redaction, token counts."""
