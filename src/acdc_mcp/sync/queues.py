"""Lets only a few repositories run git at a time, however many are due."""

import anyio

from acdc_mcp.sources.git.connection import Connection, Tip

_AT_A_TIME = 4
_FIRST_WORD_SECONDS = 1.5


class Queues:
    """Each kind of work has its own queue, so that a long clone keeps no other repository from being checked."""

    def __init__(self) -> None:
        self.inspections = anyio.Semaphore(_AT_A_TIME)
        self.transfers = anyio.Semaphore(_AT_A_TIME)
        self._questions = anyio.Semaphore(_AT_A_TIME)

    async def ask(self, connection: Connection) -> Tip:
        """Asks for the remote's commit. A remote that stays silent gives up its turn, and waits beside the others."""
        await self._questions.acquire()
        async with anyio.create_task_group() as timer:
            timer.start_soon(self._end_turn)
            try:
                return await connection.tip()
            except Exception as error:
                failure = error  # raised outside, where no exception group wraps it
            finally:
                timer.cancel_scope.cancel()
        raise failure

    async def _end_turn(self) -> None:
        try:
            await anyio.sleep(_FIRST_WORD_SECONDS)
        finally:
            self._questions.release()
