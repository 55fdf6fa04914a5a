"""`push` and `pull`: copying what the other side lacks."""

from scopestore.workflows.sharing.pulling import heal, pull
from scopestore.workflows.sharing.pushing import push

__all__ = ["heal", "pull", "push"]
