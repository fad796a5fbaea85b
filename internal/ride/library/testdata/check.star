"""What the library's tests share."""

def equal(got, want):
    if got != want:
        fail("got %r, want %r" % (got, want))

def tests(*functions):
    """Declares each function as a tool of its own name, which must start with test_."""
    for function in functions:
        tool(re.search(r"test_\w+", str(function))[0], function, description = "A test.")
