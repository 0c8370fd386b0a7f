"""Reading tables: `files/` finds the cells of a file, and `cells/` decides what each column is."""
