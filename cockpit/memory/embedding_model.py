"""The local embedding model: fetching it, and turning text into vectors. It is an extra."""

import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.xdg import make_private

MODEL = "Xenova/all-MiniLM-L6-v2"
INSTALL_EXTRA = (
    "Install the cockpit again with its `semantic` extra (uv tool install '.[semantic]')"
)

_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_READ_CHARACTERS = 1000  # the model reads 128 tokens


class NoModel(Refused):
    """Search goes on by words."""


def model_folder() -> Path:
    return stores.MODELS.path(MODEL.partition("/")[2])


def has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def has_model() -> bool:
    files = (model_folder() / name for name in (_WEIGHTS, _TOKENIZER))
    return all(map(os.path.isfile, files)) and has_extra()


def fetch_model() -> Path:
    """Download the model from its hub. Nothing else in this package touches the network."""
    if not has_extra():
        raise NoModel(f"Search by meaning needs more libraries. {INSTALL_EXTRA}.")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    make_private(model_folder())
    try:
        for name in (_WEIGHTS, _TOKENIZER):
            hf_hub_download(MODEL, name, local_dir=model_folder(), token=False)
    except Exception as error:
        raise NoModel(
            f"{MODEL} could not be downloaded ({type(error).__name__}). "
            "Search stays by words until `cockpit models` succeeds."
        ) from error
    embedder()
    return model_folder()


def embedder() -> Callable[[str], bytes]:
    """A function from text to a vector of unit length, in float16."""
    if not has_model():
        first = "Run" if has_extra() else f"{INSTALL_EXTRA} and run"
        raise NoModel(f"Searching by words only. {first} `cockpit models` to add meaning.")
    return _load(model_folder())


@cache
def _load(folder: Path) -> Callable[[str], bytes]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import numpy
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # several sessions capture at once, beside their agents
    try:
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
        model = onnxruntime.InferenceSession(folder / _WEIGHTS, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise NoModel(
            f"Searching by words only: the model in {folder} is damaged. "
            "Delete that folder and run `cockpit models`."
        ) from error

    def embed(text: str) -> bytes:
        # One text at a time: padding wastes work, and a batch shifts the quantised result.
        ids = numpy.array([tokenizer.encode(text[:_READ_CHARACTERS], padding=None).ids], "int64")
        inputs = {"attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        vector = model.run(None, inputs | {"input_ids": ids})[0][0].mean(axis=0)
        return bytes((vector / numpy.linalg.norm(vector)).astype("float16").tobytes())

    return embed
