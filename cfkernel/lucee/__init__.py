"""Real Lucee as a second engine: finding Java, fetching the jars, running a page, and comparing it with ours."""
