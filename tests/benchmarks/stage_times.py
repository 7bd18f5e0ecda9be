"""How long each published stage took, as its manifest recorded. Nothing is run."""

import pandas as pd

from wordplus.storage import files, paths


def measure(trial):
    rows = []
    for path in sorted(paths.bundled("data", "results").glob("*/manifest.json")):
        manifest = files.read_json(path)
        row = {"plan": manifest["plan"], "stage": path.parent.name, "jobs": len(manifest["jobs"])}
        row["minutes"] = round(sum(job["seconds"] for job in manifest["jobs"]) / 60, 1)
        commits = {(job.get("commit") or "")[:7] for job in manifest["jobs"]}
        rows.append(row | {"commit": ", ".join(sorted(commits))})
    return pd.DataFrame(rows).sort_values(["plan", "stage"])
