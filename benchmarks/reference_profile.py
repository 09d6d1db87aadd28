"""Keeps the main rows of a profile as the reference one: `make reference-profile`."""

import sys
from pathlib import Path

from deltaparse.files import project_file
from deltaparse.profile import LAYERS, REFERENCE
from deltaparse.profile.tidy import read_tidy
from deltaparse.report.render import write_tsv

rows = read_tidy(Path(sys.argv[1]))
is_main = rows["by"].isin(["all", "phenomenon"]) & ((rows["part"] != LAYERS) | rows["is_best_layer"])
write_tsv(project_file(REFERENCE), rows[is_main & ~rows["against"].str.startswith("model ")])
