"""`python -m kinemime`, the same as the `kinemime` command."""

import sys

from .cli import main

sys.exit(main())
