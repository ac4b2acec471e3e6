"""Prints each body as the json module reads it, or null. A body is a line of base64 in quotes."""

import base64
import json
import sys

for line in sys.stdin:
    try:
        tree = json.loads(base64.b64decode(json.loads(line)))
    except ValueError:
        tree = None
    print(json.dumps(tree), flush=True)
