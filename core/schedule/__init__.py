"""When particles are born: from rates, bursts and triggers to spans of evenly timed births."""
