"""What a log does that one curve cannot follow: outliers, changes, and times that fall back.

These checks work in floats, and only choose rows. The fit of the rows they choose is exact.
"""
