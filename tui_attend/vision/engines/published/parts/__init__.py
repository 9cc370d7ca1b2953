"""Detectors, aligners, descriptors and matchers from the literature."""
