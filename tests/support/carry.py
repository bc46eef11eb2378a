"""The carry note as a user meets it: through commands, and through an editor."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.command import Cockpit


@dataclass
class Carry:
    cockpit: Cockpit
    cwd: Path = Path()

    def __call__(self, *arguments, **options):
        return self.cockpit("carry", *arguments, cwd=self.cwd, **options)

    def json(self, *arguments, **options):
        return self.cockpit.json("carry", *arguments, cwd=self.cwd, **options)

    def add(self, text, *options):
        return self.json("add", text, *options)["id"]

    @property
    def path(self):
        return Path(self.json("list")["path"])

    @property
    def revision(self):
        return self.json("list")["revision"]

    @property
    def items(self):
        return self.json("list", "--all")["items"]

    @property
    def statuses(self):
        return {item["text"]: item["status"] for item in self.items}

    def item(self, item_id):
        return next(item for item in self.items if item["id"] == item_id)

    def edit_by_hand(self, old, new):
        path = self.path
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def without(self, words):
        lines = self.path.read_text().splitlines(keepends=True)
        return "".join(line for line in lines if words not in line)

    def delete_by_hand(self, words):
        self.path.write_text(self.without(words))
