"""How much may be sent in one model call, and what the user is told that it costs."""

from cockpit.base.tokens import count_tokens

MATERIAL_LIMIT = 240_000  # characters, which fit any current model's window


def cost_of(subject: str, prompt: str, client: str) -> str:
    return (
        f"This sends {subject} to {client} in one run, on your account: about "
        f"{count_tokens(prompt).tokens:,} tokens, besides the client's own prompt "
        "and a short answer."
    )
