"""Lets `python -m aksflow` stand in for the `aksflow` script."""

from aksflow.cli import main

main()
