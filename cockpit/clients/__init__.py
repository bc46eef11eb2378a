"""All that differs between the coding clients, with one package for each.

`api/` holds the protocols that a client's modules fit, and `registry.py` loads those modules by the
client's name. A reader turns a transcript into the neutral events of `events.py`, so that no other
package knows a client's formats. `shared/` holds the code that several clients use.
"""
