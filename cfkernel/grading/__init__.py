"""Marks a folder of notebooks by the teacher's rules. See docs/grading.md.

It imports nothing, since a kernel reads the editions and needs no worker processes.
"""
