"""Reading what people and agents write. Every feature uses these, so that all of them agree.

`markdown` finds code fences, bullets and front matter, and `front_matter` parses its YAML.
`sentences` and `words` split text in any script. `word_list` looks for known terms, and `similar`
tells whether two short texts say the same. `dates` reads dates and spans in headings, logs and
options. Patterns compile on first use, because the start hook imports most of this package.
"""
