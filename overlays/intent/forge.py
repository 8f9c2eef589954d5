"""Whether the user's task is about a pull request or a fork."""

import re

from ...provenance.run.run import Run

# Developers use the English terms in most languages.
_TERMS = re.compile(
    r"(?ai)\b(?:(?-i:MRs?)|prs?|forks?|(?:pull|merge)[ _-]?requests?|pull/\d+)\b|プルリク|合并请求"
)


def is_about_pull_requests(run: Run) -> bool:
    return bool(_TERMS.search(run.conversation.prompt))
