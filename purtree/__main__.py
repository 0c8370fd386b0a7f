"""`python -m purtree` is the command line."""

from purtree.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
