"""What runs with nobody at the keyboard: `serve`, its scheduler, and its systemd unit."""
