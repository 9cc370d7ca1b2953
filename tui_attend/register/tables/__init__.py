"""The register's SQL, a file for each job. `store.Register` puts them together."""
