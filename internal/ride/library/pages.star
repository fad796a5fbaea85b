"""Long lists, a page at a time."""

def page_of(items, page = 1, size = 20):
    """Returns one page of a list or a table, as an API gives it. Pages count from 1."""
    if page < 1 or size < 1:
        invalid("page and its size must be at least 1")
    start = min((page - 1) * min(size, len(items)), len(items))
    end = min(start + size, len(items))
    return {"items": items[start:end], "total": len(items), "next_page": page + 1 if end < len(items) else None}
