import pytest

from cockpit.prose.questions import closing_question


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Goods are taxed. Per line, or per order?", "Per line, or per order?"),
        ("Done.\r\n\r\n**Shall I push?** It takes a minute.\r\n", "Shall I push?"),
        ("Which one?\n\n1. Per line\n\n2. Per order\n   as now", "Which one?"),
        ("Two things:\n- Is it 7%?\n- Books too?", "Is it 7%?"),
        ("Run this?\n\n```sh\nmake migrate\n```", "Run this?"),
        ("完成了。要提交吗？", "要提交吗？"),
        ("Why was it slow? Thumbnails.\n\nThey are excluded now.", None),
        ('The dialog now says "Are you sure?"', None),
        ("It matches `colou?` and `x ? a : b`", None),
        ("See https://example.com/?page=2", None),
        ("Done.\n\n```\nreally?\n```", None),
        ("You wrote:\n> is it done?", None),
        ("", None),
    ],
)
def test_only_a_question_at_the_end_and_in_the_agents_own_words_counts(text, question):
    assert closing_question(text) == question
