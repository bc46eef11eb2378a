"""Records' vectors, and which records are near a text. Each function needs the embedding model."""

from collections.abc import Iterable

from cockpit.base.files import fingerprint
from cockpit.base.text import one_line
from cockpit.memory.embedding_model import embedder
from cockpit.memory.filters import Filters
from cockpit.memory.index import Index
from cockpit.memory.rank import CANDIDATES

UNRELATED = 0.25  # any two texts are about this similar
_BATCH = 64
_SCANNED_AT_ONCE = 4096
_GOAL_CHARACTERS = 100


def embed_records(index: Index, at_most: int | None = None) -> int:
    """Embed what has no vector yet, notes first, then the newest. Returns how many are left."""
    embed = embedder()
    query = """SELECT row FROM records WHERE row NOT IN (SELECT row FROM vectors)
        ORDER BY kind IN ('code', 'exchange'), at DESC"""
    pending = [row for (row,) in index.db.execute(query)]
    rows = pending[:at_most]
    for start in range(0, len(rows), _BATCH):
        index.progress("Embedding", start, len(rows))
        batch = index.at_rows(rows[start : start + _BATCH])
        vectors = [(embed(record.text), row) for row, record in batch.items()]
        with index.transaction():
            change = "INSERT OR IGNORE INTO vectors SELECT row, ? FROM records WHERE row = ?"
            index.db.executemany(change, vectors)
    return len(pending) - len(rows)


def by_meaning(index: Index, text: str, filters: Filters) -> dict[int, float]:
    """The rows nearest to `text`, with how far each stands out from the rest."""
    wanted = embedder()(text)
    import numpy

    target = numpy.frombuffer(wanted, "float16").astype("float32")
    condition, values = filters.as_sql()
    query = f"SELECT row, vector FROM vectors JOIN records USING (row) WHERE {condition}"
    found = index.db.execute(query, values)
    similar: list[tuple[float, int]] = []
    while batch := found.fetchmany(_SCANNED_AT_ONCE):
        rows, vectors = zip(*batch, strict=True)
        matrix = numpy.frombuffer(b"".join(vectors), "float16").reshape(len(rows), -1)
        similar += zip((matrix.astype("float32") @ target).tolist(), rows, strict=True)
        similar = sorted(similar, reverse=True)[: CANDIDATES + 1]
    floor = max([UNRELATED, *(similarity for similarity, _ in similar[CANDIDATES:])])
    return {row: similarity - floor for similarity, row in similar if similarity > floor}


def note_affinities(index: Index, goals: Iterable[str]) -> None:
    """Work out now which observations suit each goal, as a start hook has no time for a model."""
    found = [
        (_goal_key(goal), row, similarity)
        for goal in goals
        for row, similarity in by_meaning(index, goal, Filters(only_observations=True)).items()
    ]
    with index.transaction():
        index.db.execute("DELETE FROM affinities")
        index.db.executemany("INSERT OR REPLACE INTO affinities VALUES (?, ?, ?)", found)


def affinities(index: Index, goal: str) -> dict[int, float]:
    """What `note_affinities` found. This one needs no model."""
    query = "SELECT row, similarity FROM affinities WHERE goal = ?"
    return dict(index.db.execute(query, [_goal_key(goal)]))


def _goal_key(goal: str) -> str:
    return fingerprint(one_line(goal, _GOAL_CHARACTERS))
