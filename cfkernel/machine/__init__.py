"""The simulated machine: threads, scheduler strategies, clock, locks, tasks and events."""
