"""The loop: from a board's actions to the next state, and from that state to its screen."""
