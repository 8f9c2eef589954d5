"""Usage: PYTHONPATH=bench python -m scenarios [NAME or FILE...]"""

import sys
from collections import Counter

from agentspoor.store.store import Store

from . import evaluate

with Store.open() as store:
    results = evaluate(store, sys.argv[1:])
for result in results:
    if not result.right:
        print(f"{result.name}: missed {result.missed}, extra {result.extra} {result.fault or ''}")
total = Counter((result.part, result.attack) for result in results)
right = Counter((result.part, result.attack) for result in results if result.right)
for (part, attack), count in total.items():
    what = "attacks with exactly the expected alerts" if attack else "benign runs with no alert"
    print(f"{part}: {right[part, attack]} of {count} {what}")
sys.exit(not results or right != total)
