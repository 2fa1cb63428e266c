"""The library's source, made ready for mpy-cross so that it takes little of a board's heap.

A board loads all of a .mpy file into its heap: the code, every name in it, and a table of names and
one of globals for each module. No step here changes what the code does.
"""
