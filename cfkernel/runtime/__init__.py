"""What CFML does on the machine: names, access, calls, objects and iteration."""
