"""The parts of publish.py."""
