"""Handoff Cockpit. `docs/architecture.md` maps the packages."""
