"""One function for each thing that a user does, with all that must follow it. The app and the commands share them."""
