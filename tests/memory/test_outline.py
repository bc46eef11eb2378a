import pytest

from cockpit.memory.code.languages import LANGUAGES, language_of
from cockpit.memory.code.outline import outline

SOURCES = {
    "a.py": '#!/usr/bin/env python\n"""Tax rules.\n\nMore."""\nimport money as m\n'
    'x = "def fake(): import nothing"\nclass Rate:\n    def total(self): ...\n',
    "a.js": "// Tax rules.\nconst m = require('money');\nclass Rate {}\nconst total = () => 1;\n",
    "a.ts": "/** Tax rules. */\nimport {m} from 'money';\nexport interface Rate {}\n"
    "export function total(): number { return 1 }\n",
    "a.tsx": "// Tax rules.\nimport m from 'money';\ntype Rate = 1;\n"
    "export const total = () => <b>1</b>;\n",
    "a.go": "// Copyright 2026\n\n//go:build linux\n\n// Tax rules.\npackage tax\n"
    'import (\n"money"\n)\ntype Rate struct{}\nfunc (r Rate) total() {}\n',
    "a.rs": "//! Tax\n//! rules.\nuse money::{A, B};\nstruct Rate;\nimpl Rate { fn total() {} }",
    "a.java": "package tax;\nimport money.Cents;\n/**\n * Tax rules.\n */\n"
    "class Rate { int total() { return 1; } }\n",
    "a.cs": "// Tax rules.\nusing money;\nnamespace T { class Rate { int total() => 1; } }\n",
    "a.php": "<?php\n// Tax rules.\nuse money\\Cents;\nclass Rate { function total() {} }\n",
    "a.c": '/* Tax rules. */\n#include "money.h"\nstruct Rate { int a; };\nint *total() {}\n',
    "a.h": '/* Tax rules. */\n#include "money.h"\ntypedef int Rate;\nint total(void);\n',
    "a.cpp": '// Tax rules.\n#include "money.h"\nnamespace t { class Rate {}; int total() {} }\n',
    "a.rb": "# frozen_string_literal: true\n\n# Tax rules.\nrequire 'money'\n"
    "class Rate\n  def total; end\nend\n",
    "a.sh": "#!/bin/sh\n# Tax rules.\nsource money.sh\nRate() { :; }\ntotal() { :; }\n",
    "a.kt": "// Tax rules.\nimport money.Cents\nclass Rate {\n    fun total() = 1\n}\n",
    "a.swift": "// Tax rules.\nimport money\nstruct Rate {\n    func total() -> Int { 1 }\n}\n",
}


def test_every_language_has_a_sample():
    assert {language_of(path) for path in SOURCES} == set(LANGUAGES)


@pytest.mark.parametrize("path", SOURCES)
def test_a_file_gives_its_purpose_symbols_and_imports(path):
    found = outline(path, SOURCES[path])

    assert found.purpose == "Tax rules."
    assert set(found.symbols) == {"Rate", "total"}
    assert [name[:5] for name in found.imports] == ["money"]


def test_a_file_that_does_not_parse_gives_what_can_be_read():
    assert "total" in outline("a.py", "def total(): ...\ndef (((\n").symbols


def test_a_file_with_no_grammar_gives_its_opening_comment_and_never_its_content():
    assert outline("a.sql", "-- Tax tables.\ncreate table t(a);").purpose == "Tax tables."
    assert outline("README.md", "# Shop\n\nText").purpose == "Shop"
    assert outline("notes.txt", "hunter2\n").purpose == ""


def test_a_comment_on_something_minor_is_not_the_files_purpose():
    assert outline("a.sh", "set -e\n# Colours\nRED=1\nmain() { :; }\n").purpose == ""


def test_a_file_that_would_take_minutes_gives_what_was_found_in_time(monkeypatch):
    monkeypatch.setattr("cockpit.memory.code.outline.QUERY_SECONDS", 0.1)

    assert outline("a.js", "function total() {}\n" + "[\n" * 200_000).symbols == ("total",)
