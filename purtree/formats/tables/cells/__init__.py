"""Reading the cells of a file as numbers, dates, times or categories."""
