"""Flatten JSON, or a JSON schema, into pairs of a place and a word that is found there."""

TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def keys_in(value, place):
    """At the place `x`, {"runs": [{"id": 7}]} gives ("x", "runs:array") and ("x.runs[]", "id:number")."""
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{place}[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield place, key if inner is None else f"{key}:{TYPES[type(inner)]}"
            yield from keys_in(inner, f"{place}.{key}")


def keys_allowed(schema, place, document):
    """The same for all that a schema allows. One of a fixed set of values is written as `key=value`."""
    for choice in _choices(schema, document):
        if items := choice.get("items"):
            yield from keys_allowed(items, f"{place}[]", document)
        properties = choice.get("properties", {})
        tag = properties.get("type", {}).get("const")  # It tells the kinds of receiver apart.
        here = f"{place}({tag})" if tag else place
        for key, inner in properties.items():
            yield from ((here, word) for word in words_for(key, inner, document))
            yield from keys_allowed(inner, f"{here}.{key}", document)


def words_for(key, schema, document):
    for choice in _choices(schema, document):
        members = [choice, *_choices(choice.get("items", {}), document)]
        if values := [value for member in members for value in member.get("enum", ())]:
            yield from (f"{key}={value}" for value in values)
        elif (kind := choice.get("type")) != "null":
            yield f"{key}:{kind}" if kind else key


def _choices(schema, document):
    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from _choices(target, document)
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from _choices(option, document)
    else:
        yield schema
