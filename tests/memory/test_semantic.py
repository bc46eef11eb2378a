"""How vectors are used. They come from a table here; the benchmark runs the real model."""

import numpy
import pytest

from cockpit.memory import embedding_model, semantic
from cockpit.memory.digest_lines import memories
from cockpit.memory.update_index import capture
from cockpit.sessions.find import find_session

TOPICS = ({"login", "password", "authentication"}, {"cent", "money", "rounding"})


def embed(text):
    shared = [len(topic & set(text.lower().split())) for topic in TOPICS]
    vector = numpy.array([*shared, not any(shared) and "note" in text, 0.01])
    return (vector / numpy.linalg.norm(vector)).astype("float16").tobytes()


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(semantic, "embedder", lambda: embed)


def test_meaning_finds_what_shares_no_word_and_leaves_out_the_rest(repo, model, remember, texts):
    remember("The login times out")
    remember("Totals are a cent off")

    assert texts("authentication") == ["The login times out"]
    assert texts("authentication", "--words") == []
    assert texts("authentication", "--kind", "bugfix") == []


def test_the_digest_uses_meaning_that_was_worked_out_at_capture(
    agent, repo, cockpit, model, monkeypatch, remember, notes
):
    old = remember("The login times out")
    notes()[0].write_text(notes()[0].read_text().replace("at: '20", "at: '19"))
    remember("A newer note")
    cockpit("handoff", "set", "--goal", "Rework authentication")
    assert old not in memories(repo.project, "Rework authentication")[0].line

    capture(repo.project, find_session(agent.prompt("Go").finish("Done.").id))
    monkeypatch.delattr(semantic, "embedder")

    assert old in memories(repo.project, "Rework authentication")[0].line


def test_a_damaged_model_is_named_and_words_still_work(repo, cockpit, remember):
    remember("The login times out")
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (embedding_model.model_folder() / name).parent.mkdir(parents=True, exist_ok=True)
        (embedding_model.model_folder() / name).write_text("cut short")

    result = cockpit("search", "login")

    assert "The login times out" in result.stdout
    assert "is damaged" in result.stderr
