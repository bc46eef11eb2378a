"""The languages that are parsed, each with a tree-sitter query for its definitions and imports."""

from pathlib import PurePath

import msgspec


class Language(msgspec.Struct, frozen=True):
    name: str
    suffixes: str
    grammar: str  # "module:function"
    query: str  # captures @definition with its @name, @import, and @docstring


def _named(node_types: str) -> str:
    return "".join(f"({each} name: (_) @name) @definition\n" for each in node_types.split())


_PYTHON = _named("function_definition class_definition") + """
(module . (comment)* . (expression_statement (string (string_content) @docstring)))
(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement module_name: (_) @import)
"""  # fmt: skip
_JAVASCRIPT = _named(
    "function_declaration generator_function_declaration class_declaration method_definition"
) + """
(variable_declarator name: (identifier) @name
  value: [(arrow_function) (function_expression) (class)]) @definition
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @definition))
(import_statement source: (string (string_fragment) @import))
(export_statement source: (string (string_fragment) @import))
(call_expression function: (identifier) @call (#eq? @call "require")
  arguments: (arguments (string (string_fragment) @import)))
"""  # fmt: skip
_TYPESCRIPT = _JAVASCRIPT + _named(
    "interface_declaration type_alias_declaration enum_declaration abstract_class_declaration"
)
_GO = _named("function_declaration method_declaration type_spec") + """
(import_spec path: (_ (interpreted_string_literal_content) @import))
"""  # fmt: skip
_RUST = _named(
    "function_item struct_item enum_item trait_item type_item mod_item macro_definition"
) + """
(use_declaration argument: [(identifier) @import (scoped_identifier) @import
  (scoped_use_list path: (_) @import) (use_as_clause path: (_) @import) (use_wildcard (_) @import)])
"""  # fmt: skip
_CLASSES = "class_declaration interface_declaration enum_declaration method_declaration"
_JAVA = (
    _named(f"{_CLASSES} record_declaration") + "(import_declaration (scoped_identifier) @import)"
)
_C_SHARP = _named(f"{_CLASSES} record_declaration struct_declaration") + """
(using_directive [(identifier) (qualified_name)] @import .)
"""  # fmt: skip
_PHP = _named(f"{_CLASSES} trait_declaration function_definition") + """
(namespace_use_clause . (_) @import)
"""  # fmt: skip
_C = """
(function_definition declarator: [(function_declarator declarator: (_) @name)
  (_ (function_declarator declarator: (_) @name))]) @definition
(declaration declarator: [(function_declarator declarator: (_) @name)
  (pointer_declarator (function_declarator declarator: (_) @name))]) @definition
(struct_specifier name: (_) @name body: (_)) @definition
(enum_specifier name: (_) @name body: (_)) @definition
(type_definition declarator: (type_identifier) @name) @definition
(preproc_include path: [(system_lib_string) @import (string_literal (string_content) @import)])
"""
_CPP = _C + "(class_specifier name: (_) @name body: (_)) @definition"
_RUBY = _named("method singleton_method class module") + """
(call method: (identifier) @call (#any-of? @call "require" "require_relative")
  arguments: (argument_list (string (string_content) @import)))
"""  # fmt: skip
_SHELL = _named("function_definition") + """
(command name: (_) @call (#any-of? @call "source" ".") . argument: (_) @import)
"""  # fmt: skip
_KOTLIN = _named("class_declaration object_declaration function_declaration") + """
(import (qualified_identifier) @import)
"""  # fmt: skip
_SWIFT = _named("class_declaration protocol_declaration") + """
(function_declaration name: (simple_identifier) @name) @definition
(import_declaration (identifier) @import)
"""  # fmt: skip

LANGUAGES = (
    Language("Python", ".py .pyi", "tree_sitter_python:language", _PYTHON),
    Language("JavaScript", ".js .jsx .mjs .cjs", "tree_sitter_javascript:language", _JAVASCRIPT),
    Language(
        "TypeScript", ".ts .mts .cts", "tree_sitter_typescript:language_typescript", _TYPESCRIPT
    ),
    Language("TSX", ".tsx", "tree_sitter_typescript:language_tsx", _TYPESCRIPT),
    Language("Go", ".go", "tree_sitter_go:language", _GO),
    Language("Rust", ".rs", "tree_sitter_rust:language", _RUST),
    Language("Java", ".java", "tree_sitter_java:language", _JAVA),
    Language("C#", ".cs", "tree_sitter_c_sharp:language", _C_SHARP),
    Language("PHP", ".php", "tree_sitter_php:language_php", _PHP),
    Language("C", ".c", "tree_sitter_c:language", _C),
    Language("C or C++", ".h", "tree_sitter_cpp:language", _CPP),
    Language("C++", ".cc .cpp .cxx .hh .hpp", "tree_sitter_cpp:language", _CPP),
    Language("Ruby", ".rb .rake", "tree_sitter_ruby:language", _RUBY),
    Language("Shell", ".sh .bash", "tree_sitter_bash:language", _SHELL),
    Language("Kotlin", ".kt .kts", "tree_sitter_kotlin:language", _KOTLIN),
    Language("Swift", ".swift", "tree_sitter_swift:language", _SWIFT),
)
_BY_SUFFIX = {suffix: each for each in LANGUAGES for suffix in each.suffixes.split()}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePath(path).suffix.lower())
