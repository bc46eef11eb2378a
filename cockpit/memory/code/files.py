"""Which of a project's files are source, and which are binaries, data, generated or secret."""

import re
from fnmatch import translate
from pathlib import Path
from typing import Literal

from cockpit.base.files import MIB
from cockpit.base.folders import is_inside
from cockpit.memory.code.languages import language_of
from cockpit.repo.files import GENERATED_FOLDERS

SkipReason = Literal["binary", "data", "generated", "secret", "too large", "link", "unreadable"]

SIZE_LIMIT = MIB
_LONGEST_MEAN_LINE = 300  # a minified file's lines are longer
_HEADER = 1000


def _names(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.split())), re.IGNORECASE)


_SECRET = _names(
    ".env .env.* *.env .envrc *.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa* id_dsa* id_ecdsa* "
    "id_ed25519* .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials *.tfvars *.tfstate*"
)
_SECRET_UNLESS_CODE = _names("*secret* *credential* *password* service-account*")
_GENERATED = _names(
    "*.lock *-lock.* *.lockb go.sum *.min.* *.map *.pb.* *_pb2.py *_pb2_grpc.py *.generated.* "
    "*_generated.* *.g.dart *.snap"
)
_DATA = _names("*.json *.jsonl *.csv *.tsv *.log *.svg *.txt *.ipynb *.po *.patch *.diff")
_GENERATED_MARK = re.compile(
    rb"(?im)^\W{1,8}(?:this (?:file|code) (?:is|was|has been) )?"
    rb"(?:(?:code |auto-?|automatically )generated|generated (?:by|from|file|code)|do not edit)"
    rb"|@generated"
)


def read_source(root: Path, path: str) -> bytes | SkipReason:
    """A source file's content, or why the file is none. A secret one is not even opened."""
    file = root / path
    if reason := _skip_by_name(path):
        return reason
    try:
        if file.is_symlink() or not is_inside(file, root):
            return "link"
        with file.open("rb") as opened:
            content = opened.read(SIZE_LIMIT + 1)
    except OSError:
        return "unreadable"
    return _skip_by_content(content, is_code=bool(language_of(path))) or content


def _skip_by_name(path: str) -> SkipReason | None:
    *folders, name = path.split("/")
    if _SECRET.match(name) or (_SECRET_UNLESS_CODE.match(name) and not language_of(name)):
        return "secret"
    if _GENERATED.match(name) or GENERATED_FOLDERS.intersection(folders):
        return "generated"
    return "data" if _DATA.match(name) else None


def _skip_by_content(content: bytes, *, is_code: bool) -> SkipReason | None:
    if b"\0" in content:
        return "binary"
    if len(content) > SIZE_LIMIT:
        return "too large"
    if content.lstrip().startswith(b"-----BEGIN "):
        return "secret"
    is_minified = is_code and len(content) > _LONGEST_MEAN_LINE * (content.count(b"\n") + 4)
    return "generated" if is_minified or _GENERATED_MARK.search(content[:_HEADER]) else None
