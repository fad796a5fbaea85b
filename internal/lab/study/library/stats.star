"""Summaries of a list of numbers. Each is None for an empty list, as a measure with no value is."""

def mean(numbers):
    return sum(numbers) / len(numbers) if numbers else None

def median(numbers):
    ordered = sorted(numbers)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2 if ordered else None

def gini(numbers):
    """Is 0 if all are equal, and near 1 if one has everything."""
    if not numbers:
        return None
    count, total = len(numbers), sum(numbers)
    return sum([(2 * i + 1 - count) * n for i, n in enumerate(sorted(numbers))]) / (count * total) if total else 0
