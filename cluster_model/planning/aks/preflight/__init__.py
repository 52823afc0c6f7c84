"""Finds writes that Azure would refuse, before they are sent."""
