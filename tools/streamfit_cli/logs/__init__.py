"""Reading logs as people, loggers and spreadsheets save them."""
