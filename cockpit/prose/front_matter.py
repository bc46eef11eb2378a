"""The YAML at the top of a Markdown file, between two lines of `---`."""

import re
from typing import Any

from cockpit.base.errors import Refused

LIMIT = 16_000
_FENCED = r"(?sm)---[ \t]*\n.*?^---[ \t]*(?:\n|\Z)"


def split(text: str) -> tuple[str, str]:
    """The front matter with its fences, which is empty if there is none, and the rest."""
    head = found[0] if (found := re.match(_FENCED, text)) else ""
    return head, text[len(head) :]


def parse(head: str) -> dict[str, Any]:
    """Every scalar stays a string: a name may be `no`, and a checksum may be all digits."""
    import yaml

    if len(head) > LIMIT:
        raise Refused(f"Its front matter is over {LIMIT:,} characters.")
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        fields = yaml.load(head.rpartition("---")[0], loader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", "unreadable")
        raise Refused(f"Its front matter is not YAML: {problem}.") from error
    if not isinstance(fields, dict):
        raise Refused("Its front matter has no `key: value` lines.")
    return fields
