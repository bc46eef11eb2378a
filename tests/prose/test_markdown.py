import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cockpit.behaviour.checklists import heading_lines
from cockpit.memory.phrases import stated_cause
from cockpit.prose.markdown import outside_fences
from cockpit.prose.sentences import split_sentences
from cockpit.seed.deferrals import find_deferrals

LINES = ["```", "````", "```sh", "````md", "~~~", "~~~~", "~~~ `x`", "```pytest -q```", "``` "]
LINES += ["``", "text", "", "# Title", "say ``` here"]


def outside_for_a_real_parser(text):
    fences = [range(*token.map) for token in MarkdownIt().parse(text) if token.type == "fence"]
    return [at for at in range(text.count("\n") + 1) if not any(at in each for each in fences)]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["", " ", "   "]))
def test_fences_are_where_a_markdown_parser_finds_them(lines, indent):
    text = "\n".join(indent + line for line in [*lines, "end"])
    assert [at for at, _ in outside_fences(text)] == outside_for_a_real_parser(text)


@pytest.mark.parametrize(
    "text",
    [
        "- ```sh\n  make\n  ```\nend",
        "- ```sh\n  make\n- end",
        "1. Run:\n\n    ```sh\n    make\n    ```\nend",
        "```md\n- Run:\n    ```\n    make\n    ```\n```\nend",
    ],
)
def test_fences_in_lists_are_too(text):
    assert [at for at, _ in outside_fences(text)] == outside_for_a_real_parser(text)


SAID = "The root cause is that the key lacks the tenant.\nRetries go in a separate PR.\n# Risk"


@pytest.mark.parametrize(
    ("reply", "is_prose"),
    [(f"```pytest -q```\n{SAID}", True), (f"````md\n```\n{SAID}\n```\n````", False)],
)
def test_memory_seeding_and_checklists_agree_on_what_is_code(reply, is_prose):
    found = [stated_cause(reply), list(find_deferrals(reply)), heading_lines(reply, ["Risk"])]
    assert list(map(bool, found)) == [is_prose] * 3


@pytest.mark.parametrize(
    "sentences",
    [
        ["Use a queue, e.g. Redis.", "never call a.b() inline!", "**Done.**", "Why?"],
        ["Logs, traces etc. are kept... and pruned.", "See v1.2."],
    ],
)
def test_a_sentence_ends_at_a_stop_that_is_no_abbreviation(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese_needs_no_space_after_a_stop():
    assert split_sentences("已完成。下一步") == ["已完成。", "下一步"]
