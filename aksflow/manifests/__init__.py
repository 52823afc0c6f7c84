"""Manifest files: reading them as people have them, finding their faults, and writing new ones."""
