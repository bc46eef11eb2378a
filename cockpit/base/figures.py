"""Numbers as the screen shows them. It imports nothing, so the status line can use it."""

NEARLY_FULL = 0.9
"""The fill at which a gauge turns red, and an agent is warned for the last time."""


def thousands(tokens: int) -> str:
    """`850`, `1.2k`, `147k`, `1M`."""
    if tokens < 1000:
        return str(tokens)
    if tokens < 999_500:
        return f"{round(tokens / 1000, 1 if tokens < 10_000 else 0):g}k"
    return f"{round(tokens / 1_000_000, 2):g}M"


def stopwatch(seconds: float, *, tenths: bool = False) -> str:
    """`7s`, `2m10s`, `1h05m`. With `tenths`, a short time is `0.4s`."""
    minutes, rest = divmod(max(int(seconds), 0), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    if minutes:
        return f"{minutes}m{rest:02}s"
    return f"{seconds:.1f}s" if tenths and seconds < 10 else f"{rest}s"


def duration(seconds: float) -> str:
    """`12s`, `3m`, `5h`, `9d`. A clock that was turned back gives `0s`."""
    for unit, length, shown_from in (("d", 86_400, 172_800), ("h", 3600, 3600), ("m", 60, 60)):
        if seconds >= shown_from:
            return f"{int(seconds // length)}{unit}"
    return f"{max(int(seconds), 0)}s"
