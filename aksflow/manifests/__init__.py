"""Reads, validates, generates and exports manifest files."""
