"""node.exe, which only records what it was given."""

import json
import os
import sys
from pathlib import Path

Path(os.environ["NODE_RECORD"]).write_text(json.dumps(sys.argv[1:]), encoding="ascii")
