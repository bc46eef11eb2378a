"""`python -m tests.screenshots [NAME...]` draws `screenshots/` from the demo, as a user reaches it.

The pictures need the Fira Code font.
"""

import asyncio
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import resvg_py

from cockpit.demo.throwaway_home import staged
from cockpit.tui.app import Cockpit
from tests.support.screens import using

FOLDER = Path(__file__).parents[1] / "screenshots"


@dataclass
class Shot:
    keys: str = ""
    shows: str = "tokens"
    size: tuple = (140, 46)
    theme: str = "cockpit-dark"


SHOTS = {
    "dashboard": Shot(),
    "light": Shot(theme="cockpit-light"),
    "high-contrast": Shot(size=(80, 24), theme="high-contrast", shows="Asks to run"),
    "small": Shot(size=(80, 24), shows="Asks to run"),
    "side-pane": Shot("j", "once a month?", (45, 40)),
    "strip": Shot(size=(140, 12), shows="Asks to run"),
    "wide": Shot(size=(200, 55), theme="ember"),
    "threads": Shot("T G", "Headings are not", (120, 34)),
    "context": Shot("1 z", "A successor would get", (112, 34)),
    "cold-start": Shot("c", "next step", (112, 26)),
    "finish": Shot("f", "Next step", (112, 30)),
    "search": Shot("slash c e n t", "root cause", (112, 26)),
    "behaviour": Shot("b", "challenge-claims", (112, 26)),
    "reply": Shot("j R M o n t h l y", "Monthly", (100, 24)),
}


async def take(name, shot):
    async with using(Cockpit(), shot.size) as user:
        user.app.theme = shot.theme
        await user.sees("Asks to run", "A allow")
        await user.press(*shot.keys.split())
        await user.sees(shot.shows)
        await user.settled()
        svg = user.app.export_screenshot(title="cockpit")
    svg = re.sub(r"@font-face\s*{[^}]*}", "", svg).replace(
        "font-family: arial", "font-family: Fira Code"
    )
    picture = resvg_py.svg_to_bytes(svg_string=svg, font_family="Fira Code")
    (FOLDER / f"{name}.png").write_bytes(bytes(picture))


if __name__ == "__main__":
    with staged() as script:  # its request stays open only while it is referred to
        for name in sys.argv[1:] or SHOTS:
            asyncio.run(take(name, SHOTS[name]))
