"""Which method is best on these photos? `plan`, `results` and `chart` are light to import; `run` does the work."""
