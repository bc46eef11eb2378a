"""The YAML at the top of a Markdown file, between two lines of `---`."""

from typing import Any

from cockpit.base.errors import Refused
from cockpit.prose.markdown import front_matter_end

LIMIT = 16_000


def split(text: str) -> tuple[str, str]:
    """The front matter with its fences, which is empty if there is none, and the rest."""
    lines = text.split("\n")
    length = sum(len(line) + 1 for line in lines[: front_matter_end(lines)])
    return text[:length], text[length:]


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
