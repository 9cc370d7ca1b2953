"""Writing and opening backups, their key, and the catalogue of where copies went."""
