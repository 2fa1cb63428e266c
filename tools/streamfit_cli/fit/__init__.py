"""`streamfit fit`: a curve through two columns of a log."""
