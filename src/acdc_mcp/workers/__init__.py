"""Work that runs beside the calls: `pool` has the worker processes, and `jobs` the tasks that a call may wait for."""
