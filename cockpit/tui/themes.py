"""Themes are TOML files. Ours and the user's go through one loader; a bad file costs one theme."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from textual.theme import Theme

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, read_text
from cockpit.base.folders import config_dir

Colour = Annotated[str, msgspec.Meta(pattern="^#[0-9a-fA-F]{6}$")]


class Palette(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    dark: bool
    background: Colour
    surface: Colour  # sheets and toasts
    foreground: Colour
    muted: Colour  # secondary text
    faint: Colour  # the empty part of a gauge, separators
    frame: Colour  # borders without the focus
    primary: Colour  # headings, the focus
    secondary: Colour  # code, branches
    accent: Colour  # keys, the cursor
    success: Colour
    warning: Colour
    error: Colour


def load_themes() -> tuple[list[Theme], list[str]]:
    """The themes, and what is wrong with each file that gave none."""
    package = Path(__file__).parents[1]
    shipped = package / "_themes" if (package / "_themes").is_dir() else package.parent / "themes"
    themes, problems = [], []
    for path in [*sorted(shipped.glob("*.toml")), *sorted(config_dir().glob("themes/*.toml"))]:
        try:
            palette = msgspec.convert(tomllib.loads(read_text(path, limit=MIB) or ""), Palette)
            themes.append(_theme(path.stem, palette))
        except (Refused, OSError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            problems.append(f"The theme {path.name} was left out: {error}. It is in {path.parent}")
    return themes, problems


def _theme(name: str, palette: Palette) -> Theme:
    return Theme(
        name,
        dark=palette.dark,
        background=palette.background,
        surface=palette.surface,
        panel=palette.surface,
        foreground=palette.foreground,
        primary=palette.primary,
        secondary=palette.secondary,
        accent=palette.accent,
        success=palette.success,
        warning=palette.warning,
        error=palette.error,
        variables={
            "text-muted": palette.muted,
            "faint": palette.faint,
            "frame": palette.frame,
            "scrollbar": palette.frame,
            "scrollbar-background": "transparent",
        },
    )
