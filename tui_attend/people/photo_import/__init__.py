"""Importing photos in bulk: reading a folder or zip, finding whose each photo is, and planning what to add."""
