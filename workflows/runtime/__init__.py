"""Runs an engine on Temporal: activities, timers, status reports and the UI."""
