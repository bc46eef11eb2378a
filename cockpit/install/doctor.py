"""`doctor`: each reason why hooks would not fire or an agent could not write, with its fix."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.log import log_path, recent_errors
from cockpit.base.program import is_temporary
from cockpit.base.settings import load_settings, settings_problems
from cockpit.base.text import one_line
from cockpit.clients import registry
from cockpit.clients.api.dialect import DOCTORS_ANSWER, DOCTORS_CALL, is_switched_off
from cockpit.clients.api.installer import HOOK_SECONDS, Diagnosis, Setup, is_only_ours, program_in
from cockpit.digest.receipts import list_receipts
from cockpit.handover.hook_state import last_fired
from cockpit.install.changes import current_setup, found_clients, plan_install
from cockpit.repo.checkout import find_checkout
from cockpit.sessions.find import list_sessions

_RECEIPT_FIXES = {
    "cut": "The client's limit may have changed: upgrade. `cockpit digest` prints the whole.",
    "missing": "The client dropped it, or the hook ran out of time. See the errors below.",
}


def examine() -> dict[str, list[Diagnosis]]:
    """What was found for each client, and under `cockpit` for the cockpit itself."""
    try:
        own = list(_switches(_root()))
        setup = current_setup()
    except Refused as refusal:
        return {"cockpit": [Diagnosis("settings", "problem", str(refusal))]}
    clients = {client: _examine_client(client, setup) for client in found_clients()}
    if not any(each.name == "runs" for found in clients.values() for each in found):
        own.append(Diagnosis("hooks", "problem", "No client has them.", "Run `cockpit install`."))
    return clients | {"cockpit": [*own, *_folders(setup), *_errors()]}


def _root() -> Path:
    checkout = find_checkout(Path.cwd())
    return checkout.root if checkout else Path.cwd()


def _examine_client(client: str, setup: Setup) -> list[Diagnosis]:
    installer, install = registry.installer(client), f"Run `cockpit install {client}`."
    try:
        changes = plan_install(client, setup)
        if (line := installer.installed_line()) is None:
            return [Diagnosis("installed", "note", "The hooks are not installed.", install)]
        particular = installer.diagnose(setup)
    except (Refused, OSError) as error:
        return [Diagnosis("installed", "problem", str(error))]
    installed = Diagnosis("installed", "ok", f"In {tilde(installer.config_folder())}.")
    if changes:
        stale = ", ".join(tilde(change.path) for change in changes)
        detail = f"`install` must be run again: this release, or a change here, adds to {stale}."
        installed = Diagnosis("installed", "note", detail, install)
    return [
        installed,
        _runs(client, line, install if changes else f"Correct or delete that line. {install}"),
        *particular,
        _fires(client, setup),
        *_last_receipt(client),
        *(Diagnosis(gap.feature, "note", gap.detail) for gap in registry.gaps(client)),
    ]


def _runs(client: str, line: str, install: str) -> Diagnosis:
    if is_only_ours(line) and os.path.isabs(path := program_in(line)) and is_temporary(path):
        fix = f"Install the cockpit with `uv tool install` or `pipx install`. {install}"
        return Diagnosis("runs", "problem", f"It is in a cache, which may be cleared: {path}", fix)
    # A portable line may use the variable in which its client names the project's folder.
    env = {f"{client.upper()}_PROJECT_DIR": str(_root()), **os.environ}
    try:
        done = subprocess.run(
            registry.installer(client).hook_shell().command(line),
            env=env,
            input=json.dumps(DOCTORS_CALL),
            capture_output=True,
            encoding="utf-8",
            timeout=HOOK_SECONDS,
        )
        if json.loads(done.stdout) == DOCTORS_ANSWER:
            return Diagnosis("runs", "ok", line)
    except Refused as refusal:
        return Diagnosis("runs", "problem", str(refusal))
    except (OSError, ValueError, subprocess.TimeoutExpired):
        pass
    return Diagnosis("runs", "problem", f"No answer from: {line}", install)


def _fires(client: str, setup: Setup) -> Diagnosis:
    fired = last_fired(client)
    files = [edit.path for edit in registry.installer(client).edits(setup)]
    since = max([fired or 0, *(path.stat().st_mtime for path in files[:1] if path.exists())])
    sessions = (each for each in list_sessions() if each.client == client and not each.scripted)
    if any(each.title and (each.started_at or 0) > since for each in sessions):
        fix = "Mend what is reported above, and restart the client."
        return Diagnosis("firing", "problem", "A session has run without calling them.", fix)
    if fired is None:
        return Diagnosis("firing", "note", "No hook has fired yet.", "Start a session and ask.")
    return Diagnosis("firing", "ok", f"The last was {clock.age(fired)} ago.")


def _last_receipt(client: str) -> Iterator[Diagnosis]:
    for receipt in list_receipts(client=client, sessions=1)[-1:]:
        detail = f"{receipt.status}, {clock.age(receipt.at)} ago, in session {receipt.session}."
        fix = _RECEIPT_FIXES.get(receipt.status, "")
        yield Diagnosis("last receipt", "problem" if fix else "ok", detail, fix)


def _switches(root: Path) -> Iterator[Diagnosis]:
    for problem in settings_problems(root):
        yield Diagnosis("settings", "problem", problem)
    if is_switched_off():
        yield Diagnosis("switched on", "note", "COCKPIT_OFF silences the hooks.", "Unset it.")
    if not load_settings(root).enabled:
        fix = "`cockpit config` shows which file says so."
        yield Diagnosis("switched on", "note", "`enabled` is false here.", fix)


def _folders(setup: Setup) -> Iterator[Diagnosis]:
    for folder in setup.folders:
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            fix = "Check its owner and permissions."
            yield Diagnosis("folders", "problem", f"{tilde(folder)} cannot be written.", fix)


def _errors() -> Iterator[Diagnosis]:
    errors = recent_errors()
    if not errors:
        yield Diagnosis("errors", "ok", "None are logged.")
    for number, error in enumerate(errors, 1):
        fix = f"The details are in {tilde(log_path())}." if number == len(errors) else ""
        yield Diagnosis("error", "note", one_line(error, 200), fix)
