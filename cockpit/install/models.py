"""The two downloads, which are all that the cockpit ever fetches."""

from collections.abc import Callable

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.progress import Progress
from cockpit.base.tokens import fetch_vocabulary, has_vocabulary
from cockpit.memory import embedding_model


class Model(Struct, frozen=True):
    name: str
    purpose: str
    installed: bool
    problem: str | None = None


def list_models() -> list[Model]:
    needs_extra = None if embedding_model.has_extra() else "needs the `semantic` extra"
    return [
        Model("vocabulary", "counts tokens", has_vocabulary()),
        Model("embeddings", "searches by meaning", embedding_model.has_model(), needs_extra),
    ]


def fetch_models(progress: Progress) -> list[str]:
    """Fetch what is missing and can be used. Returns why each download that failed did."""
    fetch: dict[str, Callable[[], object]] = {
        "vocabulary": fetch_vocabulary,
        "embeddings": embedding_model.fetch_model,
    }
    wanted = [model for model in list_models() if not model.installed and not model.problem]
    failures = []
    for done, model in enumerate(wanted):
        progress(f"Downloading the {model.name}", done, len(wanted))
        try:
            fetch[model.name]()
        except Refused as refusal:
            failures.append(str(refusal))
    return failures
