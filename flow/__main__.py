"""`python -m codonmesh.flow` is the `codonmesh` command."""

from codonmesh.flow.cli.main import main

if __name__ == "__main__":
    main()
