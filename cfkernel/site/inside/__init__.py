"""Python that runs in Pyodide before cfkernel does, so it imports nothing of ours."""
