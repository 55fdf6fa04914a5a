"""A stand-in for `gh`, with one pull request whose comments are in the file that COMMENTS names."""

import json
import os
import sys
from pathlib import Path

file = Path(os.environ["COMMENTS"])
comments = json.loads(file.read_text())

match sys.argv[1:]:
    case ["pr", "view", "7", "--repo", "team/project", "--json", "comments"]:
        print(json.dumps({"comments": comments}))
    case ["api", *_] if os.environ["GH_TOKEN"] == "read-only":
        sys.exit("gh: Resource not accessible by integration (HTTP 403)")
    case ["api", "--method", "POST", "repos/team/project/issues/7/comments", "--input", "-"]:
        url = f"https://example.org/team/project/pull/7#issuecomment-{len(comments)}"
        comments.append({"url": url, "viewerDidAuthor": True, **json.load(sys.stdin)})
    case ["api", "--method", "PATCH", place, "--input", "-"]:
        number = place.removeprefix("repos/team/project/issues/comments/")
        comments[int(number)] |= json.load(sys.stdin)
    case unknown:
        sys.exit(f"gh: unknown arguments {unknown}")

file.write_text(json.dumps(comments))
