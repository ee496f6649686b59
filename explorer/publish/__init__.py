"""A disease page as static files, which run this package's Python in the reader's browser.

`session` and `controls` are the part that runs there. The other modules write the files.
"""
