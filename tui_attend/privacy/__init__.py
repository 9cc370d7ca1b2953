"""Erasing faces, the retention period, and exporting what is held about one person."""
