"""Who exists, is in which class, and may be matched, and where their photos are."""
