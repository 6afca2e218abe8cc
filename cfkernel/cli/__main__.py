"""`python -m cfkernel.cli`, for when the `cfkernel` script is not on the path."""

import sys

from cfkernel.cli import main

sys.exit(main())
