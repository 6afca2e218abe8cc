"""The Jupyter edge: the CFML kernel, and the magics that a Python kernel can load as well."""
