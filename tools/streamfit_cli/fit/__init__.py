"""`streamfit fit`: a curve through the columns of a log."""
