"""One result record, shown in the terminal and as HTML."""
