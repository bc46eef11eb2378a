"""Search recall on LoCoMo (snap-research/LoCoMo), whose makers labelled each question's evidence.

Each conversation becomes a project with a Claude Code transcript per session, so it is indexed and
searched by the product's own code. One result is one turn. The ranking's weights were chosen on the
first five conversations; only the last five are reported.
"""

import json
import re
import sqlite3
import time
from dataclasses import dataclass
from datetime import datetime
from statistics import mean

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.memory.search import NO_GOOD_MATCH, Query, search
from cockpit.memory.update_index import reindex
from cockpit.repo.project import Project
from tests.support.repos import Repo

TUNING, HELD_OUT = slice(5), slice(5, 10)
_UNANSWERABLE = 5


@dataclass(frozen=True)
class Conversation:
    project: Project
    turns: dict  # (session, minute) -> (the turn's id, its text)
    questions: list  # (text, the ids of its evidence)


def load(path, folder, part=HELD_OUT):
    return [_write(each, folder) for each in json.loads(path.read_text())[part]]


def recall_at_10(conversations, searcher):
    """The share of a question's evidence in its first ten results, as a mean in percent."""
    shares = []
    for conversation in conversations:
        find = searcher(conversation)
        shares += [len(set(find(text)) & ids) / len(ids) for text, ids in conversation.questions]
    return 100 * mean(shares)


def cockpit_search(conversation, *, by_meaning):
    reindex(conversation.project, fresh=False)

    def find(text):
        found = search([conversation.project], Query(text, by_meaning=by_meaning), fresh=False)
        assert set(found.notices) <= {NO_GOOD_MATCH}, found.notices
        minutes = ((hit.session, datetime.fromisoformat(hit.at)) for hit in found.results)
        return [conversation.turns.get((id, at.timestamp() // 60), [None])[0] for id, at in minutes]

    return find


def plain_bm25(conversation):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE turns USING fts5 (id UNINDEXED, text, tokenize=porter)")
    database.executemany("INSERT INTO turns VALUES (?, ?)", conversation.turns.values())

    def find(text):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", text))
        query = "SELECT id FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
        return [turn for (turn,) in database.execute(query, [words])]

    return find


def _write(sample, folder):
    repo, talk, turns = Repo.create(folder / sample["sample_id"]), sample["conversation"], {}
    repo.commit(sample["sample_id"])
    for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
        start = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        agent = ClaudeAgent(repo.root)
        for minute, turn in enumerate(talk[session], start=int(start.timestamp() // 60)):
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            text = f"{turn['speaker']}: {turn['text']}{photo}"
            agent.ago = time.time() - (minute * 60 + 30)
            agent.prompt(text) if turn["speaker"] == talk["speaker_a"] else agent.finish(text)
            turns[agent.id, minute] = turn["dia_id"], text
        agent.exit()
    questions = [
        (each["question"], ids)
        for each in sample["qa"]
        if each["category"] != _UNANSWERABLE
        and (ids := set(re.findall(r"D\d+:\d+", " ".join(each["evidence"]))))
    ]
    return Conversation(repo.project, turns, questions)
