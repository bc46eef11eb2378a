"""What a user does in the dashboard. Windows's Python plays the scene that it is given by name."""

import asyncio
import sys
from functools import partialmethod
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))  # last, so that the cockpit is the installed one

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.demo.throwaway_home import staged
from tests.support.screens import User, using_dashboard

User.until = partialmethod(User.until, timeout=120)


async def two_sessions():
    claude = ClaudeAgent(Path.cwd()).prompt("Add VAT").edit("src/tax.py")
    async with using_dashboard() as user:
        await user.sees("Add VAT", "working", "Add cart and tax")
        claude.ask_permission("make migrate")
        same_file = str(Path("src/tax.py").absolute()).lower().replace("\\", "/")
        CodexAgent(Path.cwd()).prompt("Split the tables").edit(same_file)
        await user.sees("make migrate", "Split the tables", "shares tax.py")
        print(user.screen)


async def a_note_among_toasts():
    ClaudeAgent(Path.cwd()).prompt("Add VAT")
    async with using_dashboard() as user:
        for number in range(40):  # more than Python's usual pool has threads
            user.app.notify(f"Toast {number}", timeout=3600)
        await user.sees("Toast 39")
        await user.press("a")
        await user.type("Net → gross ✓ 税", "enter")
        await user.sees("Carry · 1 open")


async def the_demo():
    with staged() as script, script.moving():
        async with using_dashboard() as user:
            await user.sees("Rotate the staging password", "Charge shipping by weight")
            await user.sees("Money is whole cents", "make migrate")
            print(user.screen)


for stream in (sys.stdout, sys.stderr):
    stream.reconfigure(encoding="utf-8")
asyncio.run(globals()[sys.argv[1]]())
