"""One module per group of commands. `--help` loads them all, so slow imports go in functions."""
