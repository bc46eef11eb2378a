"""Text that fills a place on the page and tells a stranger nothing."""

import re

from cockpit.handoff.parts import Part
from cockpit.notes.similar import key_words

_LONGEST_READ = 20_000
_UNWRITTEN = (
    r"tb[dca]|todo|fixme|xx+|placeholder|to be \w+|(?:fill|write) (?:me |this )?(?:in|later)"
    r"|lorem ipsum.*|por definir|a definir|à définir|à compléter|da definire|noch offen|folgt"
    r"|уточнить|待定|待补充|待填写|未定|未記入|미정"
)
_EMPTY = (
    r"wip|n/?a|none|unknown|x|later|pendiente|pendente|(?:see|as) above"
    r"|what done means|where it stopped|the single next action"
)
_BRACKETED = r"[-*\s]*+(?:<[^<>]*+>|\[[^\[\]]*+]|\{++[^{}]*+}++|\([^()]*+\))\W*+"
_PLACEHOLDER = re.compile(rf"(?i)\W*+(?:(?:{_UNWRITTEN}|{_EMPTY})\W*+)*+|{_BRACKETED}")
_FILL_ME_IN = re.compile(
    r"(?i)\W*+(?:tb[dca]\b|lorem ipsum|(?:todo|fixme)\W++(?:describe|fill|decide|say|what|where)\b"
    r"|(?:describe|write|insert|put|your) [\w ]{0,60} here\W*+$)"
)
_TICKED = re.compile(r"\[[xX]]|[✅✓✔]|~~[^~]*+~~\W*+$")
_VAGUE = key_words(
    "continue carry keep going go ahead resume proceed finish complete wrap work working task rest"
    " remaining stuff things everything more next step pick where left off fix bugs issues improve"
    " clean cleanup implementation implement feature project code polish see before usual done all"
    " needed whatever same just figure out what not sure yet no idea decide think something"
    " weitermachen weiter fortsetzen arbeit mit der continuar seguir terminar con el trabajo"
    " trabalho o continuer finir le travail continuare продолжить продолжать работу"
    " 继续工作 作業を続ける 続きから 계속 진행"
)


def is_placeholder(part: Part) -> bool:
    return all(holds_a_place(line.text) for line in part.body if not line.text.startswith("#"))


def is_unwritten(part: Part) -> bool:
    """Whether it is marked as still to be written, which "None" under some headings is not."""
    return bool(re.fullmatch(rf"(?i)\W*+(?:{_UNWRITTEN})\W*+", part.text[:_LONGEST_READ]))


def holds_a_place(line: str) -> bool:
    line = re.sub(r"^\W*+\d++[.)]", "", line[:_LONGEST_READ]).replace("_", " ")
    return bool(_PLACEHOLDER.fullmatch(line) or _FILL_ME_IN.match(line))


def names_an_action(next_step: Part) -> bool:
    """Neither "keep going" does, nor a list on which all is ticked off."""
    entries = (text[:_LONGEST_READ] for text in next_step.listed)
    return any(key_words(text) - _VAGUE for text in entries if not _TICKED.match(text))
