"""What the tests stand on: real git repositories, and the installed command.

`Upstream` is a repository to commit to. `Cache` is one pair of cache folders, on which it runs commands and starts each
`Server`. A fixture of any scope can make them: `Upstream(folder)`, and `with Cache(folder) as cache`.
"""

from support.cache import Cache
from support.server import Reply, Server
from support.upstream import Upstream
from support.waiting import eventually

__all__ = ["Cache", "Reply", "Server", "Upstream", "eventually"]
