"""Which of the open shifts have been saved and committed."""

from cockpit.base.folders import tilde
from cockpit.finish.commit import commit_files
from cockpit.finish.save import Saved, save_shift
from cockpit.finish.shift import Shift


class Saves:
    def __init__(self, shifts: list[Shift]) -> None:
        self.shifts = shifts
        self.saved: dict[Shift, Saved] = {}
        self.commits: dict[Shift, str] = {}

    @property
    def unsaved(self) -> list[Shift]:
        return [shift for shift in self.shifts if shift not in self.saved]

    @property
    def are_done(self) -> bool:
        return bool(self.shifts) and not self.unsaved

    @property
    def to_commit(self) -> list[Shift]:
        with_files = (shift for shift, saved in self.saved.items() if saved.to_commit)
        return [shift for shift in with_files if shift not in self.commits]

    @property
    def summary(self) -> str:
        commits = {shift: f" and committed {sha}" for shift, sha in self.commits.items()}
        saves = self.saved.items()
        lines = (f"Saved {tilde(each.path)}{commits.get(key, '')}" for key, each in saves)
        return "\n".join(lines) or "Nothing was saved."

    def save(self, shifts: list[Shift]) -> None:
        for shift in shifts:
            if shift not in self.saved:
                self.saved[shift] = save_shift(shift)

    def commit(self) -> None:
        for shift in self.to_commit:
            self.commits[shift] = commit_files(shift.project, self.saved[shift].to_commit)
