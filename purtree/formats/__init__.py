"""To and from the outside: tables, model files, typed rules, SQL, Python, PMML and pictures."""
