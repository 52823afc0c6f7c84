"""The entry point of `python -m aksflow`."""

from aksflow.cli import main

main()
