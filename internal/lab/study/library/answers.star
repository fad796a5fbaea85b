"""Schemas for the fields of an answer. Each has bounds, so that rules and measures can cope with whatever fits."""

def _about(schema, about):
    return dict(schema, description = about) if about else schema

def number(low, high, about = None):
    return _about({"type": "number", "minimum": low, "maximum": high}, about)

def integer(low, high, about = None):
    return _about({"type": "integer", "minimum": low, "maximum": high}, about)

def text(most, about = None):
    return _about({"type": "string", "maxLength": most}, about)

def one_of(choices, about = None):
    return _about({"type": "string", "enum": list(choices)}, about)

def flag(about = None):
    return _about({"type": "boolean"}, about)
