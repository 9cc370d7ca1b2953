"""The parts put together as each paper has them. `vision.engines` lists them by name."""
