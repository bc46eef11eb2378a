"""The YAML at the top of a Markdown file, between two lines of `---`."""

import re
from typing import Any

from cockpit.base.errors import Refused
from cockpit.prose.markdown import front_matter_end

LIMIT = 16_000
# As the cockpit writes a field. Any other line needs PyYAML, which is slow for a hook to import.
_SIMPLE_FIELD = r'([a-z][a-z-]{0,40}): (?:([a-z][a-z0-9-]*)|"([ !#-\[\]-~]*)")'


def split(text: str) -> tuple[str, str]:
    """The front matter with its fences, which is empty if there is none, and the rest."""
    lines = text.split("\n")
    length = sum(len(line) + 1 for line in lines[: front_matter_end(lines)])
    return text[:length], text[length:]


def parse(head: str) -> dict[str, Any]:
    """Every scalar stays a string: a name may be `no`, and a checksum may be all digits."""
    if len(head) > LIMIT:
        raise Refused(f"Its front matter is over {LIMIT:,} characters.")
    simple = [re.fullmatch(_SIMPLE_FIELD, line) for line in head.split("\n")[1:-2]]
    if head.startswith("---\n") and head.endswith("\n---\n") and all(simple):
        return {field[1]: field[2] or field[3] for field in filter(None, simple)}
    import yaml

    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        fields = yaml.load(head.rpartition("---")[0], loader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", "unreadable")
        raise Refused(f"Its front matter is not YAML: {problem}.") from error
    if not isinstance(fields, dict):
        raise Refused("Its front matter has no `key: value` lines.")
    return fields
