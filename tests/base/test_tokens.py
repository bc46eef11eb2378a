from cockpit.base.tokens import count_tokens, vocabulary_path


def test_without_the_vocabulary_a_size_is_a_marked_estimate():
    assert str(count_tokens("hello world")) == "~3 tokens"


def test_with_the_vocabulary_any_text_is_counted(vocabulary):
    assert str(count_tokens("hello world")) == "2 tokens"
    assert count_tokens("<|endoftext|>" + " " * 200_000).tokens > 1000


def test_a_damaged_vocabulary_is_not_handed_to_tiktoken_which_would_download(vocabulary):
    vocabulary_path().write_text("damaged")

    assert count_tokens("hello world").estimated


def test_models_says_what_is_here(cockpit, vocabulary):
    listed = cockpit.json("models", "--list")["models"]

    assert {each["name"]: each["installed"] for each in listed} == {
        "vocabulary": True,
        "embeddings": False,
    }
