"""From face folders to one gallery for each class, redoing only what changed."""
