"""Reading and writing csv, xlsx, xls and ods files, within limits."""
