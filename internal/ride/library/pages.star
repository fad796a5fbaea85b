"""Filters and pages, for tools that list things."""

# The argument of a tool that gives pages.
PAGE = integer("Which page to return, from 1.", min = 1, default = 1)

def page_of(rows, page = 1, size = 20, show = None, name = "items"):
    """Returns one page of a list, a range or a table, as an API gives it. Only the rows on it go through show."""
    if page < 1 or size < 1:
        invalid("page and its size must be at least 1")
    start = min((page - 1) * size, len(rows))
    stop = min(start + size, len(rows))
    return {
        name: [show(row) if show else row for row in rows[start:stop]],
        "total": len(rows),
        "next_page": page + 1 if stop < len(rows) else None,
    }

def _folded(value):
    return value.strip().lower() if type(value) == "string" else value

def where(rows, **filters):
    """Returns the rows that pass each filter: a value, a list of values, or a test. None passes all."""
    for column, wanted in filters.items():
        if type(wanted) == "function":
            rows = [row for row in rows if wanted(row[column])]
        elif wanted != None and wanted != "":
            among = [_folded(value) for value in (wanted if type(wanted) == "list" else [wanted])]
            rows = [row for row in rows if _folded(row[column]) in among]
    return rows

def between(low = None, high = None):
    """Returns a filter for numbers or dates. Both ends count, and either may be None."""
    if low == None and high == None:
        return None
    return lambda value: value != None and (low == None or low <= value) and (high == None or value <= high)

def containing(query):
    """Returns a filter for text that holds each word of the query, in any case."""
    words = (query or "").lower().split()
    if not words:
        return None
    return lambda value: all([word in (value or "").lower() for word in words])

def only(row, *columns):
    """Returns some columns of a row, as a list shows less than a look-up does."""
    return {column: row[column] for column in columns}
