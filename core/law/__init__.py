"""The law: a particle's state as a formula of its layer, its serial number, its emitter's history and the time."""
