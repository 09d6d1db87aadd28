"""The workflow's side of the library.

- `plan` decides what to run.
- `runs` keeps track of what ran.
- `analysis` says what it means.

The modules beside them are those that every script uses: its `job`, and the `formats` and `counts` that it reads.
"""

from typing import Any

# What is known about a result, which is one system on one dataset under one constraint set.
# `counts.FACTS` lists the keys.
Facts = dict[str, Any]
