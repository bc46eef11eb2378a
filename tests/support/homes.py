"""A throwaway home, so that nothing can reach the real one or its clients' files."""

import os

_FOREIGN = (
    *("CLAUDE", "CODEX", "GEMINI", "OPENCODE", "ANTHROPIC", "OPENAI", "COCKPIT", "DISABLE_"),
    *("GIT_", "TMUX", "XDG_", "TIKTOKEN", "HF_HOME", "NO_COLOR", "EDITOR", "VISUAL"),
    "PYTHONDONTWRITEBYTECODE",  # or every process that is started would compile the package
)
_FOLDERS = {
    "HOME": "",
    "GEMINI_CLI_HOME": "",
    "GEMINI_CLI_SYSTEM_SETTINGS_PATH": "system/settings.json",
    "GEMINI_CLI_SYSTEM_DEFAULTS_PATH": "system/defaults.json",
    "COCKPIT_HOME": "cockpit",
    "CLAUDE_CONFIG_DIR": ".claude",
    "CODEX_HOME": ".codex",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "XDG_CACHE_HOME": ".cache",
}


def move_into(home, monkeypatch):
    home.mkdir(parents=True, exist_ok=True)
    for name in [name for name in os.environ if name.startswith(_FOREIGN)]:
        monkeypatch.delenv(name)
    for name, folder in _FOLDERS.items():
        monkeypatch.setenv(name, str(home / folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", os.pathsep.join(filter(_holds_no_client, os.get_exec_path())))
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        "[maintenance]\nauto = false\n"
    )
    monkeypatch.chdir(home)
    return home


def _holds_no_client(folder):
    clients = ("claude", "codex", "gemini", "opencode")
    has_git = os.path.exists(os.path.join(folder, "git"))
    return has_git or not any(os.path.exists(os.path.join(folder, name)) for name in clients)
