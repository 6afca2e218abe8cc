"""Builds the static site: the playground, the course, and the engine that runs cfkernel in a browser."""
