"""The kinds of curve."""

# The one table of kinds, which kinds.py reads. It is text because every program loads it, and a
# board holds text in a third of the memory. A row is the public class; its file in this folder; its
# tag in saved bytes; + if it can be a calibration, else -; and its names for --model and settings.
TABLE = """\
LinearRegression linear line + line origin
PolynomialRegression polynomial polynomial + polyN
ExponentialRegression transformed exponential + exp
LogarithmicRegression transformed logarithmic + log
PowerRegression transformed power + power
SteinhartHart transformed steinhart + steinhart
TableRegression table table + table
SettlingRegression settling settling - settling
PiecewiseRegression piecewise piecewise +
MultipleRegression multiple multiple -
Window window window -
Curve curve curve -
"""
