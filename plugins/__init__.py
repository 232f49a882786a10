"""The built-in plugins: one package per family."""

if __name__ != "framework.plugins":
    # A second name for the same files would write that name into numba's cache.
    raise ImportError("Import the built-in plugins as framework.plugins")
