"""Finds the steps in Azure, by running the workflow's engine in virtual time."""
