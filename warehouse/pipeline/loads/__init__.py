"""The model of loads: which file contents count, and which of two wins.

A load is one content of one file. `identity` decides what each file on disk is: new, changed, renamed or a
stray copy. `order` puts a source's loads in a row, and the later load wins.
"""
