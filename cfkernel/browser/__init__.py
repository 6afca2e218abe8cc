"""The CFML kernel inside a browser's worker, on Pyodide. docs/hosts.md describes it."""
