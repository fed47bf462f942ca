"""`python -m asktell.cli`, for when the `asktell` script is not on the path."""

from asktell.cli import main

if __name__ == "__main__":
    main()
